//go:build unix

package programs

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reprise(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), clitest.Program("reprise"), args...)
	command.Dir, command.Stderr = t.TempDir(), t.Output()
	return command
}

func TestStoppingTheProxySavesAnOpenStream(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: one\n\ndata: {\"token\":\"half-of-a")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	t.Cleanup(upstream.Close)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		proxy := reprise(t, "proxy", "--upstream", upstream.URL, "--record", "tape", "-p", "0", "--rewrite-links")
		url, err := clitest.Launch(proxy)
		check(t, err)
		response, err := http.Get(url + "/events")
		check(t, err)
		defer response.Body.Close()
		if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != "data: one\n" {
			t.Fatalf("got %q, %v", line, err)
		}
		check(t, proxy.Process.Signal(signal))
		check(t, proxy.Wait())
		tape, err := os.ReadFile(filepath.Join(proxy.Dir, "tape", "cassette.jsonl"))
		if !strings.Contains(string(tape), `"bodyText":"data: one\n\n"`) {
			t.Errorf("after %v the cassette is %s, %v", signal, tape, err)
		}
	}
}

func TestExecPassesSignalsOnAndOutlivesThem(t *testing.T) {
	clitest.Need(t, "curl")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "bye") }))
	t.Cleanup(upstream.Close)
	const script = `trap 'echo first' INT; trap 'curl -s $0; exit 7' TERM; echo ready; while :; do sleep 0.02; done`
	command := reprise(t, "exec", "--record", "tape", "--", "sh", "-c", script, upstream.URL)
	pipe, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	stdout := bufio.NewReader(pipe)
	for _, step := range []struct {
		want string
		then os.Signal
	}{{"ready\n", os.Interrupt}, {"first\n", syscall.SIGTERM}, {"bye", nil}} {
		if line, _ := stdout.ReadString('\n'); line != step.want {
			t.Fatalf("got %q, want %q", line, step.want)
		}
		if step.then != nil {
			check(t, command.Process.Signal(step.then))
		}
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 7 {
		t.Errorf("got %v, want exit status 7", err)
	}
}

func TestProxyNamesTheRuleForAPageThatChanged(t *testing.T) {
	var visits atomic.Int32
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, visits.Add(1)) }))
	t.Cleanup(upstream.Close)
	var stderr strings.Builder
	proxy := reprise(t, "proxy", "--upstream", upstream.URL, "--record", "tape", "-p", "0")
	proxy.Stderr = &stderr
	url, err := clitest.Launch(proxy)
	check(t, err)
	for range 2 {
		response, err := http.Get(url)
		check(t, err)
		response.Body.Close()
	}
	check(t, proxy.Process.Signal(os.Interrupt))
	check(t, proxy.Wait())
	if !strings.HasSuffix(stderr.String(), "a replay gives only the first; replay with --match sequence\n") {
		t.Errorf("got %q", stderr.String())
	}
}
