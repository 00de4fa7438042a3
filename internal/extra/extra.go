// Package extra holds what the command gives a runner and takes from it, beyond
// the public API. Each type is the part that package hidden finds in a public one.
package extra

import (
	"errors"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/snapshot"
)

// Options are hidden in a runner.Runner.
type Options struct {
	// Browser makes the visits that no cassette answers.
	Browser exchange.Browser

	// Specs, if not nil, judges every HTTP answer.
	Specs *conform.Checker

	// Reveal fills in [Flow.Unmasked].
	Reveal bool

	// DryRun goes on whatever happens to a step, and leaves in place what an
	// answer would have filled in. It is for a transport that returns [ErrNotSent].
	DryRun bool

	// Lean drops the request, the response and the held checks of each passed
	// step once OnFlow has seen them.
	Lean bool
}

// ErrNotSent is what the transport of a dry run returns for a request that it would have sent.
var ErrNotSent = errors.New("not sent")

// A Job is hidden in a runner.Job.
type Job struct {
	// Baselines serve assert.snapshot, which is else not checked.
	Baselines *snapshot.Baselines
}

// A Run is hidden in a runner.Result.
type Run struct {
	// Coverage is nil unless the run had [Options.Specs]. If it falls short, the run has failed.
	Coverage *conform.Coverage
}

// A Flow is hidden in a runner.FlowResult, which is F.
type Flow[F any] struct {
	// Unmasked is the same result with its secrets. It must not be written to a file.
	Unmasked *F
}

// A Step is hidden in a runner.StepResult.
type Step struct {
	// Records are what the step emitted, if it passed. An unmasked result has none.
	Records []records.Record

	// Hits are what its answers exercised of [Options.Specs].
	Hits []conform.Hit

	// HistoryDate is the day of the history file that holds the step; "" if none does.
	HistoryDate string
}

// WentWrong reports whether a runner.Status is a failure or an error.
func WentWrong[Status ~string](status Status) bool { return status == "failed" || status == "error" }
