package programs

import (
	"bufio"
	"os"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/reprise/reprise/internal/clitest"
)

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	check(t, err)
	check(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	check(t, err)
	terminal, err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() { terminal.Close(); keyboard.Close() })
	return keyboard, terminal
}

func TestExecPassesOnOnlyTheInterruptsThatNoTerminalSends(t *testing.T) {
	clitest.Need(t, "sh")
	const script = `trap 'echo INT' INT; trap 'echo TERM; exit' TERM; echo ready; while :; do sleep 0.02; done`
	for _, foreground := range []bool{true, false} {
		keyboard, terminal := openTerminal(t)
		command := reprise(t, "exec", "--record", "tape", "--", "sh", "-c", script)
		command.Stderr, command.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: foreground, Ctty: syscall.Stderr}
		if !foreground {
			command.Stdin = terminal
		}
		pipe, err := command.StdoutPipe()
		check(t, err)
		check(t, command.Start())
		stdout := bufio.NewReader(pipe)
		expect := func(want string) {
			if line, _ := stdout.ReadString('\n'); line != want {
				t.Errorf("in the foreground %v: got %q, want %q", foreground, line, want)
			}
		}
		expect("ready\n")
		if foreground {
			_, err = keyboard.WriteString("\x03")
			check(t, err)
			expect("INT\n")
		}
		// A shell may take two quick signals for one, so the copy for reprise comes again.
		check(t, command.Process.Signal(os.Interrupt))
		if !foreground {
			expect("INT\n")
		}
		check(t, command.Process.Signal(syscall.SIGTERM))
		expect("TERM\n")
		_ = command.Wait()
	}
}
