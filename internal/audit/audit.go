// Package audit keeps the record of what was sent to destinations: a line for
// each attempt before it is sent, and one with the same id for its outcome.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/project"
)

const version = 1

// The statuses of an attempt. One that stays Pending may or may not have arrived.
const (
	Pending  = "pending"
	Answered = "answered"
	Failed   = "failed"
	Refused  = "refused"
	Declined = "declined"
)

// An Entry is one attempt. Its writer masks it.
type Entry struct {
	V           int       `json:"v"`
	ID          string    `json:"id"`
	Actor       Actor     `json:"actor"`
	Command     string    `json:"command"`
	Source      string    `json:"source"`
	Destination string    `json:"destination"`
	Method      string    `json:"method,omitempty"`
	Path        string    `json:"path,omitempty"`
	User        string    `json:"user,omitempty"`
	Request     *Message  `json:"request,omitzero"`
	Response    *Message  `json:"response,omitzero"`
	StartedAt   time.Time `json:"startedAt"`
	FinishedAt  time.Time `json:"finishedAt,omitzero"`
	Status      string    `json:"status"`
	Reason      string    `json:"reason,omitempty"`

	// Unknown holds the fields of later releases.
	Unknown jsontext.Value `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
}

// An Actor is who made an attempt, as history has it.
type Actor struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
}

// A Message is a request, or with a Status, a response.
type Message struct {
	Status    int               `json:"status,omitzero"`
	Headers   map[string]string `json:"headers,omitempty"`
	Body      string            `json:"body,omitempty"`
	Truncated bool              `json:"truncated,omitzero"`
}

// A Log is the audit file of a state folder.
type Log struct{ StateDir string }

func (l Log) file() jsonl.File { return jsonl.File{Path: filepath.Join(l.StateDir, "audit.jsonl")} }

func (e *Entry) encode() ([]byte, error) {
	e.V = version
	line, err := json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(line, '\n'), err
}

// Write appends e as it now stands.
func (l Log) Write(e *Entry) error {
	line, err := e.encode()
	if err == nil {
		err = project.MakeStateDir(l.StateDir)
	}
	if err == nil {
		err = l.file().Append(line)
	}
	if err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

// Rescrub passes the texts of the attempts with these ids through hide.
func (l Log) Rescrub(ids map[string]bool, hide func(string) string) error {
	return l.file().Rewrite(func(old io.Reader, w io.Writer) (bool, error) {
		_, err := jsonl.Scan(old, func(stored jsonl.Line) (err error) {
			text := stored.Text
			var e Entry
			line := append(slices.Clip(text), '\n')
			if json.Unmarshal(text, &e) == nil && ids[e.ID] {
				e.Path, e.User, e.Reason = hide(e.Path), hide(e.User), hide(e.Reason)
				e.Request.rescrub(hide)
				e.Response.rescrub(hide)
				if line, err = e.encode(); err != nil {
					return err
				}
			}
			_, err = w.Write(line)
			return err
		})
		return true, err
	})
}

func (m *Message) rescrub(hide func(string) string) {
	if m == nil {
		return
	}
	m.Body = hide(m.Body)
	for name, value := range m.Headers {
		m.Headers[name] = hide(value)
	}
}

// Last returns at most n attempts, newest first, each as it ended. It tells warn of lines that it cannot read.
func (l Log) Last(n int, warn func(string)) ([]*Entry, error) {
	entries := []*Entry{}
	file, err := jsonl.Open(l.file().Path)
	if errors.Is(err, fs.ErrNotExist) {
		return entries, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	byID := map[string]*Entry{}
	_, err = jsonl.Scan(file, func(stored jsonl.Line) error {
		number, line := stored.Number, stored.Text
		e := &Entry{}
		switch readable := json.Unmarshal(line, e) == nil && e.ID != ""; {
		case !readable || e.V > version:
			reason := cmp.Or(jsonl.CheckVersion(e.V, version), jsonl.Mishap(line), errors.New("it is not an attempt as one JSON object in UTF-8"))
			warn(fmt.Sprintf("%s:%d: skipped a line: %v", file.Name(), number, reason))
		case byID[e.ID] != nil:
			*byID[e.ID] = *e
		default:
			if byID[e.ID], entries = e, append(entries, e); len(entries) > n {
				*entries[0] = Entry{} // its id stays known, so that its outcome is not taken for a new attempt
				entries = entries[1:]
			}
		}
		return nil
	})
	slices.Reverse(entries)
	return entries, err
}
