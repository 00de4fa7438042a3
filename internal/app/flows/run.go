// Package flows wires the commands that run and check flows: run, record, test and validate.
package flows

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime"

	"github.com/google/uuid"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/mask"
	"github.com/reprise/reprise/runner"
)

// RunOptions are the flags of the run command.
type RunOptions struct {
	app.Selection
	Output
	Extraction
	OpenAPI OpenAPI

	Record, Replay   string // cassettes; at most one is set
	Compare          string // a cassette that a live run is held to
	Refresh, Missing bool
	Streams          bool
	DryRun           bool

	AllowProtected bool
	FailFast       bool
	Jobs           int // 0 leaves it to the config
	Shard, Shards  int // from 1; 0 if the run is whole

	// OnStep and OnFlow, if not nil, follow the run as those of [runner.Runner] do.
	OnStep func(flow, step string, status runner.Status)
	OnFlow func(*runner.FlowResult)
}

// A session is one run command.
type session struct {
	*app.Workspace
	RunOptions
	loader *app.Loader

	jobs     []runner.Job
	notRun   []string
	owners   []exchange.Owner // of the lines being replayed
	replayer *cassette.Replayer
	recorder *cassette.Recorder
	browser  exchange.Browser // nil on replay
	specs    *conform.Checker // nil if there are none

	// For the record and test commands: the fixture at hand, and a look at each job's result before it is shown.
	fixture  *fixture
	onFlow   func(job int, f *runner.FlowResult)
	comparer *comparer
}

// Run executes flows and reports on them. It may return a result with an error,
// if something failed after the flows ran.
func Run(ctx context.Context, system app.System, options RunOptions) (*runner.Result, error) {
	start := cmp.Or(options.Replay, options.Record)
	if len(options.Paths) > 0 {
		start = options.Paths[0]
	}
	w, err := app.Open(system, start, options.Dotenv)
	if err != nil {
		return nil, err
	}
	if options.Paths, err = filesFor(w, options.Paths); err != nil {
		return nil, err
	}
	s := &session{Workspace: w, RunOptions: options, loader: w.NewLoader(options.Selection)}
	return s.run(ctx)
}

func (s *session) run(ctx context.Context) (*runner.Result, error) {
	scenario := scenarioOf(s.Replay)
	if s.fixture != nil {
		scenario = s.fixture.scenario
	}
	s.Streams = s.Streams || tape.IsFixture(s.Replay)
	reports, err := s.reportFiles()
	if err != nil {
		return nil, err
	}
	if s.Replay != "" {
		s.replayer = &cassette.Replayer{Path: s.Replay, Warn: s.Warn}
		defer s.replayer.Close()
	}
	if !s.DryRun {
		reports.emptyOld()
	}
	if err := s.prepareSpecs(); err != nil {
		return nil, err
	}
	if err := s.selectJobs(); err != nil {
		return nil, err
	}
	if s.DryRun {
		return s.dryRun(ctx)
	}
	if err := s.loadBaselines(s.jobs, scenario); err != nil {
		return nil, err
	}
	if err := s.prepareRecords(reports); err != nil {
		return nil, err
	}
	transport, err := s.transport()
	if err != nil {
		return nil, err
	}
	if s.Compare != "" {
		if s.comparer, err = newComparer(s.Workspace, s.Compare, transport); err != nil {
			return nil, err
		}
		defer s.comparer.close()
		transport = s.comparer
	}
	if err := reports.create(); err != nil {
		return nil, err
	}
	return s.execute(ctx, transport, reports)
}

func (s *session) transport() (http.RoundTripper, error) {
	if s.replayer != nil {
		return s.replayer, nil
	}
	live, err := s.LiveTransport()
	live = s.holdReadOnly(live)
	s.browser = s.browserOver(live)
	if err != nil || s.Record == "" {
		return live, err
	}
	s.recorder = &cassette.Recorder{Path: s.Record, Transport: live, Warn: s.Warn}
	switch {
	case s.Refresh:
		s.recorder.Mode = cassette.Refresh
	case s.Missing:
		s.recorder.Mode = cassette.Missing
	}
	return s.recorder, s.recorder.Open()
}

func (s *session) newRunner(transport http.RoundTripper) *runner.Runner {
	r := &runner.Runner{
		Transport: transport, Masker: (*mask.Masker)(s.Masker), LookupEnv: s.LookupEnv, Root: s.Project.Root,
		Vars: s.Vars, Secrets: s.Secrets, UserAgent: "reprise/" + s.Version, AllowProtected: s.AllowProtected,
	}
	*hidden.In(r) = extra.Options{Browser: s.browser, Specs: s.specs, Reveal: s.NoMask || !s.Config.Run.Mask}
	return r
}

func (s *session) execute(ctx context.Context, transport http.RoundTripper, reports reportFiles) (*runner.Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	id := uuid.NewString()
	out := s.newOutput(id, stop)
	r := s.newRunner(transport)
	hidden.In(r).Lean, r.FailFast, r.Parallel = !reports.has("html"), s.FailFast, cmp.Or(s.Jobs, s.Config.Run.Jobs)
	if s.replayer != nil && s.Jobs == 0 && !s.FailFast {
		// Replayed flows cannot disturb one another, and results keep their order.
		r.Parallel = max(r.Parallel, min(runtime.GOMAXPROCS(0), 8))
	}
	r.OnStep = func(flow, step string, status runner.Status) {
		if out.progress.step(flow, step, status); s.OnStep != nil {
			s.OnStep(flow, step, status)
		}
	}
	finished := 0
	r.OnFlow = func(f *runner.FlowResult) {
		if s.onFlow != nil {
			s.onFlow(finished, f)
		}
		s.addHints(ctx, s.jobs[finished], f)
		if s.comparer != nil {
			s.comparer.judge(finished, s.jobs[finished], f)
		}
		finished++
		if out.flow(f); s.OnFlow != nil {
			s.OnFlow(f)
		}
	}
	result, err := r.Run(ctx, s.jobs...)
	out.progress.stop()
	if err != nil {
		return nil, err
	}
	result.ID, result.NotRun = id, s.notRun
	s.addCoverage(result)

	var recordErr error
	if s.recorder != nil {
		recordErr = s.recorder.Close()
	}
	saveErr := s.saveResults(result)
	outErr := out.finish(result)
	reportErr := cmp.Or(reports.write(result), s.annotate(reports, result))
	if s.recorder != nil && recordErr == nil && ctx.Err() == nil {
		s.warnOfKeptLines(result)
		s.selfCheck(ctx, result)
	}
	return result, cmp.Or(recordErr, saveErr, reportErr, outErr)
}

func (s *session) warnOfKeptLines(result *runner.Result) {
	for _, f := range result.Flows {
		if s.Refresh && s.fixture == nil && f.Status() != runner.Passed {
			s.Warn(fmt.Sprintf("%s did not pass, so its old lines stay", f.File))
		}
	}
}
