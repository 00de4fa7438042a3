package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                      "",
		"é\n\uFFFD\n":                           "é\n\uFFFD\n",
		"\uFEFFé\r\nb\r\n":                      "é\nb\n",
		"é\rb":                                  "é\nb",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00":     "é\nb",
		"\xfe\xff\x00\xe9\x00\r\x00\n\x00b":     "é\nb",
		"a\r\ncaf\xe9":                          "line 2 is not UTF-8 text; save the file as UTF-8",
		"\uFEFFa\nb\n\xe9":                      "line 3 is not UTF-8 text; save the file as UTF-8",
		"a\x00b\x00":                            "line 1 is not UTF-8 text; save the file as UTF-8",
		"\xff\xfe\x00\x00a\x00\x00\x00":         "line 1 is not UTF-8 text; save the file as UTF-8",
		strings.Repeat("a", 1<<20):              strings.Repeat("a", 1<<20),
		"\uFEFF" + strings.Repeat("a", 1<<20-2): "it is larger than the limit of 1 MiB",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		for name, read := range map[string]func() (string, error){
			"Read": func() (string, error) { return Read(path, 1<<20) },
			"From": func() (string, error) { return From(strings.NewReader(saved), 1<<20) },
		} {
			got, err := read()
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("%s of %.40q gives %.60q, want %.60q", name, saved, got, want)
			}
		}
	}
}
