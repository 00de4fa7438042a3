package flows

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/snapshot"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// Extraction says what a run does with records, answer snapshots and visits.
type Extraction struct {
	Records         string // a file to write them to
	UpdateSnapshots bool
	CI              bool   // write no missing baseline; the variable CI says so too
	Browser         string // the program; "" leaves it to the config
	Headed          bool
}

// prepareRecords finds out, before anything is sent, that the records cannot be written.
func (s *session) prepareRecords(reports reportFiles) error {
	if s.Records == "" {
		return nil
	}
	encode := records.Format(s.Records)
	if encode == nil {
		return app.Usagef("--records needs a file that ends in .jsonl, .json or .csv; to record a cassette, write --record")
	}
	taken := []string{tape.Path(s.Record), tape.Path(s.Replay)}
	for _, report := range reports {
		taken = append(taken, report.path)
	}
	for _, job := range s.jobs {
		if job.Row != nil {
			taken = append(taken, job.Row.File)
		}
	}
	name := s.Namer.Name(s.Records)
	if slices.ContainsFunc(slices.Compact(taken), func(path string) bool { return s.Namer.Name(path) == name }) || tape.IsFixture(s.Records) || !replaceable(s.Records, recordsStart) || s.isSnapshot(s.Records) {
		return app.Usagef("--records would overwrite %s, which is a cassette, a snapshot, a report or another file that is not for records", s.Records)
	}
	return snapshot.Write(s.Records, encode(nil))
}

func (s *session) isSnapshot(path string) bool {
	return strings.HasSuffix(path, ".snap.json") || project.Contains(filepath.Join(s.Project.Root, app.SnapshotFolder), path)
}

func recordsOf(flows []*runner.FlowResult) (all []records.Record) {
	for _, f := range flows {
		for _, step := range f.Steps {
			all = append(all, hidden.In(step).Records...)
		}
	}
	return all
}

// loadBaselines gives each job the answer snapshots of its flow.
func (s *session) loadBaselines(jobs []runner.Job, scenario string) error {
	frozen := ""
	if ci := s.Getenv("CI"); s.CI || ci != "" && ci != "0" && ci != "false" {
		frozen = "this is CI"
	}
	if s.Replay != "" {
		frozen = "this is a replay"
	}
	loaded := map[*model.Flow]*snapshot.Baselines{}
	for i, job := range jobs {
		baselines, seen := loaded[model.Of(job.Flow)]
		if !seen && (s.UpdateSnapshots || takesSnapshots(model.Of(job.Flow))) {
			baselines = &snapshot.Baselines{Path: snapshot.BaselinePath(job.Flow.File, scenario), Update: s.UpdateSnapshots, Frozen: frozen}
			if err := s.Admit(baselines.Path); err != nil {
				return err
			}
			if err := baselines.Load(); err != nil {
				return s.Masked(err)
			}
		}
		loaded[model.Of(job.Flow)], hidden.In(&jobs[i]).Baselines = baselines, baselines
	}
	return nil
}

func takesSnapshots(top *model.Flow) (takes bool) {
	top.Walk(func(f *model.Flow) {
		takes = takes || slices.ContainsFunc(f.Steps, func(step *model.Step) bool { return step.Snapshot != nil })
	})
	return takes
}

// saveResults writes records and baselines, now that every secret of the run is known.
func (s *session) saveResults(result *runner.Result) (err error) {
	if s.Records != "" {
		err = snapshot.Write(s.Records, records.Format(s.Records)(recordsOf(result.Flows)))
	}
	var files []*snapshot.Baselines
	unfinished := map[*snapshot.Baselines][]string{} // the steps that may not have asked for theirs
	for i, job := range s.jobs {
		file := hidden.In(&job).Baselines
		if file == nil {
			continue
		}
		if unfinished[file] == nil {
			files, unfinished[file] = append(files, file), []string{}
		}
		for _, step := range result.Flows[i].Steps {
			if step.Status == runner.Skipped {
				unfinished[file] = append(unfinished[file], step.Name)
			} else if step.Status != runner.Passed {
				unfinished[file] = append(unfinished[file], "")
			}
		}
	}
	prunes := s.UpdateSnapshots && s.Replay == "" && s.Shards == 0 && !result.Interrupted
	for _, file := range files {
		written, dropped, saveErr := file.Save(func(key string) bool {
			return !prunes || slices.ContainsFunc(unfinished[file], func(step string) bool { return strings.HasPrefix(key, step) })
		})
		if err = errors.Join(err, saveErr); saveErr == nil && written+dropped > 0 {
			s.Tell(fmt.Sprintf("%s: wrote %s, dropped %d", file.Path, app.Count(written, "snapshot", "snapshots"), dropped))
		}
	}
	return err
}
