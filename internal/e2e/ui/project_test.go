// Package ui drives reprise ui on a copy of the example shop's project: its pages in
// Chromium, and its guards over HTTP. If SCREENSHOTS names a folder, each page is
// saved there in both themes.
package ui

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/sample/shop"
)

func TestMain(m *testing.M) { clitest.Main(m) }

const (
	adminPassword, customerPassword = "adm-7c1f0e52", "cus-93be4d17"
	markup                          = `<script>document.title = "ran"</script><img src=x onerror="console.error(1)">`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A project is a folder, its shop, and once started, its UI.
type project struct {
	*testing.T
	dir, shop     string
	changed       atomic.Bool // the shop is at its second version
	requests      atomic.Int32
	slow          chan struct{} // /slow answers once this is closed
	origin, token string
}

func newProject(t *testing.T) *project {
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "shop"), slow: make(chan struct{})}
	examples := filepath.Join(clitest.Root(), "examples")
	for _, folder := range []string{"flows", "shared", "environments", "cassettes"} {
		must(0, os.CopyFS(filepath.Join(p.dir, folder), os.DirFS(filepath.Join(examples, folder))))
	}
	p.write("reprise.yaml", string(must(os.ReadFile(filepath.Join(examples, "reprise.yaml")))))
	passwords := shop.Passwords{Admin: adminPassword, Customer: customerPassword}
	first, second := shop.New(passwords), shop.NewV2(passwords)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch p.requests.Add(1); {
		case r.URL.Path == "/page":
			_, _ = io.WriteString(w, markup)
		case r.URL.Path == "/slow":
			select {
			case <-p.slow:
			case <-r.Context().Done():
			}
		case p.changed.Load():
			second.ServeHTTP(w, r)
		default:
			first.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(shop.Close)
	p.shop = shop.URL
	return p
}

func (p *project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(text), 0o644))
}

func (p *project) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(p.dir, name))))
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(clitest.Program("reprise"), args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0", "SHOP_URL=" + p.shop, "SHOP_ADMIN_PASSWORD=" + adminPassword, "SHOP_CUSTOMER_PASSWORD=" + customerPassword}
	return cmd
}

// run runs flows, which must end with that exit code.
func (p *project) run(code int, args ...string) {
	p.Helper()
	cmd := p.command(append([]string{"run"}, args...)...)
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code {
		p.Fatalf("run %v: %v\n%s", args, err, out)
	}
}

// launch starts a listening command until the test ends, and returns the URL that it prints.
func (p *project) launch(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	url := must(clitest.Launch(cmd))
	p.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill() // Windows has no such signal
		} else if err := cmd.Wait(); err != nil {
			p.Errorf("%v: %v\n%s", cmd.Args[1:], err, &stderr)
		}
	})
	return url
}

// withAWrite gives the project a checkpoint, and one POST as its traffic.
func (p *project) withAWrite() *project {
	idle := fmt.Sprintf("[%q, --version]", clitest.Program("reprise"))
	p.write("reprise.yaml", `{destinations: {dev: {url: "{{env.SHOP_URL}}", type: local}}, drift: {checkpoint: {take: `+idle+", restore: "+idle+"}}}")
	send("POST", p.launch(p.command("proxy", "--upstream", p.shop, "--shapes", "--port", "0"))+"/page", "")
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(20 * time.Millisecond) {
		if noted, _ := os.ReadFile(filepath.Join(p.dir, ".reprise", "traffic.jsonl")); strings.HasSuffix(string(noted), "\n") {
			break
		}
	}
	p.requests.Store(0)
	return p
}

func (p *project) start() *project {
	p.origin, p.token, _ = strings.Cut(p.launch(p.command("ui", "-p", "0", "--no-open")), "/?token=")
	return p
}

// send makes a request with only the given headers, as name and value in turn.
func send(method, url, body string, headers ...string) (status int, header http.Header, text string) {
	request := must(http.NewRequest(method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(0, err)
	defer response.Body.Close()
	return response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))
}

// api calls the UI as its pages do: with a GET, or if there is a body, a POST. The answer must hold each of wants.
func (p *project) api(path, body string, wantStatus int, wants ...string) string {
	p.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	status, _, text := send(method, p.origin+"/api/"+path, body, "X-Reprise-Token", p.token, "Origin", p.origin)
	if status != wantStatus {
		p.Errorf("%s %s: status %d, want %d: %s", path, body, status, wantStatus, text)
	}
	for _, want := range wants {
		if !strings.Contains(text, want) {
			p.Errorf("%s %s: no %s in %s", path, body, want, text)
		}
	}
	return text
}
