// Package cassettes wires the commands that look into cassettes and keep them clean.
package cassettes

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// A Shelf is an open cassette, with a masker for each of its owners.
type Shelf struct {
	*app.Workspace
	*tape.Index
	maskers map[exchange.Owner]*masking.Masker
	learnt  bool // the secrets that its lines give away are known

	// The cassette's flows, and how they replayed, once its secrets have been learnt.
	jobs     []runner.Job
	replayed *runner.Result
}

func openCassette(system app.System, name string) (*Shelf, error) {
	w, err := app.Open(system, name, nil)
	if err != nil {
		return nil, err
	}
	return openWithFixtures(w, name)
}

// OpenShelf indexes the cassette called name, and warns of a torn line.
func OpenShelf(w *app.Workspace, name string) (*Shelf, error) {
	return shelve(w, tape.Open, tape.Path(name))
}

// openWithFixtures is OpenShelf with the folder's mcp-replay fixtures, numbered on from the last line.
func openWithFixtures(w *app.Workspace, name string) (*Shelf, error) {
	s, err := shelve(w, tape.OpenWithFixtures, name)
	if err != nil {
		return nil, err
	}
	var last int32
	for i := range s.Entries {
		last = max(last+1, s.Entries[i].Number)
		s.Entries[i].Number = last
	}
	return s, nil
}

func shelve(w *app.Workspace, open func(string) (*tape.Index, error), name string) (*Shelf, error) {
	index, err := open(name)
	if err != nil {
		return nil, err
	}
	if index.Torn > 0 {
		w.Warn(index.TornWarning())
	}
	return &Shelf{Workspace: w, Index: index, maskers: map[exchange.Owner]*masking.Masker{}}, nil
}

func (s *Shelf) maskerOf(line *tape.Line) *masking.Masker {
	masker := s.maskers[line.Owner()]
	if masker == nil {
		masker = s.Masker.Fork()
		s.maskers[line.Owner()] = masker
	}
	line.Adopt(masker)
	return masker
}

// Shown returns a line that is fit to print: a cassette from elsewhere may hold secrets.
func (s *Shelf) Shown(position int) (*tape.Line, error) {
	// One of klaus's lines may hold a token that only another shows to be one.
	if !s.learnt {
		if err := s.learnFromLines(func(e *tape.Entry) bool { return e.Klaus }); err != nil {
			return nil, err
		}
	}
	line, err := s.Line(int32(position))
	if err == nil {
		s.scrub(line)
	}
	return line, err
}

// scrub rids a line of secrets and of the config's mcp.scrubFields, and reports whether it had any.
func (s *Shelf) scrub(line *tape.Line) bool {
	masker := s.maskerOf(line)
	dropped := line.DropFields(s.Config.MCP.ScrubFields, masker)
	return line.Scrub(masker) || dropped
}

// Numbered is Shown for the line with that number, of the cassette called name.
func (s *Shelf) Numbered(name string, number int) (*tape.Line, error) {
	position, found := slices.BinarySearchFunc(s.Entries, number, func(e tape.Entry, n int) int { return int(e.Number) - n })
	if !found {
		return nil, app.Usagef("%s has no line %d; list its lines with: %s", s.Path, number, app.Command("cassette", "ls", name))
	}
	return s.Shown(position)
}

// learnFromLines learns the secrets that the chosen lines give away.
func (s *Shelf) learnFromLines(chosen func(*tape.Entry) bool) error {
	s.learnt = true
	// Every mask that is there must be known before a new one is named.
	return s.eachLine(chosen, func(_ int32, line *tape.Line) { s.maskerOf(line) }, func(_ int32, line *tape.Line) {
		line.DropFields(s.Config.MCP.ScrubFields, s.maskerOf(line))
		texts := line.Texts()
		for _, side := range slices.Sorted(maps.Keys(texts)) {
			for _, message := range texts[side] {
				s.maskerOf(line).Learn(message)
			}
		}
	})
}

// eachLine makes one pass for each visitor over the chosen lines; nil chooses all.
func (s *Shelf) eachLine(chosen func(*tape.Entry) bool, passes ...func(position int32, line *tape.Line)) error {
	for _, visit := range passes {
		for i := range s.Entries {
			if chosen != nil && !chosen(&s.Entries[i]) {
				continue
			}
			line, err := s.Line(int32(i))
			if err != nil {
				return err
			}
			visit(int32(i), line)
		}
	}
	return nil
}
