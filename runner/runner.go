// Package runner executes flows over a given http.RoundTripper, and returns one
// masked tree of results. Give it a cassette.Recorder or cassette.Replayer as
// its transport to record or replay.
//
// A program written against one release builds against every later one.
package runner

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/mask"
)

// A Runner executes flows. It never prints, and writes no files.
type Runner struct {
	// Transport sends every request. It is required: a default would skip the guard.
	Transport http.RoundTripper

	// Masker learns the run's secrets. Nil means a new one with the default rules.
	Masker *mask.Masker

	// LookupEnv reads the variables behind env.X, as os.LookupEnv does. Nil means none is set.
	LookupEnv func(name string) (string, bool)

	// Vars are given to every flow, and a recording keeps those that it used.
	Vars map[string]string

	// Secrets names variables, captures and env variables whose values are secret.
	Secrets []string

	// Root is the project's folder. A cassette names flows from it, and the files
	// that a flow sends must be inside it or the working directory. Empty means
	// the working directory.
	Root string

	// UserAgent is sent unless a flow sets that header. Empty means "reprise".
	UserAgent string

	Parallel       int  // executions at once; less than 1 means 1
	FailFast       bool // start no execution after one has not passed
	AllowProtected bool // lift an environment's $protected

	// Now and Random feed the values that flows generate. Nil means the system's.
	Now    func() time.Time
	Random io.Reader

	// OnStep, if not nil, hears of each finished step. It gets no values, since
	// the flow may yet reveal more secrets. Calls never overlap.
	OnStep func(flow, step string, status Status)

	// OnFlow, if not nil, receives each finished execution, already masked.
	// Calls arrive in input order and never overlap.
	OnFlow func(*FlowResult)

	optionsSlot
}

type optionsSlot = hidden.Slot[extra.Options]

// A Job is one execution of a flow.
type Job struct {
	Flow        *flow.Flow
	Environment *flow.Environment // nil if none
	Row         *Row              // nil if none

	jobSlot
}

type jobSlot = hidden.Slot[extra.Job]

// A Row is one set of variables from a data file.
type Row struct {
	File   string
	Number int            // from 1
	Values map[string]any // strings, or any other value that JSON can hold
}

// A run is the state that the executions of one Run share.
type run struct {
	*Runner
	extra.Options
	masker *masking.Masker
	tape   exchange.Tape // nil unless the transport is a cassette
	probe  exchange.Probe
	namer  *project.Namer

	secretNames map[*flow.Flow]map[string]bool
	envSecrets  map[string]bool // of the env variables that are set: whether each is secret
	shortSpots  []masking.Spot  // named secrets too short for the masker to search for

	mu       sync.Mutex // guards warnings, Random and OnStep
	warnings []string
}

// Run executes jobs. When ctx is cancelled it stops, runs the steps marked
// always, and returns what it has. A step that fails is not an error of Run.
func (r *Runner) Run(ctx context.Context, jobs ...Job) (*Result, error) {
	if r.Transport == nil {
		return nil, errors.New("a runner.Runner needs a Transport")
	}
	if slices.ContainsFunc(jobs, func(job Job) bool { return job.Flow == nil || model.Of(job.Flow) == nil }) {
		return nil, errors.New("a runner.Job needs a Flow that flow.Load returned")
	}
	state := &run{
		Runner: r, Options: *hidden.In(r), masker: (*masking.Masker)(r.Masker),
		tape: exchange.TapeOf(r.Transport), probe: exchange.ProbeFrom(ctx), namer: project.NewNamer(r.Root),
	}
	if state.masker == nil {
		state.masker = masking.New(masking.Rules{})
	}
	state.learnSecrets(jobs)

	result := &Result{ID: uuid.NewString(), StartedAt: time.Now(), Flows: make([]*FlowResult, len(jobs))}
	state.executeAll(ctx, jobs, result.Flows)
	for _, f := range result.Flows {
		f.reseal()
	}
	for _, warning := range state.warnings {
		result.Warnings = append(result.Warnings, state.masker.Hunt(warning))
	}
	result.Interrupted, result.Duration = ctx.Err() != nil, time.Since(result.StartedAt)
	return result, nil
}

func (r *run) executeAll(ctx context.Context, jobs []Job, results []*FlowResult) {
	var (
		next      atomic.Int64
		failed    atomic.Bool
		delivery  sync.Mutex
		delivered int
		workers   sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(jobs); i = int(next.Add(1)) - 1 {
			var result *FlowResult
			switch {
			case ctx.Err() != nil:
				result = r.notStarted(jobs[i], reasonInterrupted)
			case r.FailFast && failed.Load():
				result = r.notStarted(jobs[i], "an earlier flow did not pass")
			default:
				result = r.execute(ctx, jobs[i], i)
			}
			if status := result.Status(); status == Failed || status == Errored {
				failed.Store(true)
			}
			delivery.Lock()
			for results[i] = result; delivered < len(results) && results[delivered] != nil; delivered++ {
				r.deliver(results[delivered])
			}
			delivery.Unlock()
		}
	}
	for range min(r.Parallel, len(jobs)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

func (r *run) deliver(f *FlowResult) {
	f.reseal()
	if r.OnFlow != nil {
		r.OnFlow(f)
	}
	if r.Lean {
		f.dropPassed()
	}
}

func (r *run) warn(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, message) {
		r.warnings = append(r.warnings, message)
	}
}

func (r *run) lookupEnv(name string) (string, bool) {
	if r.LookupEnv == nil {
		return "", false
	}
	return r.LookupEnv(name)
}
