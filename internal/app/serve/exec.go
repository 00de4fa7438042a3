package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/child"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/proxy"
)

// ExecOptions are the flags of the exec command, and what its command inherits.
type ExecOptions struct {
	Taping
	Command []string
	Environ []string
	Stdin   *os.File
}

// Exec runs a command behind a proxy that records or replays, and returns its
// exit code. The error says why a command that exited with 0 has not passed.
func Exec(system app.System, o ExecOptions) (code int, err error) {
	signals, stopSignals := child.Signals()
	defer stopSignals()
	w, err := app.Open(system, cmp.Or(o.Replay, o.Record), nil)
	if err != nil {
		return 0, err
	}
	relay, finish, err := newRelay(w, o.Taping)
	if err != nil {
		return 0, err
	}
	seen, saved := &tally{faults: map[string]bool{}}, &app.Repeats{}
	relay.OnFault, relay.OnSave = seen.fault, saved.Note

	code, err = behindProxy(w, relay, o, seen, func(environ []string) int {
		program := exec.Command(o.Command[0], o.Command[1:]...)
		program.Env, program.Stdin, program.Stdout, program.Stderr = environ, o.Stdin, w.Stdout.Writer, w.Stderr.Writer
		code, err := child.Run(program, signals)
		if err != nil {
			w.Tell(fmt.Sprintf("reprise: cannot run %s: %v", o.Command[0], cmp.Or(errors.Unwrap(err), err)))
		}
		return code
	})
	if err = cmp.Or(finish(err == nil && code == 0 && seen.distrusted == nil), err); err != nil {
		return code, err
	}
	seen.mu.Lock()
	defer seen.mu.Unlock()
	if seen.distrusted != nil {
		message := "a client gave up its TLS handshake for " + strings.Join(seen.distrusted, ", ") + ", so its request never came; make it trust the CA in SSL_CERT_FILE"
		if missed := listFaults(w, o, seen); missed != nil {
			w.Tell("reprise: " + missed.Error())
		} else if o.Refresh {
			w.Warn("the command did not pass, so the old lines stay")
		}
		return code, &exchange.Error{Code: guard.CodeTLS, Message: message}
	}
	adviseOnRecording(w, o, code, relay.Execution.Replay.Match, saved)
	return code, listFaults(w, o, seen)
}

// behindProxy calls run with the environment for a command, while the proxy is up.
func behindProxy(w *app.Workspace, relay *proxy.Relay, o ExecOptions, seen *tally, run func(environ []string) int) (int, error) {
	authority, err := proxy.NewAuthority()
	if err != nil {
		return 0, err
	}
	socket, err := listen.Open(listen.Address{Host: listen.Loopback})
	if err != nil {
		return 0, err
	}
	defer socket.Close()
	dir, err := os.MkdirTemp("", "reprise-exec-")
	if err != nil {
		return 0, fmt.Errorf("cannot make a folder for the CA's certificate in %s: %w", os.TempDir(), project.Reason(err))
	}
	defer os.RemoveAll(dir)
	forward := &proxy.Forward{Relay: relay, Authority: authority, Credentials: "reprise:" + rand.Text()}
	environ, err := child.Environment(o.Environ, "http://"+forward.Credentials+"@"+socket.Addr().String(), authority.PEM(), dir)
	if err != nil {
		return 0, err
	}
	for _, name := range o.Secrets {
		if w.Getenv(name) == "" && (o.Replay != "" || o.Missing) {
			environ = append(environ, name+"="+masktext.Of("env."+name))
		}
	}

	// The proxy outlives a signal, since the command may send more as it cleans up.
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- listen.Serve(ctx, socket, forward) }()
	code := run(environ)
	stop()
	err = <-served
	for _, host := range forward.Distrusted() {
		seen.distrusted = append(seen.distrusted, w.Masker.Hunt(host))
	}
	return code, err
}

// A tally counts a command's requests that got no answer, and keeps the first reasons.
type tally struct {
	mu         sync.Mutex
	faults     map[string]bool
	listed     []error
	unanswered int
	distrusted []string // hosts
}

func (t *tally) fault(err error) {
	const mostListed = 20
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unanswered++; len(t.listed) < mostListed && !t.faults[err.Error()] {
		t.faults[err.Error()], t.listed = true, append(t.listed, err)
	}
}

func adviseOnRecording(w *app.Workspace, o ExecOptions, code int, rules []string, saved *app.Repeats) {
	switch {
	case o.Refresh && code != 0:
		w.Warn("the command did not pass, so the old lines stay")
	case o.Record != "" && !o.Missing && len(saved.First) == 0 && code == 0:
		w.Warn("nothing was recorded; if the command made requests, it does not use HTTPS_PROXY for them")
	default:
		w.WarnOfRepeats(saved, rules)
	}
}

func listFaults(w *app.Workspace, o ExecOptions, seen *tally) error {
	if seen.unanswered == 0 {
		return nil
	}
	for _, err := range seen.listed {
		tellFault(w, err, "record with the real secrets, and --refresh in place of --missing")
	}
	message := app.Count(seen.unanswered, "request", "requests") + " got no answer from the cassette"
	if o.Replay != "" {
		message += "; record again with --record " + printable.Shell(o.Replay) + " --refresh"
	}
	return &exchange.Error{Code: exchange.CodeMiss, Message: message}
}
