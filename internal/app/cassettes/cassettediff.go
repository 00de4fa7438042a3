package cassettes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/tape"
)

// A CassetteDiff says how one cassette differs from another.
type CassetteDiff struct {
	Identical int          `json:"identical"`
	Changed   []LineChange `json:"changed"`
	Added     []LineChange `json:"added"`
	Removed   []LineChange `json:"removed"`
}

// A LineChange is a request, with its line's number in each cassette that has it.
type LineChange struct {
	Request     string             `json:"request"`
	Flow        string             `json:"flow,omitempty"`
	Step        string             `json:"step,omitempty"`
	OldLine     int                `json:"oldLine,omitzero"`
	NewLine     int                `json:"newLine,omitzero"`
	Differences []shape.Difference `json:"differences,omitempty"`
}

// Clean reports whether something was compared, and no line has changed, come or gone.
func (d *CassetteDiff) Clean() bool {
	return d.Identical > 0 && len(d.Changed)+len(d.Added)+len(d.Removed) == 0
}

// DiffCassettes compares the status and body of each answer in two cassettes, by value or by shape.
func DiffCassettes(system app.System, oldName, newName string, byShape bool, ignoredPaths []string) (*CassetteDiff, error) {
	after, err := openCassette(system, newName)
	if err != nil {
		return nil, err
	}
	defer after.Close()
	before, err := OpenShelf(after.Workspace, oldName)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	ignore, err := after.Ignored(ignoredPaths)
	if err != nil {
		return nil, err
	}

	result := &CassetteDiff{}
	partners, paired := pairLines(before.Entries, after.Entries)
	for i := range after.Entries {
		now, change, err := after.lineChange(i)
		if err != nil {
			return nil, err
		}
		change.NewLine = int(after.Entries[i].Number)
		partner, found := partners[i]
		if !found {
			result.Added = append(result.Added, change)
			continue
		}
		was, old, err := before.lineChange(partner)
		if err != nil {
			return nil, err
		}
		if change.OldLine = int(before.Entries[partner].Number); byShape {
			change.Differences = shape.Compare(drift.Summary(was.Answer()), drift.Summary(now.Answer()), shape.Options{Ignore: ignore})
		} else if change.Differences = shape.CompareValues(was.Answer(), now.Answer(), ignore); old.Request != change.Request {
			change.Differences = append(change.Differences, shape.Difference{Kind: shape.Value, Text: "the request was " + old.Request})
		}
		if change.Differences == nil {
			result.Identical++
		} else {
			result.Changed = append(result.Changed, change)
		}
	}
	for i := range before.Entries {
		if paired[i] {
			continue
		}
		_, change, err := before.lineChange(i)
		if err != nil {
			return nil, err
		}
		change.OldLine = int(before.Entries[i].Number)
		result.Removed = append(result.Removed, change)
	}
	result.hide(after.Masker.Hunt)
	return result, nil
}

func (s *Shelf) lineChange(position int) (*tape.Line, LineChange, error) {
	line, err := s.Shown(position)
	if err != nil {
		return nil, LineChange{}, err
	}
	return line, LineChange{Request: line.Method + " " + line.URL, Flow: line.Flow, Step: line.Step}, nil
}

// hide masks the secrets that only a later line gave away.
func (d *CassetteDiff) hide(hide func(string) string) {
	for _, changes := range [][]LineChange{d.Changed, d.Added, d.Removed} {
		for i := range changes {
			changes[i].Request = hide(changes[i].Request)
			for j := range changes[i].Differences {
				changes[i].Differences[j].Text = hide(changes[i].Differences[j].Text)
			}
		}
	}
}

// pairLines gives each new line the position of its old one, repeats in their
// order: first by step and request, then by step alone, then by request alone.
func pairLines(before, after []tape.Entry) (partners map[int]int, paired map[int]bool) {
	step := func(e *tape.Entry) string {
		if method, _ := e.Request(); e.Group.Flow != "" {
			return fmt.Sprintf("%q %d %q %s", e.Group.Flow, e.Group.Row, e.Step, method)
		}
		return e.Key
	}
	partners, paired = map[int]int{}, map[int]bool{}
	for _, keyOf := range []func(*tape.Entry) string{
		func(e *tape.Entry) string { return e.Group.Env + "\n" + step(e) + "\n" + e.Key }, step, func(e *tape.Entry) string { return e.Key },
	} {
		waiting := map[string][]int{}
		for i := range before {
			if key := keyOf(&before[i]); !paired[i] {
				waiting[key] = append(waiting[key], i)
			}
		}
		for i := range after {
			key := keyOf(&after[i])
			if _, done := partners[i]; !done && len(waiting[key]) > 0 {
				partners[i], waiting[key] = waiting[key][0], waiting[key][1:]
				paired[partners[i]] = true
			}
		}
	}
	return partners, paired
}

// PrintCassetteDiff prints how two cassettes differ.
func PrintCassetteDiff(system app.System, d *CassetteDiff, json bool) error {
	if json {
		return system.PrintJSON(d)
	}
	out := app.NewPage(system.Stdout)
	list := func(label, side string, changes []LineChange) {
		for _, c := range changes {
			by := strings.TrimPrefix(recordedBy(c.Flow, c.Step, 0), "-")
			out.Line(fmt.Sprintf("%-7s %s [%s line %d] %s", label, c.Request, side, cmp.Or(c.NewLine, c.OldLine), by))
			out.Differences(c.Differences)
		}
	}
	list("CHANGED", "new", d.Changed)
	list("ADDED", "new", d.Added)
	list("REMOVED", "old", d.Removed)
	out.Line(fmt.Sprintf("%d identical, %d changed, %d added, %d removed", d.Identical, len(d.Changed), len(d.Added), len(d.Removed)))
	if d.Identical+len(d.Changed) == 0 {
		out.Line("nothing was compared")
	}
	return out.Flush()
}
