package clitest

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

// start NAME ARG... runs a listening command on a free port. $NAME is its URL,
// and NAME.log its stderr. When the script ends, SIGTERM must stop it with exit 0.
func start(ts *testscript.TestScript, _ bool, args []string) {
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	defer log.Close()
	server := exec.Command(Program("reprise"), append(args[1:], "--port", "0")...)
	server.Dir, server.Stderr = ts.MkAbs("."), log
	server.Env = []string{"GORACE=" + ts.Getenv("GORACE"), "TOKEN=" + ts.Getenv("TOKEN")}
	url, err := Launch(server)
	if err != nil {
		ts.Fatalf("it printed no URL: %v\n%s", err, ts.ReadFile(log.Name()))
	}
	ts.Setenv(args[0], url)
	ts.Defer(func() {
		ts.Check(server.Process.Signal(syscall.SIGTERM))
		if err := server.Wait(); err != nil {
			ts.Fatalf("%s: %v\n%s", args[0], err, ts.ReadFile(log.Name()))
		}
	})
}

// Launch starts a listening command, and returns the URL that it prints.
func Launch(server *exec.Cmd) (string, error) {
	stdout, err := server.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	_, address, _ := strings.Cut(line, "http://")
	return "http://" + strings.TrimRight(address, "\"}\n"), err
}
