// Package history keeps a line for every step that was run, in one file a day,
// and reads those lines back. The format is version 1 of klaus's.
package history

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/runner"
)

const (
	folder    = "history"
	extension = ".jsonl"
	batchSize = 256 << 10
)

// An Actor is who started a run.
type Actor struct {
	Kind string // "agent", "ci" or "human"
	Name string // may be empty
}

// ActorFrom tells the kind of actor from the environment.
func ActorFrom(getenv func(string) string, name string) Actor {
	set := func(name string) bool {
		value := getenv(name)
		return value != "" && value != "0" && value != "false"
	}
	switch {
	case set("CLAUDECODE"), set("AI_AGENT"):
		return Actor{"agent", name}
	case set("CI"):
		return Actor{"ci", name}
	}
	return Actor{"human", name}
}

// A Writer writes the history of one run. It is safe for concurrent use.
// History never fails a run: the first write that fails gives a warning, and
// no more is written.
type Writer struct {
	stateDir string
	prefix   []byte // how each line of this run starts
	actor    Actor
	warn     func(string)
	opened   time.Time

	mu     sync.Mutex
	days   []*day
	failed bool
}

// A day is this run's share of one file.
type day struct {
	date     string
	midnight time.Time
	file     jsonl.File

	pending []byte
	lines   int   // pending or written
	written bool  // the file may hold lines of this run
	offset  int64 // the file's size before the first of them
}

// Open returns a Writer for the state folder. Nothing is created until there
// is a line to write. warn may be nil.
func Open(stateDir, runID string, actor Actor, warn func(string)) *Writer {
	if warn == nil {
		warn = func(string) {}
	}
	prefix := jsonv.AppendString([]byte(`{"v":1,"runId":`), runID)
	return &Writer{stateDir: stateDir, prefix: prefix, actor: actor, warn: warn, opened: time.Now()}
}

// Add takes a line for each step of f, which must be masked. It keeps no
// reference to f.
func (w *Writer) Add(f *runner.FlowResult) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, step := range f.Steps {
		if w.failed {
			return
		}
		d := w.dayOf(step)
		d.pending = w.appendLine(d.pending, f, step)
		d.lines++
		if len(d.pending) >= batchSize {
			w.flush(d)
		}
	}
}

// Close writes what is pending, after [Writer.Rescrub] if rescrub is not nil.
func (w *Writer) Close(rescrub func(string) string) {
	if rescrub != nil {
		w.Rescrub(rescrub)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.days {
		w.flush(d)
	}
}

// Date returns the day of the file that holds the step's line, or "" if
// history could not be written.
func (w *Writer) Date(step *runner.StepResult) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failed {
		return ""
	}
	return w.dayOf(step).date
}

func (w *Writer) startOf(step *runner.StepResult) time.Time {
	if step.StartedAt.IsZero() {
		return w.opened.UTC()
	}
	return step.StartedAt.UTC()
}

func (w *Writer) dayOf(step *runner.StepResult) *day {
	midnight := w.startOf(step).Truncate(24 * time.Hour)
	for _, d := range w.days {
		if d.midnight.Equal(midnight) {
			return d
		}
	}
	d := &day{date: midnight.Format(time.DateOnly), midnight: midnight}
	d.file = jsonl.File{Path: filepath.Join(w.stateDir, folder, d.date+extension), Warn: w.warn}
	w.days = append(w.days, d)
	return d
}

func (w *Writer) flush(d *day) {
	if len(d.pending) > 0 && !w.failed {
		if err := w.write(d); err != nil {
			w.failed = true
			w.warn(fmt.Sprintf("history was not written: %v", err))
		}
	}
	d.pending = d.pending[:0]
}

func (w *Writer) write(d *day) error {
	if !d.written {
		if err := makeFolders(w.stateDir); err != nil {
			return err
		}
		if info, err := os.Stat(d.file.Path); err == nil {
			d.offset = info.Size()
		}
	}
	if err := d.file.Append(d.pending); err != nil {
		return err
	}
	d.written = true
	return nil
}

func makeFolders(stateDir string) error {
	if err := os.MkdirAll(filepath.Join(stateDir, folder), 0o700); err != nil {
		return err
	}
	return project.MakeStateDir(stateDir)
}
