package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/snapshot"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/yamlfile"
	"github.com/reprise/reprise/runner"
)

// recordsStep names the step that Test adds to a flow's result.
const recordsStep = "(records)"

// A trial is one fixture under test. Its flow has a job for each row of data.
type trial struct {
	fixture
	replayer *cassette.Replayer
	owners   []exchange.Owner
	jobs     int
	results  []*runner.FlowResult

	pinned         []any
	found, rewrite bool // its snapshot
}

// Test replays fixtures, and compares their flows' records with the snapshots.
// Like [Run], it may return a result with an error.
func Test(ctx context.Context, system app.System, options FixtureOptions) (*runner.Result, error) {
	c, err := openCatalog(system, options)
	if err != nil {
		return nil, err
	}
	s := &session{Workspace: c.Workspace, RunOptions: options.RunOptions, loader: c.NewLoader(options.Selection)}
	reports, err := s.reportFiles()
	if err != nil {
		return nil, err
	}
	reports.emptyOld()
	fixtures, err := c.toTest(options)
	if err != nil {
		return nil, err
	}
	var byJob trials
	var targets []app.Target
	for _, f := range fixtures {
		t := &trial{fixture: f, replayer: &cassette.Replayer{Path: cassetteOf(s.Workspace, f), Streams: true, Warn: s.Warn}}
		defer t.replayer.Close()
		if err := s.loadTrial(t); err != nil {
			return nil, err
		}
		byJob, targets = append(byJob, slices.Repeat(trials{t}, t.jobs)...), append(targets, app.Target{Path: f.path})
	}
	if err := s.loader.Err(); err != nil {
		return nil, err
	}
	if len(s.jobs) == 0 {
		return nil, app.Usagef("no flow is left after --tags and --exclude-tags")
	}
	s.loader.WarnOfFlows(targets)
	if err := reports.create(); err != nil {
		return nil, err
	}

	s.onFlow = func(job int, f *runner.FlowResult) {
		t := byJob[job]
		s.fixture, s.replayer, s.Replay, s.owners = &t.fixture, t.replayer, t.replayer.Path, t.owners // for hints
		s.finishJob(ctx, t, f)
	}
	result, err := s.execute(ctx, byJob, reports)
	for _, t := range slices.Compact(slices.Clone(byJob)) {
		// Only now is every secret of the run known.
		if t.rewrite && result != nil {
			err = errors.Join(err, snapshot.Write(snapshotOf(s.Workspace, t.fixture), records.JSON(recordsOf(t.results))))
		}
	}
	return result, err
}

// toTest returns the fixtures of the flows that are named, or else the project's.
func (c *catalog) toTest(options FixtureOptions) (fixtures []fixture, err error) {
	stored := slices.DeleteFunc(c.stored(), func(f fixture) bool { return options.Scenario != "" && f.scenario != options.Scenario })
	var problems source.Problems
	paths := options.Paths
	if len(paths) == 0 {
		paths = []string{c.Project.Root}
	}
	for _, arg := range paths {
		flows, err := c.lookup(arg)
		if err != nil {
			return nil, err
		}
		byItself := isFile(arg) || !app.Exists(arg) || len(flows) == 1 && flows[0].name == arg
		for _, f := range flows {
			var own []fixture
			for _, other := range stored {
				if other.name == f.name {
					own = append(own, fixture{f, other.scenario})
				}
			}
			if own == nil && byItself {
				own = []fixture{{f, options.Scenario}} // its replay says that there is none
			} else if own == nil && options.Scenario == "" && c.emits(f) {
				c.Warn(f.path + " emits records, but has no fixture and is not tested; make one: " + app.Command("record", f.path))
			}
			if own != nil && !slices.Contains(fixtures, own[0]) {
				fixtures, problems = append(fixtures, own...), append(problems, c.check(f)...)
			}
		}
		if app.Exists(arg) && project.Contains(arg, c.Project.Root) {
			problems = append(problems, c.orphans(stored)...)
		}
	}
	if problems == nil && fixtures == nil {
		return nil, app.Usagef("there is nothing to test in %s; make a fixture with: reprise record FLOW", c.Namer.Path(tape.FixtureFolder))
	}
	return fixtures, c.Masked(problems.Err())
}

func (c *catalog) emits(f namedFlow) (emits bool) {
	if loaded, err := flow.Load(f.path, c.Project.Root); err == nil {
		model.Of(loaded).Walk(func(part *model.Flow) {
			emits = emits || slices.ContainsFunc(part.Steps, func(step *model.Step) bool { return step.Emits != nil })
		})
	}
	return emits
}

// orphans reports the files that no flow is named for, which would else go untested in silence.
func (c *catalog) orphans(stored []fixture) (problems source.Problems) {
	for _, f := range stored {
		if len(c.named(f.name)) > 0 {
			continue
		}
		file := cassetteOf(c.Workspace, f)
		if !app.Exists(file) {
			file = snapshotOf(c.Workspace, f)
		}
		problems = append(problems, source.Problem{
			Location: source.Location{File: file}, Message: "no flow has the name " + yamlfile.Quote(f.name),
			Hint: "if the flow was renamed, rename its fixtures and snapshots too; if it is gone, delete them",
		})
	}
	return problems
}

// loadTrial adds a trial's jobs, each with the environment and the data that it was recorded with.
func (s *session) loadTrial(t *trial) (err error) {
	t.owners, s.loader.RecordedVars, err = exchange.TapeOf(t.replayer).Groups()
	s.loader.AnyVar = err != nil // the first step reports it
	recorded := app.Target{}
	if targets := s.loader.Recorded(t.owners); len(targets) > 0 {
		recorded = targets[0]
	}
	recorded.Path = t.path
	jobs := s.loader.LoadJobs([]app.Target{recorded})
	for _, job := range jobs {
		model.Of(job.Flow).Replay.Streams = new(true)
	}
	s.replayer, s.Replay = t.replayer, t.replayer.Path
	if err := s.loadBaselines(jobs, t.scenario); err != nil {
		return err
	}
	s.jobs, t.jobs = append(s.jobs, jobs...), len(jobs)
	if t.pinned, t.found, err = snapshot.ReadRecords(snapshotOf(s.Workspace, t.fixture)); s.UpdateSnapshots {
		return nil
	}
	return s.Masked(err)
}

// finishJob adds the comparison of records to the last result of a trial.
func (s *session) finishJob(ctx context.Context, t *trial, f *runner.FlowResult) {
	var added []*runner.StepResult
	if t.results = append(t.results, f); len(t.results) == t.jobs {
		added = append(added, s.compareRecords(ctx, t))
	}
	for _, side := range []*runner.FlowResult{f, hidden.In(f).Unmasked} {
		if side == nil {
			continue
		}
		if side.Steps = append(side.Steps, added...); t.scenario != "" {
			side.Name += " [" + t.scenario + "]"
		}
	}
}

func (s *session) compareRecords(ctx context.Context, t *trial) *runner.StepResult {
	step := &runner.StepResult{Name: recordsStep, Status: runner.Skipped, StartedAt: time.Now(), SkipReason: "the flow did not pass"}
	replayed := runner.Result{Flows: t.results, Interrupted: ctx.Err() != nil}
	if replayed.Status() != runner.Passed {
		return step
	}
	path, emitted := snapshotOf(s.Workspace, t.fixture), recordsOf(t.results)
	total := app.Count(len(emitted), "record", "records")
	check := runner.Check{Kind: "records", Verdict: runner.Broken, At: flow.Location{File: path}}
	differences, details := snapshot.DiffRecords(t.pinned, emitted, s.Masker.Hunt)
	update := app.Command(append(t.words("test"), "--update")...)
	step.Status, step.SkipReason, t.rewrite = runner.Failed, "", s.UpdateSnapshots
	switch {
	case t.found && differences == 0:
		step.Status, check.Verdict, check.Message = runner.Passed, runner.Held, "no difference in "+total
	case s.UpdateSnapshots:
		step.Status, check.Verdict, check.Message = runner.Passed, runner.NotChecked, "the snapshot is written anew, with "+total
	case !t.found:
		check.Message, step.Hint = "there is no snapshot of the flow's "+total, "write it: "+update
	default:
		check.Message, check.Details = fmt.Sprintf("%s from the snapshot, in %s", app.Count(differences, "difference", "differences"), total), details
		step.Hint = "if the new records are right: " + update
	}
	step.Checks = []runner.Check{check}
	return step
}

// trials is a transport and a tape that gives each job, by its place, its own fixture.
type trials []*trial

func (ts trials) RoundTrip(request *http.Request) (*http.Response, error) {
	return ts[exchange.CallFrom(request.Context()).Execution.Order].replayer.RoundTrip(request)
}

func (ts trials) Begin(execution *exchange.Execution) *exchange.Memory {
	t := ts[execution.Order]
	if len(t.owners) > 0 {
		// A fixture goes by the flow's name, so its lines are the flow's own wherever the file now is.
		execution.Flow = cmp.Or(t.owners[0].Flow, execution.Flow)
	}
	return exchange.TapeOf(t.replayer).Begin(execution)
}

func (ts trials) Cue(call *exchange.Call) error {
	return exchange.TapeOf(ts[call.Execution.Order].replayer).Cue(call)
}

func (trials) End(*exchange.Execution, bool) {}

func (trials) Groups() ([]exchange.Owner, map[string]bool, error) { return nil, nil, nil }
