package flows

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/snapshot"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/yamlfile"
	"github.com/reprise/reprise/runner"
)

// Record runs one flow live and replaces its fixture. A run that does not pass
// leaves an old fixture as it is.
func Record(ctx context.Context, system app.System, options FixtureOptions) (*runner.Result, error) {
	c, err := openCatalog(system, options)
	if err != nil {
		return nil, err
	}
	f, err := c.toRecord(options)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "reprise-record")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	// The draft starts as the old fixture, so that a line that has not changed stays to the byte.
	path, draft := cassetteOf(c.Workspace, f), filepath.Join(scratch, tape.FixtureFolder, "draft.jsonl")
	options.Paths, options.Record, options.Streams = []string{f.path}, draft, true
	old, readErr := os.ReadFile(path)
	if index, err := tape.Open(path); err == nil && readErr == nil {
		index.Close()
		if err := snapshot.Write(draft, old); err != nil {
			return nil, err
		}
		options.Refresh = true
	}
	s := &session{Workspace: c.Workspace, RunOptions: options.RunOptions, loader: c.NewLoader(options.Selection), fixture: &f}
	result, err := s.run(ctx)
	if result == nil {
		return nil, err
	}
	if _, unwritten := errors.AsType[exchange.Fault](err); unwritten || result.Status() != runner.Passed && readErr == nil {
		s.Warn(path + " stays as it was, since the run did not pass")
		return result, err
	}
	return result, cmp.Or(s.keepDraft(draft, path), err)
}

func (c *catalog) toRecord(options FixtureOptions) (f fixture, err error) {
	if len(options.Paths) != 1 {
		return f, app.Usagef("name one flow to record, by its file or its name; to record many into one cassette: reprise run FLOWS --record DIR")
	}
	flows, err := c.lookup(options.Paths[0])
	if err != nil {
		return f, err
	}
	if len(flows) != 1 {
		return f, app.Usagef("%s holds %s; name one, by its file or its name", options.Paths[0], app.Count(len(flows), "flow", "flows"))
	}
	f = fixture{flows[0], options.Scenario}
	if problems := c.check(f.namedFlow); problems != nil {
		return f, c.Masked(problems)
	}
	for _, other := range c.stored() {
		if folded(other.name) == folded(f.name) && folded(other.scenario) == folded(f.scenario) && other.scenario != f.scenario {
			return f, app.Usagef("the scenario %s collides with %s, which some systems take for the same file", yamlfile.Quote(f.scenario), yamlfile.Quote(other.scenario))
		}
	}
	return f, nil
}

// keepDraft makes the fixture of the lines that this run has made or confirmed.
func (s *session) keepDraft(draft, path string) error {
	var owners []exchange.Owner
	for _, job := range s.jobs {
		owner := exchange.Owner{Flow: s.Namer.Name(job.Flow.File)}
		if job.Environment != nil {
			owner.Env = job.Environment.Name
		}
		if job.Row != nil {
			owner.Data, owner.Row = s.Namer.Name(job.Row.File), job.Row.Number
		}
		owners = append(owners, owner)
	}
	var lines []byte
	kept := 0
	err := tape.Edit(jsonl.File{Path: draft}, func(line jsonl.Line) ([]byte, error) {
		owner, err := tape.OwnerOf(line.Text)
		if slices.Contains(owners, owner) {
			lines, kept = append(lines, tape.Keep(line)...), kept+1
		}
		return tape.Keep(line), err
	}, nil)
	if err != nil || kept == 0 {
		return err
	}
	if err := snapshot.Write(path, lines); err != nil {
		return &exchange.Error{Code: exchange.CodeUnwritable, Message: err.Error()}
	}
	test := s.fixture.words("test")
	next := "compare its records with the snapshot: "
	if !app.Exists(snapshotOf(s.Workspace, *s.fixture)) {
		next, test = "pin its records: ", append(test, "--update")
	}
	s.Tell("recorded " + app.Count(kept, "line", "lines") + " in " + path + "; " + next + app.Command(test...))
	return nil
}
