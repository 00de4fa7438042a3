// Package snapshots tests records, fixtures, snapshots and visits through the binary.
package snapshots

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/sample/bookshop"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// In the scripts, "example" copies examples/scrape to scrape, and sets the key that
// "serve books" wants. "gone" checks that no browser of the script's is left, nor its files;
// "short-temp" makes TMPDIR short enough for the browser to be given a folder within it.
func suite() clitest.Suite {
	const key = "bk-7f3a91c2e5"
	return clitest.Suite{
		Handlers: map[string]func() http.Handler{
			"books": func() http.Handler { return bookshop.New(key) },
			"fatal": func() http.Handler { return http.HandlerFunc(killBrowser) },
			"slow":  func() http.Handler { return http.HandlerFunc(answerSlowly) },
		},
		Commands: map[string]func(*testscript.TestScript, bool, []string){
			"example": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(os.CopyFS(ts.MkAbs("scrape"), os.DirFS(filepath.Join(clitest.Root(), "examples", "scrape"))))
				ts.Check(os.RemoveAll(ts.MkAbs("scrape/.reprise")))
				ts.Setenv("BOOKS_KEY", key)
			},
			"gone": gone,
			"short-temp": func(ts *testscript.TestScript, _ bool, _ []string) {
				temp, err := os.MkdirTemp("/tmp", "visit")
				ts.Check(err)
				ts.Defer(func() { os.RemoveAll(temp) })
				ts.Setenv("TMPDIR", temp)
			},
		},
	}
}

// killBrowser ends the script's own browser, which has written its id to the file that the request names.
func killBrowser(_ http.ResponseWriter, r *http.Request) {
	text, _ := os.ReadFile(r.FormValue("pid"))
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		if browser, err := os.FindProcess(pid); err == nil {
			_ = browser.Kill() // the script sees whether it died
		}
	}
}

// answerSlowly serves a page that is ready when its fetches have their headers.
// One body comes late, one never, and one answer has none.
func answerSlowly(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/":
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, `<body><script>Promise.all(["/late", "/never", "/none"].map(url => fetch(url))).then(all => {
			all.forEach(answer => answer.text());
			document.body.id = "ready";
		})</script>`)
	case "/late", "/never":
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush() // the script sees whether the headers came
		if r.URL.Path == "/never" {
			<-r.Context().Done()
			return
		}
		time.Sleep(500 * time.Millisecond)
		fmt.Fprint(w, `{"n":1}`)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

func gone(ts *testscript.TestScript, _ bool, _ []string) {
	temp := ts.Getenv("TMPDIR")
	// The kernel takes a moment over the processes that have been killed.
	for tries := 0; processNaming(temp) != ""; tries++ {
		if tries == 100 {
			ts.Fatalf("still running: %s", processNaming(temp))
		}
		time.Sleep(50 * time.Millisecond)
	}
	for _, pattern := range []string{"chromedp*", "reprise*", "org.chromium.*"} {
		if left, _ := filepath.Glob(filepath.Join(temp, pattern)); left != nil {
			ts.Fatalf("left behind: %v", left)
		}
	}
}

func processNaming(text string) string {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			return string(line)
		}
	}
	return ""
}

func TestScripts(t *testing.T) { suite().Run(t, "snapshots") }

func TestInChromium(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the scripts look for processes in /proc")
	}
	if _, err := exec.LookPath("chromium"); err != nil {
		clitest.Missing(t, "chromium is not on the PATH")
	}
	suite().Run(t, "snapshots/chromium")
}
