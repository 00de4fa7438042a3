//go:build unix

package link

import (
	"os"
	"os/exec"
	"syscall"
)

const terminate = syscall.SIGTERM

// isolate gives the server a process group, since it is often the child of a launcher such as npx.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithUs(cmd.SysProcAttr)
}

func signalGroup(p *os.Process, signal os.Signal) {
	_ = syscall.Kill(-p.Pid, signal.(syscall.Signal)) // it may be gone
}
