package formats

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/reprise/reprise/internal/clitest"
)

// forms are the ways in which Windows, editors and spreadsheets save text.
var forms = map[string]struct {
	ending   string
	encoding encoding.Encoding
}{
	"crlf":    {"\r\n", unicode.UTF8},
	"cr":      {"\r", unicode.UTF8},
	"bom":     {"\r\n", unicode.UTF8BOM},
	"utf16":   {"\r\n", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	"utf16be": {"\n", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
	"ansi":    {"\r\n", charmap.Windows1252},
}

func resave(path, form string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := encoding.ReplaceUnsupported(forms[form].encoding.NewEncoder()).String(strings.ReplaceAll(string(data), "\n", forms[form].ending))
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// The whole project, saved in another form, gives the same output. "crlf" is
// what git's autocrlf makes of it.
func TestSavedInAnotherForm(t *testing.T) {
	clean := t.TempDir()
	check(t, thaw(clean))
	want := readEverything(t, clean)
	for form, except := range map[string]string{
		"crlf": `\.png$`, "bom": `^files/`, // a file to send is sent as it is
		"cr": `^files/|\.jsonl$`, "utf16": `^files/|\.jsonl$`, "utf16be": `^files/|\.jsonl$`,
	} {
		t.Run(form, func(t *testing.T) {
			dir := t.TempDir()
			check(t, thaw(dir))
			for _, name := range filesIn(t, dir) {
				if !regexp.MustCompile(except).MatchString(name) {
					check(t, resave(filepath.Join(dir, name), form))
				}
			}
			if got := readEverything(t, dir); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func readEverything(t *testing.T, dir string) (output string) {
	for _, args := range []string{
		"run --replay cassettes --no-history",
		"run flows/requests.yaml --dry-run --no-mask --dotenv made-up.env --var who=ann",
		"test --no-history",
		"cassette import programs.har imported",
		"cassette show imported --line 3 --json",
		"cassette ls mcp-fixtures",
		"history --last 100 --json --fields step,request,response",
		"history --audit --json",
		"import traffic 1b1dbf8bf677 --json",
	} {
		cmd := exec.Command(clitest.Program("reprise"), strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, []string{"GORACE=" + os.Getenv("GORACE"), "API=https://api.shop.example"}
		printed, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("reprise %s: %v\n%s", args, err, printed)
		}
		if strings.Contains(args, "--dry-run") { // it draws new values, and gives a file's size as sent
			printed = regexp.MustCompile(`.*("sentAt"|order.json).*`).ReplaceAll(printed, nil)
		}
		output += regexp.MustCompile(`\([\d.]+m?s[,)]`).ReplaceAllString(string(printed), "")
	}
	return output
}
