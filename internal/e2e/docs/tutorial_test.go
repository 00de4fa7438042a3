package docs

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mccutchen/go-httpbin/v2/httpbin"

	"github.com/reprise/reprise/internal/clitest"
)

const tutorialHost = "localhost:8080"

var tutorial = filepath.Join("docs", "tutorial.md")

// A reader follows the tutorial in an empty folder.
type reader struct {
	*testing.T
	dir, host string // host is where go-httpbin really is
	file      string // the one last saved
	shell     string // the commands so far that set variables
	serving   atomic.Bool
}

// TestTutorial does what the page says: it saves each file, makes each change,
// starts and stops go-httpbin, and runs each console block, in whose output
// "..." stands for any lines.
func TestTutorial(t *testing.T) {
	clitest.Need(t, "sh")
	r, bin := &reader{T: t, dir: t.TempDir()}, httpbin.New().Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !r.serving.Load() {
			t.Errorf("%s was asked for while go-httpbin is stopped", request.URL)
		}
		bin.ServeHTTP(w, request)
	}))
	defer server.Close()
	r.host = server.Listener.Addr().String()

	p, done := readPage(t, tutorial), 0
	lines := strings.SplitAfter(p.text, "\n")
	for _, b := range p.blocks {
		r.follow(strings.Join(lines[done:b.line-1], ""))
		done = b.line + strings.Count(b.text, "\n")
		if b.is("yaml") {
			r.file = b.file()
			write(t, r.dir, r.file, b.text)
		} else if b.is("console") {
			for _, entry := range strings.Split("\n"+strings.TrimSuffix(b.text, "\n"), "\n$ ")[1:] {
				command, output, _ := strings.Cut(entry, "\n")
				r.run(command, output)
			}
		}
	}
	r.serving.Store(false)
	reprise(t, r.dir, nil, "run", "flows", "--replay", "cassettes")
}

func (r *reader) follow(prose string) {
	for _, match := range regexp.MustCompile("([Ss]tart|Stop) go-httpbin|Change `(.*?)` to `(.*?)`").FindAllStringSubmatch(prose, -1) {
		if match[1] != "" {
			r.serving.Store(match[1] != "Stop")
		} else if !r.replace(r.file, match[2], match[3]) {
			r.Fatalf("%s has no %q to change", r.file, match[2])
		}
	}
}

func (r *reader) replace(file, old, with string) bool {
	text, err := os.ReadFile(filepath.Join(r.dir, file))
	if err != nil {
		r.Fatal(err)
	}
	write(r.T, r.dir, file, strings.ReplaceAll(string(text), old, with))
	return strings.Contains(string(text), old)
}

func (r *reader) run(command, want string) {
	if strings.HasPrefix(command, "export ") || strings.HasPrefix(command, "unset ") {
		r.shell += command + "\n"
	}
	sh := exec.Command("sh", "-c", r.shell+strings.ReplaceAll(command, tutorialHost, r.host))
	sh.Dir, sh.Env = r.dir, []string{"PATH=" + filepath.Dir(clitest.Program("reprise")), "GORACE=" + os.Getenv("GORACE")}
	output, err := sh.CombinedOutput()
	got := strings.TrimSuffix(strings.ReplaceAll(string(output), r.host, tutorialHost), "\n")

	duration := regexp.MustCompile(`\([\d.]+m?s\)`)
	pattern := strings.ReplaceAll(regexp.QuoteMeta(duration.ReplaceAllString(want, "")), `\.\.\.`, ".*")
	fails := regexp.MustCompile(`(?m)^ *(FAIL|ERROR) `).MatchString(want)
	if !regexp.MustCompile(`(?s)^`+pattern+`$`).MatchString(duration.ReplaceAllString(got, "")) || fails != (err != nil) {
		r.Fatalf("$ %s\n%s\n(%v), want\n%s", command, got, err, want)
	}
	if err := fs.WalkDir(os.DirFS(r.dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			r.replace(file, tutorialHost, r.host)
		}
		return err
	}); err != nil {
		r.Fatal(err)
	}
}
