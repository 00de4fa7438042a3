//go:build !unix

package link

import (
	"os"
	"os/exec"
	"syscall"
)

const terminate = syscall.SIGKILL

func isolate(*exec.Cmd) {}

func signalGroup(p *os.Process, _ os.Signal) {
	_ = p.Kill() // it may be gone
}
