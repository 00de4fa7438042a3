package flows

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/sniff"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// selectJobs loads and checks every file before anything is sent.
func (s *session) selectJobs() error {
	targets, fromCassette, err := s.targets()
	if err != nil {
		return err
	}
	s.jobs = s.loader.LoadJobs(targets)
	if err := s.loader.Err(); err != nil {
		return err
	}
	s.loader.WarnOfFlows(targets)
	if fromCassette {
		s.notRun = unrecorded(s.loader, targets)
	}

	total := len(s.jobs)
	if s.Shards > 0 {
		s.jobs = shard(s.loader, s.jobs, s.Shard, s.Shards)
	}
	switch {
	case len(targets) == 0:
		return errNoFlows()
	case total == 0:
		return app.Usagef("no flow is left after --tags and --exclude-tags")
	case len(s.jobs) == 0:
		return app.Usagef("shard %d/%d has nothing to run: there are only %d flow executions", s.Shard, s.Shards, total)
	}
	if s.Streams {
		for _, job := range s.jobs {
			model.Of(job.Flow).Replay.Streams = new(true)
		}
	}
	return nil
}

// targets returns the flows that are named; or else those of the cassette; or
// else those under the working directory. A cassette that cannot be read is
// left for the first step to report, unless there is no flow to have one.
func (s *session) targets() (targets []app.Target, fromCassette bool, err error) {
	if len(s.Paths) > 0 {
		targets = s.loader.Discovered()
		loaded := make(chan struct{})
		go func() { defer close(loaded); s.loader.LoadFlows(targets) }()
		_ = s.readCassette() // it is indexed while the flows load
		<-loaded
		s.useRecordedEnvs(targets)
		return targets, false, nil
	}
	unreadable := s.readCassette()
	if targets = s.loader.Recorded(s.owners); len(targets) > 0 {
		s.checkRecordedExist(targets)
		return targets, true, nil
	}
	if targets = s.loader.Discovered(); len(targets) == 0 {
		return nil, false, unreadable
	}
	return targets, false, nil
}

// readCassette learns who recorded the lines that this run may replay.
func (s *session) readCassette() (err error) {
	replayer := s.replayer
	if s.Missing {
		replayer = &cassette.Replayer{Path: s.Record}
		defer replayer.Close()
	}
	if replayer != nil {
		s.owners, s.loader.RecordedVars, err = exchange.TapeOf(replayer).Groups()
		s.loader.AnyVar = err != nil && s.replayer != nil
	}
	return err
}

// useRecordedEnvs gives a replayed flow that has no environment the one that it was recorded in.
func (s *session) useRecordedEnvs(targets []app.Target) {
	if s.replayer == nil || s.Config.Run.Env != "" {
		return
	}
	recordedIn := map[string]string{}
	for _, owner := range slices.Backward(s.owners) {
		recordedIn[owner.Flow] = owner.Env
	}
	for i, t := range targets {
		if f := s.loader.Flows[t.Path]; f != nil && f.Env == "" {
			targets[i].Env = recordedIn[s.Namer.Name(t.Path)]
		}
	}
}

func (s *session) checkRecordedExist(targets []app.Target) {
	for _, t := range targets {
		if _, err := os.Stat(t.Path); errors.Is(err, os.ErrNotExist) && s.Admits(t.Path) {
			s.loader.Flows[t.Path] = nil
			s.loader.Report(t.Path, source.Problems{{
				Location: source.Location{File: t.Path},
				Message:  tape.Path(s.Replay) + " names this flow, but there is no such file",
				Hint:     "if it is gone for good, drop its lines: " + app.Command("cassette", "prune", s.Replay),
			}})
		}
	}
}

// unrecorded returns the flows that lie beside those of targets and are no part of any.
func unrecorded(l *app.Loader, targets []app.Target) []string {
	known, folders := map[string]bool{}, map[string]bool{}
	for _, t := range targets {
		known[filepath.Clean(t.Path)], folders[filepath.Dir(t.Path)] = true, true
		if f := l.Flows[t.Path]; f != nil {
			model.Of(f).Walk(func(part *model.Flow) {
				known[filepath.Clean(part.File)] = true
				for _, step := range part.Steps {
					if step.Request != nil {
						known[filepath.Clean(step.Request.URL.At.File)] = true // the target of a use
					}
				}
			})
		}
	}
	var files []string
	for folder := range folders {
		entries, _ := os.ReadDir(folder) // its flows have just been read
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); app.IsYAML(path) && !entry.IsDir() && !known[path] && l.Admits(path) && sniff.IsFlow(path) {
				files = append(files, path)
			}
		}
	}
	slices.Sort(files)
	return files
}

// shard returns every count-th job, from the index-th (from 1), in an order that no machine changes.
func shard(l *app.Loader, jobs []runner.Job, index, count int) []runner.Job {
	type keyed struct {
		name     string
		row, job int
	}
	keys := make([]keyed, len(jobs))
	for i, job := range jobs {
		if keys[i] = (keyed{name: l.Namer.Name(job.Flow.File), job: i}); job.Row != nil {
			keys[i].row = job.Row.Number
		}
	}
	slices.SortStableFunc(keys, func(a, b keyed) int { return cmp.Or(strings.Compare(a.name, b.name), a.row-b.row) })
	var chosen []int
	for i := index - 1; i < len(keys); i += count {
		chosen = append(chosen, keys[i].job)
	}
	slices.Sort(chosen)
	mine := make([]runner.Job, len(chosen))
	for i, job := range chosen {
		mine[i] = jobs[job]
	}
	return mine
}
