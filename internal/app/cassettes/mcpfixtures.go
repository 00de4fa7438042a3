package cassettes

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/tape"
)

// ExportFixtures writes a cassette's MCP calls into the folder out, as mcp-replay keeps them.
func ExportFixtures(system app.System, name, out string) error {
	if project.Contains(name, out) && project.Contains(out, name) && len(tape.FixturePaths(name)) > 0 {
		return app.Usagef("--out would overwrite the fixtures in %s, which it reads; to mask them in place, use cassette scrub", name)
	}
	// One line may hold a secret that only another gives away.
	s, err := openLearnt(context.Background(), system, name, app.Selection{})
	if err != nil {
		return err
	}
	defer s.Close()
	written, repeats, now := map[string]bool{}, 0, time.Now()
	for i := range s.Entries {
		if method, _ := s.Entries[i].Request(); method != exchange.MethodMCP {
			continue
		}
		line, err := s.Shown(i)
		if err != nil {
			return err
		}
		path, data, err := line.Fixture(now)
		if file, number := s.Place(int32(i)); err != nil {
			return &tape.LineError{Path: file, Number: number, Reason: err}
		}
		if written[path] {
			repeats++
			continue
		}
		written[path], path = true, filepath.Join(out, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			return tape.Unwritable(path, err)
		}
	}
	if len(written) == 0 {
		return app.Usagef("%s holds no MCP call", s.Path)
	}
	if repeats > 0 {
		s.Warn("left out " + app.Count(repeats, "repeat", "repeats") + " of a call: the format keeps one answer for each, the first")
	}
	_, err = fmt.Fprintf(s.Stdout, "wrote %s to %s\n", app.Count(len(written), "fixture", "fixtures"), out)
	return err
}

// scrubFixtures masks the shelf's fixtures in place, and counts those that changed.
func (s *Shelf) scrubFixtures() (changed int, err error) {
	for i := range int32(len(s.Entries)) {
		if !s.IsFixture(i) {
			continue
		}
		line, err := s.Line(i)
		if err == nil && s.scrub(line) {
			changed++
			err = s.ReplaceFixture(i, line)
		}
		if err != nil {
			return 0, err
		}
	}
	return changed, nil
}
