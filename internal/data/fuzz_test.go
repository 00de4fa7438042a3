package data

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/jsonv"
)

// FuzzLoad writes the rows of any data file as JSON, which must give the same rows.
func FuzzLoad(f *testing.F) {
	f.Add("a,b,\n1,\"2\n\"\"\",\n\n")
	f.Add("sep=;\na; b\n1; \"2\"\n")
	f.Add("\xff\xfea\x00\t\x00b\x00\n\x001\x00\t\x002\x00")
	f.Add(`[{"a": 1.10, "b": null, "c": ["\u00e9"]}]`)
	f.Add("- &a {a: 0x1F, b: .5, c: ~}\n- <<: *a\n  d: |\n    e\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.csv", "a.json", "a.yaml"} {
			rows, err := Load(fuzztest.Write(t, filepath.Join(dir, name), text))
			if fuzztest.Placed(t, err, text); err != nil {
				continue
			}
			written := jsonv.Compact(rows)
			again, err := Load(fuzztest.Write(t, filepath.Join(dir, "again.json"), written))
			if err != nil || jsonv.Compact(again) != written {
				t.Fatalf("%s: %s does not read back: %v", name, written, err)
			}
		}
	})
}

// FuzzDotenv writes the variables in quotes, which must give the same variables.
func FuzzDotenv(f *testing.F) {
	f.Add("# a\nexport A=b #c\nB = 'c\nd' # e\r\nC=\"\\n\\\"$\\x\"\nD=")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`)
	path := filepath.Join(f.TempDir(), ".env")
	f.Fuzz(func(t *testing.T, text string) {
		vars, err := Dotenv(fuzztest.Write(t, path, text))
		fuzztest.Placed(t, err, text)
		var written strings.Builder
		for name, value := range vars {
			written.WriteString(name + `="` + quote.Replace(value) + "\"\n")
		}
		if again, err := Dotenv(fuzztest.Write(t, path, written.String())); err != nil || !maps.Equal(again, vars) {
			t.Fatalf("%q became %q: %v", vars, again, err)
		}
	})
}
