package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
)

// runStep runs a step as often as its if, forEach and repeat say. A step that
// cleans up is skipped if it needs a capture that the flow never got to make.
func (x *execution) runStep(ctx context.Context, f *frame, step *model.Step, cleaningUp bool) Status {
	name := f.prefix + step.Name
	control := x.scope(f, name+"(control)")
	if cleaningUp {
		if missing := control.missingCapture(step); missing != "" {
			x.skip(name, fmt.Sprintf("%q was never captured", missing))
			return Skipped
		}
	}
	if !asksEachRound(step) {
		if status, admitted := control.admit(step, name); !admitted {
			return status
		}
	}
	switch {
	case step.ForEach != nil:
		return x.forEach(ctx, control, step)
	case step.Repeat != nil:
		return x.repeat(ctx, control, step)
	}
	status, _ := x.runRound(ctx, x.scope(f, name), step)
	return status
}

// asksEachRound reports whether a step's if is about the rounds of its loop.
func asksEachRound(step *model.Step) bool {
	return step.If != nil && (step.ForEach != nil || step.Repeat != nil) &&
		slices.ContainsFunc(step.If.Names(), func(name string) bool { return name == "item" || name == "index" })
}

// admit evaluates a step's if. If the step is not to run, it reports that under name.
func (s *scope) admit(step *model.Step, name string) (Status, bool) {
	if step.If == nil || s.DryRun {
		return "", true
	}
	holds, err := s.condition(step.If, false)
	if err != nil {
		return s.refuse(name, err), false
	}
	if !holds {
		s.skip(name, s.masker.Excerpt("the condition is false: "+step.If.Source()))
	}
	return Skipped, holds
}

// round returns the scope for one round of a loop.
func (s *scope) round(step *model.Step, index int) *scope {
	round := s.scope(s.frame, fmt.Sprintf("%s%s #%d", s.frame.prefix, step.Name, index+1))
	round.locals = map[string]value{"index": plain(jsonv.Int(index))}
	return round
}

func (x *execution) forEach(ctx context.Context, control *scope, step *model.Step) Status {
	name := control.frame.prefix + step.Name
	items, err := control.items(step.ForEach)
	if err != nil {
		return x.refuse(name, err)
	}
	if len(items) == 0 {
		x.skip(name, "forEach has no items")
	}
	worst := Skipped
	for i, item := range items {
		round := control.round(step, i)
		round.locals["item"] = item
		switch {
		case ctx.Err() != nil:
			x.skip(round.owner, reasonInterrupted)
		case extra.WentWrong(worst) && !step.ContinueOnError && !step.Always && !x.DryRun:
			x.skip(round.owner, "an earlier item did not pass")
		default:
			status, _ := x.runRound(ctx, round, step)
			worst = worse(worst, status)
		}
	}
	return worst
}

func (x *execution) repeat(ctx context.Context, control *scope, step *model.Step) Status {
	for i := 0; ; i++ {
		round := control.round(step, i)
		status, last := x.runRound(ctx, round, step)
		if status == Skipped && i > 0 {
			return Passed
		}
		if status != Passed || ctx.Err() != nil {
			return status
		}
		control.locals, control.answer = round.locals, last
		again, err := control.condition(step.Repeat.While, true)
		switch {
		case err != nil:
			return x.refuse(control.round(step, i+1).owner, err)
		case !again:
			return Passed
		case i+1 == step.Repeat.Max:
			x.warn(fmt.Sprintf("%s: step %q stopped at repeat.max, %d, although its condition still held", step.Repeat.While.At, step.Name, i+1))
			return Passed
		}
	}
}

// runRound runs a step once, with its retries.
func (x *execution) runRound(ctx context.Context, s *scope, step *model.Step) (Status, *reply) {
	if asksEachRound(step) {
		if status, admitted := s.admit(step, s.owner); !admitted {
			return status, nil
		}
	}
	if step.Call != nil {
		return x.call(ctx, s, step), nil
	}
	var a *attempt
	calls, attempts := 0, 0
	for {
		a = x.attempt(ctx, s, step, &calls)
		attempts++
		if step.Retry == nil || attempts > step.Retry.Count || !a.worthRetrying() && !a.wasRetried() || !x.pause(ctx, a, step.Retry.Interval) {
			break
		}
	}
	maps.Copy(s.frame.captures, a.captures)
	if step.Retry == nil {
		attempts = 0
	}
	x.report(a, attempts)
	return a.status(), a.reply
}

// wasRetried reports whether the recording went on after this answer. Replay
// then goes on too, as what failed live may be a check that it cannot make.
func (a *attempt) wasRetried() bool {
	return a.err == nil && a.reply.call.More && slices.ContainsFunc(a.checks, func(c check) bool { return c.result.Verdict == assert.Unknown })
}

// pause waits before a retry, unless the answer was a recording, and reports whether to go on.
func (x *execution) pause(ctx context.Context, a *attempt, interval time.Duration) bool {
	if x.sealed() || a.reply != nil && a.reply.real.Replayed {
		return ctx.Err() == nil
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(interval):
		return true
	}
}

func (x *execution) call(ctx context.Context, s *scope, step *model.Step) Status {
	inner := &frame{
		flow: step.Call.Flow, caller: s.frame, prefix: s.owner + " > ", inputs: map[string]value{},
		http: step.Call.Flow.HTTP.Over(s.frame.http), fresh: s.frame.fresh || step.Fresh,
	}
	inputs := *s
	inputs.owner += "(with)"
	if err := inputs.define(step.Call.With, inner.inputs); err != nil {
		return x.refuse(s.owner, err)
	}
	status := x.runFrame(ctx, inner)
	maps.Copy(s.frame.captures, inner.captures)
	return status
}
