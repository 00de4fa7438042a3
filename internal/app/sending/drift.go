// Package sending wires the commands that send recorded requests again, drift and
// resend, or turn one into a flow.
package sending

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/traffic"
)

// How many of the newest requests a drift sends.
const (
	DefaultDriftLimit = 200
	MaxDriftLimit     = 1000
)

// Options holds what drift and resend have in common.
type Options struct {
	To     string   // a destination's name
	Ignore []string // paths, besides the config's
	Dotenv []string
	Actor  string
}

// DriftOptions are the flags of the drift command.
type DriftOptions struct {
	Options
	Source string // a traffic file or a cassette; "" means the project's traffic
	Limit  int
	Writes bool
}

// Drift sends recorded requests to a destination, and reports what has changed.
// It may return a report with an error, if something failed once sending had begun.
func Drift(ctx context.Context, system app.System, o DriftOptions) (*drift.Report, error) {
	if o.Limit < 1 || o.Limit > MaxDriftLimit {
		return nil, app.Usagef("--limit needs a number from 1 to %d", MaxDriftLimit)
	}
	w, err := app.Open(system, o.Source, o.Dotenv)
	if err != nil {
		return nil, err
	}
	d := &drift.Drift{Config: w.Config.Drift, Masker: w.Masker, Writes: o.Writes, Root: w.Project.Root, StateDir: w.Project.StateDir, Warn: w.Warn}
	if d.Config.Ignore, err = w.Ignored(o.Ignore); err != nil {
		return nil, err
	}
	source := cmp.Or(o.Source, w.TrafficFile())
	recordings, err := recordings(w, source, o.Limit)
	if err != nil {
		return nil, err
	}
	users, err := loadUserFlows(w)
	if err != nil {
		return nil, err
	}
	if d.Sender, err = openDestination(w, o.Options, audit.Entry{Command: "drift", Source: w.Namer.Name(source)}); err != nil {
		return nil, err
	}
	users.attach(d)
	report, err := d.Run(ctx, recordings)
	return report, cmp.Or(err, d.Sender.Close())
}

// recordings returns the newest requests of a traffic file or a cassette, oldest first.
func recordings(w *app.Workspace, source string, limit int) ([]drift.Recording, error) {
	var recordings []drift.Recording
	if source == w.TrafficFile() || traffic.IsFile(source) {
		entries, err := w.ReadTraffic(source)
		for _, e := range entries[leftOut(w, len(entries), limit):] {
			recordings = append(recordings, drift.FromTraffic(w.Namer.Name(source), e))
		}
		return recordings, err
	}
	s, err := cassettes.OpenShelf(w, source)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if len(s.Entries) == 0 {
		return nil, app.Usagef("%s holds no request", s.Path)
	}
	for i := leftOut(w, len(s.Entries), limit); i < len(s.Entries); i++ {
		line, err := s.Shown(i)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, drift.FromLine(w.Namer.Name(s.Path), int(s.Entries[i].Number), line))
	}
	for i := range recordings {
		r := &recordings[i].Request
		r.Path, r.Body = w.Masker.Hunt(r.Path), w.Masker.Hunt(r.Body)
	}
	return recordings, nil
}

// leftOut returns how many of the oldest requests lie past the limit, and warns of them.
func leftOut(w *app.Workspace, total, limit int) int {
	if total <= limit {
		return 0
	}
	w.Warn(fmt.Sprintf("only the newest %d of %d requests are compared; see --limit", limit, total))
	return total - limit
}

// openDestination returns the sender to a destination. Attempt says what its audit entries are about.
func openDestination(w *app.Workspace, o Options, attempt audit.Entry) (*destination.Sender, error) {
	if w.Config.TLS.Insecure {
		w.Warn("http.tls.insecure is on, so servers' certificates are not checked")
	}
	attempt.Actor = audit.Actor(history.ActorFrom(w.Getenv, o.Actor))
	return destination.Open(destination.Options{
		Config: w.Config, Name: o.To, Masker: w.Masker, UserAgent: "reprise/" + w.Version,
		Env: func(e *template.Expr) (any, error) { return e.Eval(w.EnvScope()) },
		Log: audit.Log{StateDir: w.Project.StateDir}, Attempt: attempt,
	})
}

// Audit returns the last attempts to send to a destination, newest first.
func Audit(system app.System, last int) ([]*audit.Entry, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return audit.Log{StateDir: w.Project.StateDir}.Last(last, w.Warn)
}
