package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/google/uuid"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// RunOptions are the flags of the run command.
type RunOptions struct {
	Selection
	Output

	Record, Replay   string // cassettes; at most one is set
	Refresh, Missing bool
	Streams          bool
	DryRun           bool

	AllowProtected bool
	FailFast       bool
	Jobs           int // 0 leaves it to the config
	Shard, Shards  int // from 1; 0 if the run is whole
}

// A session is one run command.
type session struct {
	*loader
	RunOptions
	jobs     []runner.Job
	notRun   []string
	owners   []exchange.Owner // of the lines being replayed
	replayer *cassette.Replayer
	recorder *cassette.Recorder
}

// Run executes flows and reports on them. It may return a result with an error,
// if something failed after the flows ran.
func Run(ctx context.Context, system System, options RunOptions) (*runner.Result, error) {
	start := cmp.Or(options.Replay, options.Record)
	if len(options.Paths) > 0 {
		start = options.Paths[0]
	}
	w, err := open(system, start, options.Dotenv)
	if err != nil {
		return nil, err
	}
	s := &session{loader: w.newLoader(options.Selection), RunOptions: options}
	reports, err := s.reportFiles()
	if err != nil {
		return nil, err
	}
	if options.Replay != "" {
		s.replayer = &cassette.Replayer{Path: options.Replay, Warn: w.warn}
		defer s.replayer.Close()
	}
	if err := s.selectJobs(); err != nil {
		return nil, err
	}
	if options.DryRun {
		return s.dryRun(ctx)
	}
	transport, err := s.transport()
	if err != nil {
		return nil, err
	}
	if err := reports.create(); err != nil {
		return nil, err
	}
	return s.execute(ctx, transport, reports)
}

// selectJobs loads and checks every file before anything is sent.
func (s *session) selectJobs() error {
	var unreadable error
	var targets []target
	named := len(s.RunOptions.Paths) > 0
	if named {
		// The flows load while the cassette is being indexed.
		targets = s.discovered()
		loaded := make(chan struct{})
		go func() { defer close(loaded); s.loadFlows(targets) }()
		unreadable = s.readCassette()
		<-loaded
		s.useRecordedEnvs(targets)
	} else {
		unreadable = s.readCassette()
		if targets = s.recorded(s.owners); len(targets) > 0 {
			s.checkRecordedExist(targets)
			defer func() { s.notRun = s.unrecorded(targets) }()
		} else {
			targets = s.discovered()
		}
	}
	s.jobs = s.loadJobs(targets)
	if err := s.err(); err != nil {
		return err
	}
	s.warnOfFlows(targets)

	total := len(s.jobs)
	if s.Shards > 0 {
		s.jobs = s.shard(s.jobs, s.Shard, s.Shards)
	}
	switch {
	case len(s.jobs) > 0:
	case total > 0:
		return Usagef("shard %d/%d has nothing to run: there are only %d flow executions", s.Shard, s.Shards, total)
	case len(targets) > 0:
		return Usagef("no flow is left after --tags and --exclude-tags")
	case unreadable != nil && !named:
		return unreadable
	default:
		return errNoFlows()
	}
	for _, job := range s.jobs {
		if s.Streams {
			job.Flow.Model.Replay.Streams = &s.Streams
		}
	}
	return nil
}

// readCassette learns who recorded the lines that this run may replay.
func (s *session) readCassette() (err error) {
	replayer := s.replayer
	if s.Missing {
		replayer = &cassette.Replayer{Path: s.Record}
		defer replayer.Close()
	}
	if replayer != nil {
		s.owners, s.recordedVars, err = replayer.Tape().Groups()
		s.anyVar = err != nil && s.replayer != nil
	}
	return err
}

// useRecordedEnvs gives a replayed flow that has no environment the one that it was recorded in.
func (s *session) useRecordedEnvs(targets []target) {
	if s.replayer == nil || s.config.Run.Env != "" {
		return
	}
	recordedIn := map[string]string{}
	for _, owner := range slices.Backward(s.owners) {
		recordedIn[owner.Flow] = owner.Env
	}
	for i, t := range targets {
		if f := s.flows[t.path]; f != nil && f.Env == "" {
			targets[i].env = recordedIn[s.namer.Name(t.path)]
		}
	}
}

func (s *session) checkRecordedExist(targets []target) {
	for _, t := range targets {
		if _, err := os.Stat(t.path); errors.Is(err, os.ErrNotExist) {
			s.flows[t.path] = nil
			s.report(t.path, source.Problems{{
				Location: source.Location{File: t.path},
				Message:  tape.Path(s.Replay) + " names this flow, but there is no such file",
				Hint:     "if it is gone for good, drop its lines: " + command("cassette", "prune", s.Replay),
			}})
		}
	}
}

func (l *loader) warnOfFlows(targets []target) {
	for _, t := range targets {
		if f := l.flows[t.path]; f != nil {
			for _, warning := range f.Warnings {
				l.warn(source.Problems{warning}.Error())
			}
		}
	}
}

func (s *session) transport() (http.RoundTripper, error) {
	if s.replayer != nil {
		return s.replayer, nil
	}
	live, err := s.liveTransport()
	if err != nil || s.Record == "" {
		return live, err
	}
	s.recorder = &cassette.Recorder{Path: s.Record, Transport: live, Warn: s.warn}
	switch {
	case s.Refresh:
		s.recorder.Mode = cassette.Refresh
	case s.Missing:
		s.recorder.Mode = cassette.Missing
	}
	return s.recorder, s.recorder.Open()
}

func (s *session) newRunner(transport http.RoundTripper) *runner.Runner {
	return &runner.Runner{
		Transport: transport, Masker: s.masker, LookupEnv: s.LookupEnv, Root: s.project.Root,
		Vars: s.RunOptions.Vars, Secrets: s.RunOptions.Secrets, UserAgent: "reprise/" + s.Version,
		AllowProtected: s.AllowProtected, Reveal: s.NoMask || !s.config.Run.Mask,
	}
}

func (s *session) execute(ctx context.Context, transport http.RoundTripper, reports reportFiles) (*runner.Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	id := uuid.NewString()
	out := s.newOutput(id, stop)
	r := s.newRunner(transport)
	r.Lean, r.FailFast, r.Parallel = true, s.FailFast, cmp.Or(s.Jobs, s.config.Run.Jobs)
	r.OnStep = out.progress.step
	finished := 0
	r.OnFlow = func(f *runner.FlowResult) {
		s.addHints(ctx, s.jobs[finished], f)
		finished++
		out.flow(f)
	}
	result, err := r.Run(ctx, s.jobs...)
	out.progress.stop()
	if err != nil {
		return nil, err
	}
	result.ID, result.NotRun = id, s.notRun

	var recordErr error
	if s.recorder != nil {
		recordErr = s.recorder.Close()
	}
	outErr := out.finish(result)
	reportErr := reports.write(result)
	if s.recorder != nil && recordErr == nil && ctx.Err() == nil {
		s.warnOfKeptLines(result)
		s.selfCheck(ctx, result)
	}
	return result, cmp.Or(recordErr, reportErr, outErr)
}

func (s *session) warnOfKeptLines(result *runner.Result) {
	for _, f := range result.Flows {
		if s.Refresh && f.Status() != runner.Passed {
			s.warn(fmt.Sprintf("%s did not pass, so its old lines stay", f.File))
		}
	}
}
