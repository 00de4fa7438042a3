package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/diff"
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

// Sending holds what drift and resend have in common.
type Sending struct {
	To     string   // a destination's name
	Ignore []string // paths, besides the config's
	Dotenv []string
	Actor  string
}

// DriftOptions are the flags of the drift command.
type DriftOptions struct {
	Sending
	Source string // a traffic file or a cassette; "" means the project's traffic
	Limit  int
	Writes bool
}

// Drift sends recorded requests to a destination, and reports what has changed.
// It may return a report with an error, if something failed once sending had begun.
func Drift(ctx context.Context, system System, o DriftOptions) (*drift.Report, error) {
	if o.Limit < 1 || o.Limit > MaxDriftLimit {
		return nil, Usagef("--limit needs a number from 1 to %d", MaxDriftLimit)
	}
	w, err := open(system, o.Source, o.Dotenv)
	if err != nil {
		return nil, err
	}
	d := &drift.Drift{Config: w.config.Drift, Masker: w.masker, Writes: o.Writes, Root: w.project.Root, StateDir: w.project.StateDir, Warn: w.warn}
	if d.Config.Ignore, err = w.ignored(o.Ignore); err != nil {
		return nil, err
	}
	source := cmp.Or(o.Source, w.trafficFile())
	recordings, err := w.recordings(source, o.Limit)
	if err != nil {
		return nil, err
	}
	users, err := w.loadUserFlows()
	if err != nil {
		return nil, err
	}
	if d.Sender, err = w.openDestination(o.Sending, audit.Entry{Command: "drift", Source: w.namer.Name(source)}); err != nil {
		return nil, err
	}
	users.attach(d)
	report, err := d.Run(ctx, recordings)
	return report, cmp.Or(err, d.Sender.Close())
}

func (w *workspace) trafficFile() string {
	return w.display(filepath.Join(w.project.StateDir, traffic.FileName))
}

// ignored returns the config's paths to ignore, and more.
func (w *workspace) ignored(more []string) (diff.Ignore, error) {
	ignore := slices.Clone(w.config.Drift.Ignore)
	for _, text := range more {
		path, err := diff.IgnorePath(text)
		if err != nil {
			return nil, Usagef("--ignore %s: %v", text, err)
		}
		ignore = append(ignore, path)
	}
	return ignore, nil
}

// recordings returns the newest requests of a traffic file or a cassette, oldest first.
func (w *workspace) recordings(source string, limit int) ([]drift.Recording, error) {
	var recordings []drift.Recording
	if source == w.trafficFile() || traffic.IsFile(source) {
		entries, err := w.readTraffic(source)
		for _, e := range entries[w.leftOut(len(entries), limit):] {
			recordings = append(recordings, drift.FromTraffic(w.namer.Name(source), e))
		}
		return recordings, err
	}
	s, err := w.openShelf(source)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if len(s.Entries) == 0 {
		return nil, Usagef("%s holds no request", s.Path)
	}
	for i := w.leftOut(len(s.Entries), limit); i < len(s.Entries); i++ {
		line, err := s.shown(i)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, drift.FromLine(w.namer.Name(s.Path), int(s.Entries[i].Number), line))
	}
	for i := range recordings {
		r := &recordings[i].Request
		r.Path, r.Body = w.masker.Hunt(r.Path), w.masker.Hunt(r.Body)
	}
	return recordings, nil
}

// leftOut returns how many of the oldest requests lie past the limit, and warns of them.
func (w *workspace) leftOut(total, limit int) int {
	if total <= limit {
		return 0
	}
	w.warn(fmt.Sprintf("only the newest %d of %d requests are compared; see --limit", limit, total))
	return total - limit
}

// readTraffic returns a file's entries, masked anew: it may come from elsewhere, or be older than a mask rule.
func (w *workspace) readTraffic(path string) (entries []*traffic.Entry, err error) {
	err = traffic.Read(path, func(e *traffic.Entry) { entries = append(entries, e) })
	if errors.Is(err, fs.ErrNotExist) || err == nil && entries == nil {
		return nil, Usagef("there is no traffic in %s; record some with: reprise proxy --upstream URL --shapes", path)
	}
	masker := w.masker.Fork()
	for _, e := range entries {
		e.Mask(masker)
	}
	for _, e := range entries {
		e.Hide(masker.Hunt) // what only a later one gave away
	}
	return entries, err
}

// openDestination returns the sender to a destination. Attempt says what its audit entries are about.
func (w *workspace) openDestination(o Sending, attempt audit.Entry) (*destination.Sender, error) {
	if w.config.TLS.Insecure {
		w.warn("http.tls.insecure is on, so servers' certificates are not checked")
	}
	attempt.Actor = audit.Actor(history.ActorFrom(w.getenv, o.Actor))
	return destination.Open(destination.Options{
		Config: w.config, Name: o.To, Masker: w.masker, UserAgent: "reprise/" + w.Version,
		Env: func(e *template.Expr) (any, error) { return e.Eval(envScope{w}) },
		Log: audit.Log{StateDir: w.project.StateDir}, Attempt: attempt,
	})
}

// Audit returns the last attempts to send to a destination, newest first.
func Audit(system System, last int) ([]*audit.Entry, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return audit.Log{StateDir: w.project.StateDir}.Last(last, w.warn)
}
