package run

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

// onTerminal starts c with a pseudo-terminal as its output, and returns what that shows.
func (p project) onTerminal(c *process) *bufio.Reader {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	p.check(err)
	p.Cleanup(func() { screen.Close() })
	var locked, number uint32
	for request, argument := range map[uintptr]*uint32{syscall.TIOCSPTLCK: &locked, syscall.TIOCGPTN: &number} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, screen.Fd(), request, uintptr(unsafe.Pointer(argument))); errno != 0 {
			p.Fatal(errno)
		}
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	p.check(err)
	defer terminal.Close()
	c.Stdout, c.Stderr = terminal, terminal
	p.check(c.Start())
	return bufio.NewReader(screen)
}

func untilClosed(screen io.Reader) string {
	text, _ := io.ReadAll(screen) // a terminal ends with EIO
	return string(text)
}

func TestColorOnATerminal(t *testing.T) {
	const colored, plain = "  \x1b[32mPASS\x1b[0m only", "  PASS only"
	for env, want := range map[string]string{
		"TERM=xterm": colored, "NO_COLOR=": colored, "NO_COLOR=1": plain, "TERM=dumb": plain, "FORCE_COLOR=0": plain,
	} {
		p, _, _ := stalling(t, env)
		p.check(os.Mkdir(p.dir+"/.klaus", 0o700)) // where only a terminal gets text
		run := p.command("run", "quick.yaml")
		p.contains(untilClosed(p.onTerminal(run)), want)
		p.exits(0, run)
	}
}

func TestProgressIsDrawnAndErased(t *testing.T) {
	p, _, release := stalling(t, "NO_COLOR=1")
	run := p.command("run", "slow.yaml")
	screen := p.onTerminal(run)
	shown := ""
	for !strings.Contains(shown, "slow > first passed") {
		more, err := screen.ReadString('\x1b')
		p.check(err)
		shown += more
	}
	close(release)
	shown += untilClosed(screen)
	p.exits(0, run)

	p.contains(shown, "running: 0/1 flows, 1 step, ", "\r\x1b[Kslow (slow.yaml)\r\n  PASS first")
	if last := shown[strings.LastIndex(shown, "\r\x1b[K"):]; strings.Contains(last, "running") {
		t.Errorf("the progress line was left behind: %q", last)
	}
}
