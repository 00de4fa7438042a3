// Package child runs a command behind a proxy, as if the user had run it directly.
package child

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Run runs command, passes signals on to it, and returns its exit code as a
// shell gives it. With an error, the command did not start.
//
// A terminal sends Ctrl-C and Ctrl-\ to the command itself, which must not get
// them twice: many programs take a second one as the order to skip cleaning up.
func Run(command *exec.Cmd, signals <-chan os.Signal) (code int, err error) {
	const cannotRun, notFound, bySignal = 126, 127, 128
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return notFound, err
	} else if err != nil {
		return cannotRun, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case s := <-signals:
			if s != os.Interrupt && s != syscall.SIGQUIT || !inForeground() {
				_ = command.Process.Signal(s) // it may have just ended
			}
		case err := <-ended:
			if command.ProcessState == nil {
				return cannotRun, err
			}
			if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
				return bySignal + int(status.Signal()), nil
			}
			return command.ProcessState.ExitCode(), nil
		}
	}
}

// Signals catches, until stop is called, the signals that are meant for the command.
func Signals() (caught <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 8)
	for _, s := range passedOn() {
		if !signal.Ignored(s) { // as under nohup, which the command should inherit
			signal.Notify(signals, s)
		}
	}
	return signals, func() { signal.Stop(signals) }
}
