package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/veil"
)

// An attempt is one try of one step.
type attempt struct {
	*scope
	step    *model.Step
	calls   *int // how many the step has made, over all its attempts
	started time.Time
	elapsed time.Duration

	request   *outgoing // the first hop; nil if it could not be rendered
	redirects []value
	reply     *reply
	checks    []check
	captures  map[string]value
	snapshot  *Check
	findings  []conform.Finding // of the OpenAPI specs, for every hop
	hits      []conform.Hit
	records   []records.Record
	err       error
}

// A reply is the answer to a call, which every kind of step yields.
type reply struct {
	call  *exchange.Call
	asked *outgoing       // nil unless it answers a request step
	real  *assert.Outcome // as it came, from the network or from a cassette
	shown *assert.Outcome // masked; the same if masking changed nothing. Nil until sealed
}

// replayable returns the outcome as a replay has it.
func (r *reply) replayable() *assert.Outcome {
	if r.real.Replayed || r.shown == nil {
		return r.real
	}
	return r.shown
}

func (r *reply) variable(name string, v *veil.Veil) (value, bool) {
	actual, found := r.real.Variable(name)
	if !found {
		return value{}, false
	}
	if r.real.Replayed {
		masked := v.HidesWithin(actual)
		return value{actual, actual, masked, masked}, true
	}
	if r.replayable() == r.real {
		return plain(actual), true
	}
	shown, _ := r.shown.Variable(name)
	return value{real: actual, shown: shown, masked: !jsonv.Equal(actual, shown)}, true
}

func (x *execution) attempt(ctx context.Context, s *scope, step *model.Step, calls *int) *attempt {
	x.requesting = s.owner
	defer func() { x.requesting, x.redrawing = "", false }()
	for {
		own := *s
		a := &attempt{scope: &own, step: step, calls: calls, started: time.Now()}
		x.reused, x.moreDraws = false, false
		a.err = locate(a.run(ctx), step.At)
		x.forgetDraws()
		redraw := errors.Is(a.err, exchange.ErrRedraw)
		switch missed := redraw || a.err != nil && a.fault().code == exchange.CodeMiss; {
		case missed && x.reused && x.moreDraws:
			// Those values belong to an older line of this step; a later one may match.
		case redraw:
			x.redrawing = true
		default:
			if x.DryRun {
				a.leavePlaceholders()
			}
			return a
		}
	}
}

func (a *attempt) run(ctx context.Context) (err error) {
	if a.checks, err = a.bindChecks(); err != nil {
		return err
	}
	switch {
	case a.step.WebSocket != nil:
		a.reply, err = a.webSocket(ctx)
	case a.step.MCP != nil:
		a.reply, err = a.mcp(ctx)
	case a.step.Visit != nil:
		a.reply, err = a.visit(ctx)
	default:
		a.reply, err = a.http(ctx)
	}
	if a.elapsed == 0 && !a.sealed() {
		a.elapsed = time.Since(a.started)
	}
	if err != nil {
		return err
	}

	a.answer = a.reply
	a.seal(a.reply, a.learnCaptures())
	a.checkSpec(a.reply)
	err = a.evaluateChecks()
	if err == nil {
		err = a.capture()
	}
	if err == nil {
		a.snapshot = a.checkSnapshot()
		err = a.emit(ctx)
	}
	// An answer is recorded whatever the step makes of it.
	if saveErr := a.save(a.reply); saveErr != nil {
		return saveErr
	}
	return err
}

func (a *attempt) fault() *fault {
	f, _ := errors.AsType[*fault](a.err)
	return f
}

func (a *attempt) status() Status {
	switch {
	case a.err != nil && a.fault().code == codeNotSent:
		return Skipped
	case a.err != nil:
		return Errored
	case a.breaksChecks(), a.breaksSpec():
		return Failed
	}
	return Passed
}

func (a *attempt) breaksChecks() bool {
	return slices.ContainsFunc(a.checks, func(c check) bool { return c.result.Verdict == assert.Broken }) ||
		a.snapshot != nil && a.snapshot.Verdict == Broken
}

// worthRetrying reports whether the attempt went wrong in a way that another might not.
func (a *attempt) worthRetrying() bool {
	if a.err == nil || !extra.WentWrong(a.status()) {
		return a.status() == Failed && a.breaksChecks() // a spec adds no requests to a step
	}
	kind, _, _ := strings.Cut(a.fault().code, ".")
	return !slices.Contains([]string{"cassette", "guard", codeUnresolved, codeInterrupted}, kind)
}

// leavePlaceholders stands in for the captures that a dry run cannot make.
func (a *attempt) leavePlaceholders() {
	for _, capture := range a.step.Captures {
		a.captures = with(a.captures, capture.Name, plain("{{"+capture.Name+"}}"))
	}
}
