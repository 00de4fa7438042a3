package cassettes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// usersOf returns the flows that may use a cassette: those that it names and
// that still exist, and then the project's others, which may use anyone's lines.
func usersOf(l *app.Loader, replayer *cassette.Replayer) (named, others []app.Target, err error) {
	owners, vars, err := exchange.TapeOf(replayer).Groups()
	if err != nil {
		return nil, nil, err
	}
	l.RecordedVars = vars
	isNamed := map[string]bool{}
	for _, t := range l.Recorded(owners) {
		if _, err := os.Stat(t.Path); !errors.Is(err, os.ErrNotExist) {
			named, isNamed[l.Namer.Name(t.Path)] = append(named, t), true
		}
	}
	l.Paths = []string{l.Namer.Path(".")}
	return named, slices.DeleteFunc(l.Discovered(), func(t app.Target) bool { return isNamed[l.Namer.Name(t.Path)] }), nil
}

// Prune drops the lines that no flow uses, as found by replaying them all.
func Prune(ctx context.Context, system app.System, name string, selection app.Selection, dryRun, json bool) error {
	w, err := app.Open(system, name, selection.Dotenv)
	if err != nil {
		return err
	}
	s, err := OpenShelf(w, name)
	if err != nil {
		return err
	}
	defer s.Close()
	used, err := usedLines(ctx, w.NewLoader(selection), s, name)
	if err != nil {
		return err
	}

	unused := map[int]string{}
	for i, e := range s.Entries {
		if used[int(e.Number)] {
			continue
		}
		if unused[int(e.Number)] = e.Key; json {
			continue
		}
		line, err := s.Shown(i)
		if err != nil {
			return err
		}
		fmt.Fprintln(w.Stdout, printable.Line(fmt.Sprintf("%s:%d: %s %s  %s", s.Path, e.Number, line.Method, line.URL, recordedBy(line.Flow, line.Step, line.Row))))
	}
	verb := "would drop"
	if !dryRun {
		verb = "dropped"
		if err := dropLines(s.Path, unused); err != nil {
			return err
		}
	}
	if json {
		return w.PrintJSON(map[string]any{"lines": len(s.Entries), "unused": slices.Sorted(maps.Keys(unused)), "dryRun": dryRun})
	}
	_, err = fmt.Fprintf(w.Stdout, "%s %d of %s\n", verb, len(unused), app.Count(len(s.Entries), "line", "lines"))
	return err
}

// dropLines removes lines by number, unless another writer has moved them since they were read.
func dropLines(path string, keys map[int]string) error {
	return tape.Edit(jsonl.File{Path: path}, func(old jsonl.Line) ([]byte, error) {
		key, drop := keys[old.Number]
		if !drop {
			return tape.Keep(old), nil
		}
		if line, err := tape.Decode(old.Text); err != nil || tape.Key(line.Method, line.URL) != key {
			return nil, errors.New("the file changed meanwhile; prune again")
		}
		return nil, nil
	}, nil)
}

func usedLines(ctx context.Context, l *app.Loader, s *Shelf, name string) (map[int]bool, error) {
	replayer := &cassette.Replayer{Path: name}
	defer replayer.Close()
	named, others, err := usersOf(l, replayer)
	if err != nil {
		return nil, err
	}
	// A line of no flow may serve any flow, so then all of them must be sound.
	unowned := slices.ContainsFunc(s.Groups, func(g *tape.Group) bool { return g.Flow == "" })
	jobs := l.LoadJobs(named)
	own, namedErr := len(jobs), l.Err()
	jobs = append(jobs, l.LoadJobs(others)...)
	switch {
	case namedErr != nil || unowned && l.Err() != nil:
		return nil, l.Err()
	case len(jobs) == 0:
		return nil, app.Usagef("found no flows in %s, so every line would go; to be rid of the cassette, delete it", l.Project.Root)
	}

	used := map[int]bool{}
	r := l.Sandbox(replayer)
	r.LookupEnv, r.Vars = l.LookupEnv, l.Vars
	for i, job := range jobs {
		model.Of(job.Flow).Replay.Streams = new(true)
		before := len(used)
		result, err := r.Run(exchange.WithProbe(ctx, exchange.Probe{Used: func(line int) { used[line] = true }}), job)
		if err != nil || result.Interrupted {
			return nil, errors.Join(err, ctx.Err())
		}
		keepSkipped(l, s, result.Flows[0], used)
		if err := keepOtherVars(l, s, result.Flows[0], used); err != nil {
			return nil, err
		}
		// A flow that stops early has not shown which lines it needs.
		if status := result.Flows[0].Status(); status != runner.Passed && status != runner.Skipped && (i < own || unowned && len(used) > before) {
			flow := l.Namer.Name(job.Flow.File)
			l.Warn(job.Flow.File + " does not pass on replay, so every line that it may need stays")
			for _, e := range s.Entries {
				used[int(e.Number)] = used[int(e.Number)] || e.Group.Flow == flow || e.Group.Flow == "" && i >= own
			}
		}
	}
	return used, nil
}

// keepOtherVars keeps the flow's recordings that were made with other values than its replay had.
func keepOtherVars(l *app.Loader, s *Shelf, f *runner.FlowResult, used map[int]bool) error {
	flow, told := l.Namer.Name(f.File), map[string]bool{"": true}
	for _, group := range s.Groups {
		if group.Vars == nil || group.Flow != flow || group.Row != f.Row {
			continue
		}
		replayed := maps.Clone(group.Vars)
		maps.Copy(replayed, l.Vars)
		for _, positions := range s.Recordings(group) {
			lines, err := s.Lines(positions)
			if err != nil {
				return err
			}
			others := tape.OtherVars(tape.VarsOf(lines), replayed)
			for _, i := range positions {
				used[int(s.Entries[i].Number)] = used[int(s.Entries[i].Number)] || others != ""
			}
			if !told[others] {
				told[others] = true
				l.Warn(f.File + " was also recorded with " + l.Masker.Text(others) + ", and those lines stay")
			}
		}
	}
	return nil
}

// keepSkipped keeps the lines of steps that were skipped: under other inputs they run.
func keepSkipped(l *app.Loader, s *Shelf, f *runner.FlowResult, used map[int]bool) {
	for _, step := range f.Steps {
		if step.Status != runner.Skipped {
			continue
		}
		for _, group := range s.Groups {
			if group.Flow != l.Namer.Name(f.File) || group.Row != f.Row {
				continue
			}
			for _, i := range group.Entries {
				// Its rounds, and the steps of a flow that it calls, are named after it.
				rest, found := strings.CutPrefix(s.Entries[i].Step, step.Name)
				if found && (rest == "" || strings.HasPrefix(rest, " #") || strings.HasPrefix(rest, " > ")) {
					used[int(s.Entries[i].Number)] = true
				}
			}
		}
	}
}
