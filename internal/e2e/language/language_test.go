// Package language tests the flow language through the binary: expressions,
// real-world HTTP, control, streams, the guard and large runs.
package language

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) {
	clitest.Suite{
		Commands: map[string]func(*testscript.TestScript, bool, []string){
			"bare": bare, "interrupt": interrupt, "remember": remember, "run-curl": runCurl, "serve-mutual": serveMutual,
		},
		Handlers: map[string]func() http.Handler{"streams": streams, "proxy": proxy, "bomb": bomb, "overtake": overtake},
	}.Run(t, "language")
}

// reprise returns a command that has no environment variables.
func reprise(ts *testscript.TestScript, args []string) *exec.Cmd {
	cmd := exec.Command(clitest.Program("reprise"), args...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"GORACE=" + ts.Getenv("GORACE")}
	cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
	return cmd
}

func wantExit(ts *testscript.TestScript, cmd *exec.Cmd, code string) {
	if err := cmd.Wait(); strconv.Itoa(cmd.ProcessState.ExitCode()) != code {
		ts.Fatalf("reprise ended with %v, want the exit code %s", err, code)
	}
}

// bare CODE ARG... runs reprise as a sandbox would, with no environment variable set.
func bare(ts *testscript.TestScript, _ bool, args []string) {
	cmd := reprise(ts, args[1:])
	ts.Check(cmd.Start())
	wantExit(ts, cmd, args[0])
}

// interrupt ARG... runs reprise with $URL and $TRAP, and presses Ctrl-C once a
// request has reached $TRAP, which never answers.
func interrupt(ts *testscript.TestScript, _ bool, args []string) {
	cmd, started := reprise(ts, args), make(chan struct{})
	trap := start(ts, nil, func(_ http.ResponseWriter, r *http.Request) {
		<-started
		_ = cmd.Process.Signal(os.Interrupt) // the exit code tells whether it arrived
		<-r.Context().Done()
	})
	cmd.Env = append(cmd.Env, "URL="+ts.Getenv("URL"), "TRAP="+trap.URL)
	ts.Check(cmd.Start())
	close(started)
	wantExit(ts, cmd, "130")
}

// run-curl runs the curl commands in the last output, and prints their answers.
func runCurl(ts *testscript.TestScript, _ bool, _ []string) {
	var script strings.Builder
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		if strings.HasPrefix(strings.TrimSpace(line), "curl ") {
			script.WriteString(line)
		}
	}
	if script.Len() == 0 {
		ts.Fatalf("the output has no curl command")
	}
	ts.Check(ts.Exec("bash", "-euc", script.String()))
}

// remember NAME FILE PATTERN sets $NAME to the first group of a match.
func remember(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("nothing in %s matches", args[1])
	}
	ts.Setenv(args[0], match[1])
}
