package drift

import (
	"slices"

	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/traffic"
)

// What became of the checkpoint.
const (
	CheckpointNone     = "none"
	CheckpointRestored = "restored"
	CheckpointKept     = "kept" // the restore failed
)

// A Report is the masked outcome of a run. Identical and the counts in its lists add up to Total.
type Report struct {
	Total      int      `json:"total"`
	Identical  int      `json:"identical"`
	Changed    []Change `json:"changed"`
	Skipped    []Note   `json:"skipped"`
	Failed     []Note   `json:"failed"`
	Writes     bool     `json:"writes"`
	Checkpoint string   `json:"checkpoint"`
	DurationMs int64    `json:"durationMs"`

	Refused     bool `json:"-"` // a request was refused, perhaps that of a login
	LoginFailed bool `json:"-"` // so that user's requests are among the skipped

	statusOnly int
}

// A Subject is a request that one user made, perhaps several times with the same outcome.
type Subject struct {
	ID      string        `json:"id"`      // of the first
	Request string        `json:"request"` // method and path
	User    *traffic.User `json:"user"`
	Count   int           `json:"count"`
}

// A Change is a request whose answer is not what it was.
type Change struct {
	Subject
	Differences []shape.Difference `json:"differences"`
	NewFields   []string           `json:"newFields"` // each a possible leak
}

// A Note is a request that was not compared.
type Note struct {
	Subject
	Reason string `json:"reason"`
}

func subjectOf(r *Recording) Subject {
	return Subject{ID: r.ID, Request: r.Request.Method + " " + r.Request.Path, User: r.User, Count: 1}
}

func (s Subject) same(other Subject) bool {
	return s.Request == other.Request && (s.User == nil) == (other.User == nil) && (s.User == nil || s.User.ID == other.User.ID)
}

func (report *Report) note(list *[]Note, r *Recording, reason string) {
	report.Total++
	subject := subjectOf(r)
	if i := slices.IndexFunc(*list, func(n Note) bool { return n.same(subject) && n.Reason == reason }); i >= 0 {
		(*list)[i].Count++
	} else {
		*list = append(*list, Note{subject, reason})
	}
}

func (report *Report) compared(r *Recording, differences []shape.Difference) {
	report.Total++
	subject := subjectOf(r)
	i := slices.IndexFunc(report.Changed, func(c Change) bool {
		return c.same(subject) && slices.EqualFunc(c.Differences, differences, func(a, b shape.Difference) bool { return a.Text == b.Text })
	})
	switch {
	case len(differences) == 0:
		report.Identical++
	case i >= 0:
		report.Changed[i].Count++
	default:
		report.Changed = append(report.Changed, Change{subject, differences, shape.NewFields(differences)})
	}
}

// hide masks the secrets that were learnt in the course of the run.
func (report *Report) hide(hide func(string) string) {
	subject := func(s *Subject) { s.Request, s.User = hide(s.Request), s.User.Hidden(hide) }
	for i := range report.Changed {
		c := &report.Changed[i]
		subject(&c.Subject)
		for j := range c.Differences {
			c.Differences[j].Text = hide(c.Differences[j].Text)
		}
		for j := range c.NewFields {
			c.NewFields[j] = hide(c.NewFields[j])
		}
	}
	for _, notes := range [][]Note{report.Skipped, report.Failed} {
		for i := range notes {
			subject(&notes[i].Subject)
			notes[i].Reason = hide(notes[i].Reason)
		}
	}
}

// Clean reports whether something was compared, and no request or login changed or failed.
func (report *Report) Clean() bool {
	return report.Identical > 0 && len(report.Changed)+len(report.Failed) == 0 && !report.LoginFailed
}
