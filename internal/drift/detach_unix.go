//go:build unix

package drift

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from a program, so that it cannot end a
// restore halfway. Cancelling it ends what it has started, too.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
