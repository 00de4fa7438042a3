// Package reports tests the HTML and GitHub reports through the binary, and the former in Chromium.
package reports

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "reports") }

const (
	pageBody = `</pre><script>document.title = "ran"</script><img src=x onerror="document.title = 'ran'">`
	shopFlow = `name: shop
steps:
  - {name: home, request: {method: GET, url: "{{env.URL}}/home"}}
  - {name: <i>cart</i>, request: {method: GET, url: "{{env.URL}}/cart"}, assert: {status: 201}}
  - {name: pay, request: {method: GET, url: "{{env.URL}}/pay"}}
`
)

// shopReport returns the address of a report with a step that passed, one that failed and one skipped.
func shopReport(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, pageBody) }))
	defer server.Close()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(shopFlow), 0o666); err != nil {
		t.Fatal(err)
	}
	run := exec.Command(clitest.Program("reprise"), "run", "shop.yaml", "--report", "html", "--no-history")
	run.Dir, run.Env = dir, []string{"URL=" + server.URL}
	if out, err := run.CombinedOutput(); run.ProcessState.ExitCode() != 4 {
		t.Fatalf("%v: %s", err, out)
	}
	return "file://" + filepath.ToSlash(filepath.Join(dir, "reprise-report.html"))
}

type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	clitest.Need(t, "chromium")
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, kill := chromedp.NewExecAllocator(ctx, append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(kill)
	ctx, release := chromedp.NewContext(ctx)
	t.Cleanup(release)
	b := tab{t, ctx}
	b.do()
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) want(expression, want string) {
	b.Helper()
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != want {
		b.Errorf("%s is %q (%v), want %q", expression, got, err, want)
	}
}

func TestInChromium(t *testing.T) {
	const statuses = `[...document.querySelectorAll(".step")].filter(e => e.checkVisibility()).map(e => e.querySelector(".tag").textContent)`
	b, address := newTab(t), shopReport(t)
	console := chromedp.Console(b.ctx)
	b.do(chromedp.Navigate(address))
	b.want(`document.title`, "1 of 3 steps did not pass · reprise")
	b.want(`[document.scripts.length, document.images.length, document.styleSheets.length]`, "1,0,1")
	b.want(`document.querySelector("#failure-1 h3").textContent`, "failed shop › <i>cart</i>")
	b.want(`document.querySelector(".step.passed figure + figure pre").lastChild.data`, pageBody)
	b.want(statuses, "passed,failed,skipped")

	b.do(chromedp.KeyEvent("/"))
	b.want(`document.activeElement.id`, "query")
	b.do(chromedp.KeyEvent(kb.Escape + "shop HOME")) // chromedp types a key even if the page has taken it
	b.want(statuses, "passed")
	b.want(`[shown.value, failures.hidden, nothing.hidden]`, "1 of 3 steps,true,true")
	b.do(chromedp.KeyEvent("less"))
	b.want(`nothing.hidden`, "false")
	b.do(chromedp.KeyEvent(kb.Escape + kb.Tab + kb.ArrowRight))
	b.want(statuses, "failed")
	b.want(`failures.hidden`, "false")

	b.want(`console.log("end")`, "undefined")
	for message, err := range console {
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v (%v)", message, err)
		}
		break
	}

	// The policy stops a script that is not the page's own.
	b.want(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"})), window.ran)`, "undefined")

	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	b.want(`[filter.hidden, `+statuses+`]`, "true,passed,failed,skipped")
	b.want(`document.querySelector(".step.passed summary").focus()`, "undefined")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.want(`document.querySelector(".step.passed").open`, "true")
}
