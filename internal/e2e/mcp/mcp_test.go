// Package mcp tests the mcp step and commands through the binary.
package mcp

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, "./internal/mcp/testserver") }

func TestScripts(t *testing.T) {
	clitest.Suite{Commands: map[string]func(*testscript.TestScript, bool, []string){
		// listening NAME PROGRAM ARG... starts a server, and puts its URL in $NAME.
		"listening": func(ts *testscript.TestScript, _ bool, args []string) {
			cmd := exec.Command(clitest.Program(args[1]), args[2:]...)
			url, err := start(cmd)
			ts.Check(err)
			ts.Defer(func() { stop(cmd) })
			ts.Setenv(args[0], url)
		},
		// stopped FILE: no process that FILE lists is running.
		"stopped": func(ts *testscript.TestScript, _ bool, args []string) {
			for field := range strings.FieldsSeq(ts.ReadFile(args[0])) {
				id, err := strconv.Atoi(field)
				ts.Check(err)
				if p, err := os.FindProcess(id); err == nil && p.Signal(syscall.Signal(0)) == nil {
					ts.Fatalf("process %d is still running", id)
				}
			}
		},
	}}.Run(t, "mcp")
}

// start starts a server, and returns the URL that ends its first line.
func start(cmd *exec.Cmd) (string, error) {
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	return strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]), err
}

// stop interrupts a server, and returns its exit code.
func stop(cmd *exec.Cmd) int {
	_ = cmd.Process.Signal(syscall.SIGTERM) // it may have been stopped before
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}
