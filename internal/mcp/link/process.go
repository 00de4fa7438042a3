package link

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
)

// A Command is a server that speaks on its standard streams. Each link starts it anew.
type Command struct {
	Argv     []string
	Dir      string
	Env      []string // all of its environment
	Masker   *masking.Masker
	MaxBytes int // of a message; 0 means exchange.MaxBodyBytes

	// Stderr, if not nil, gets each line that the server logs, masked. Otherwise
	// the last few are details of the fault if the server ends.
	Stderr func(line string)
}

// LearnEnv makes a variable that a server is given a secret. So is each line of
// it, since a log is masked line by line.
func LearnEnv(masker *masking.Masker, name, value string) {
	if masker.AddEnv(name, value) && strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			masker.Add(name, strings.TrimSpace(line))
		}
	}
}

// grace is how long a server has to end, after its input does and again after a signal.
const grace = time.Second

type process struct {
	Command
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	writing sync.Mutex
	exited  chan struct{}
	done    chan struct{} // all that it wrote has been heard
	log     []string
}

// Dial starts the server.
func (c Command) Dial(_ context.Context, to Listener) (Link, error) {
	p := &process{Command: c, cmd: exec.Command(c.Argv[0], c.Argv[1:]...), exited: make(chan struct{}), done: make(chan struct{})}
	stdout, stdoutEnd := io.Pipe()
	stderr, stderrEnd := io.Pipe()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = c.Dir, append([]string{}, c.Env...), stdoutEnd, stderrEnd
	p.cmd.WaitDelay = grace // a child of the server may hold its output open
	isolate(p.cmd)
	var err error
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		if notFound, ok := errors.AsType[*exec.Error](err); ok {
			err = notFound.Err
		}
		return nil, faultf("cannot start the server %s: %v", c.Masker.Hunt(c.Argv[0]), project.Reason(err))
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome
		signalGroup(p.cmd.Process, os.Kill)
		stdoutEnd.Close()
		stderrEnd.Close()
		close(p.exited)
	}()
	logged := make(chan struct{})
	go func() { defer close(logged); p.readLog(stderr) }()
	go func() {
		defer close(p.done)
		fault := p.read(stdout, to)
		if fault != nil {
			to.Fail(nil, fault)
		}
		_, _ = io.Copy(io.Discard, stdout)
		if <-logged; fault == nil {
			fault = faultf("the server ended (%v)", p.cmd.ProcessState)
			for _, line := range p.log {
				fault.Details = append(fault.Details, "stderr: "+printable.Cut(line, 500))
			}
			to.Fail(nil, fault)
		}
	}()
	return p, nil
}

// read passes messages on until the output ends, or holds something else.
func (p *process) read(stdout io.Reader, to Listener) (fault *exchange.Error) {
	limit := cmp.Or(p.MaxBytes, exchange.MaxBodyBytes)
	err := EachLine(stdout, limit, func(line []byte) bool {
		messages, _, err := Parse(line)
		// A line of a JSON log may have a "method" or an "error" too.
		if err != nil || slices.ContainsFunc(messages, func(m *Message) bool { return m.Protocol != "2.0" }) {
			fault = faultf("the server printed a line that is not JSON-RPC: %q; it must log to stderr", printable.Cut(p.Masker.Text(string(line)), 200))
			return false
		}
		for _, m := range messages {
			to.Receive(m)
		}
		return true
	})
	if errors.Is(err, bufio.ErrTooLong) {
		return faultf("the server printed a line of more than %d bytes", limit)
	}
	return fault
}

func (p *process) readLog(stderr io.Reader) {
	const kept, longest = 10, 1 << 20
	// After a longer line nothing is shown: a secret could lie across the cut.
	_ = EachLine(stderr, longest, func(line []byte) bool {
		if text := p.Masker.Text(string(line)); p.Stderr != nil {
			p.Stderr(text)
		} else {
			p.log = append(p.log[max(0, len(p.log)+1-kept):], text)
		}
		return true
	})
	_, _ = io.Copy(io.Discard, stderr)
}

func (p *process) Send(_ context.Context, m *Message, _ http.Header) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = p.stdin.Write(append(m.Raw[:len(m.Raw):len(m.Raw)], '\n')) // the reader says why the server is gone
}

// Close stops the server as the specification asks: by closing its input, then
// with SIGTERM, then with SIGKILL. Whatever it started goes with it.
func (p *process) Close() {
	p.stdin.Close()
	for _, signal := range []os.Signal{terminate, os.Kill} {
		select {
		case <-p.exited:
		case <-time.After(grace):
			signalGroup(p.cmd.Process, signal)
		}
	}
	<-p.done
}
