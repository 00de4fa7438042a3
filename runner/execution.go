package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/mcp/link"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/veil"
)

// An execution is one job while it runs.
type execution struct {
	*run
	job     Job
	ticket  *exchange.Execution
	masker  *masking.Masker
	memory  *exchange.Memory // nil unless answers may come from a cassette
	veil    veil.Veil
	secrets map[string]bool // names whose values are secret
	result  *FlowResult

	notes exchange.Notes // for the next line
	drawn map[string]int // how many recorded values of each key have been taken
	uuids []string       // drawn outside any request

	requesting string // the step that is making an attempt
	reused     bool   // the attempt has taken recorded values
	moreDraws  bool   // and the step has recorded further ones
	redrawing  bool   // it must not, because it is going live

	changedVars map[string]string // the recorded values of variables that are given anew

	jar     jar
	tokens  map[string]token
	servers map[string]*link.Client // the MCP servers that are running
}

// A frame is one flow within an execution: the job's own, or one that it calls.
type frame struct {
	flow     *model.Flow
	caller   *frame // nil for the job's own
	prefix   string // of its steps' names
	http     model.HTTP
	fresh    bool
	inputs   map[string]value // a call's with
	vars     map[string]value
	captures map[string]value
	statuses jsonv.Object // as expressions see them, under "steps"
}

// withCallers returns f with its callers' variables behind its own, for a
// setting that it inherits from one of them.
func (f *frame) withCallers() *frame {
	if f.caller == nil {
		return f
	}
	outer, merged := f.caller.withCallers(), *f
	merged.vars, merged.inputs = map[string]value{}, map[string]value{}
	maps.Copy(merged.vars, outer.vars)
	maps.Copy(merged.vars, f.vars)
	maps.Copy(merged.inputs, outer.inputs)
	maps.Copy(merged.inputs, outer.captures)
	maps.Copy(merged.inputs, f.inputs)
	return &merged
}

const reasonInterrupted = "the run was interrupted"

func (r *run) newResult(job Job) *FlowResult {
	f := &FlowResult{Name: job.Flow.Name, File: job.Flow.File}
	if job.Environment != nil {
		f.Env = job.Environment.Name
	}
	if job.Row != nil {
		f.Row = job.Row.Number
	}
	if r.Reveal {
		unmasked := *f
		hidden.In(f).Unmasked = &unmasked
	}
	return f
}

func (r *run) notStarted(job Job, reason string) *FlowResult {
	x := &execution{run: r, job: job, result: r.newResult(job)}
	for _, step := range model.Of(job.Flow).Steps {
		x.skip(step.Name, reason)
	}
	return x.result
}

func (r *run) execute(ctx context.Context, job Job, order int) *FlowResult {
	started := time.Now()
	x := &execution{run: r, job: job, masker: r.masker.Fork(), secrets: r.secretNames[job.Flow], result: r.newResult(job)}
	x.result.sealed = seal{masker: x.masker, late: x.masker.Late()}
	x.ticket = &exchange.Execution{
		Owner: exchange.Owner{Flow: r.namer.Name(job.Flow.File), Env: x.result.Env, Row: x.result.Row},
		Order: order, Masker: x.masker, Replay: model.Of(job.Flow).Replay, Probe: r.probe, ScrubFields: model.Of(job.Flow).MCP.ScrubFields,
	}
	if job.Row != nil {
		x.ticket.Data = r.namer.Name(job.Row.File)
	}
	if r.tape != nil {
		x.memory = r.tape.Begin(x.ticket)
	}
	x.veil.Bare = x.memory != nil && x.memory.Bare

	top := &frame{flow: model.Of(job.Flow), http: model.Of(job.Flow).HTTP}
	defer x.stopServers()
	x.prepare(top)
	status := x.runFrame(ctx, top)
	if extra.WentWrong(status) || !x.sealed() {
		x.warnOfChangedVars()
	}
	if r.tape != nil {
		r.tape.End(x.ticket, status == Passed && ctx.Err() == nil)
	}
	x.result.Duration = time.Since(started)
	if hidden.In(x.result).Unmasked != nil {
		hidden.In(x.result).Unmasked.Duration = x.result.Duration
	}
	return x.result
}

// runFrame runs a flow's steps, and returns the worst of their statuses.
func (x *execution) runFrame(ctx context.Context, f *frame) Status {
	f.captures, f.vars = map[string]value{}, map[string]value{}
	varsErr := x.scope(f, f.prefix+"(vars)").define(f.flow.Vars, f.vars)
	worst, stopped := Skipped, ""
	for i, step := range f.flow.Steps {
		name := f.prefix + step.Name
		if ctx.Err() != nil {
			stopped = reasonInterrupted
		}
		status := Skipped
		switch {
		case varsErr != nil && i == 0:
			status = x.refuse(name, varsErr)
		case stopped != "" && (!step.Always || varsErr != nil):
			x.skip(name, stopped)
		case step.Always:
			status = x.runStep(context.WithoutCancel(ctx), f, step, stopped != "")
		default:
			status = x.runStep(ctx, f, step, false)
		}
		f.statuses.Members = append(f.statuses.Members, jsonv.Member{Key: step.Name, Value: &jsonv.Object{Members: []jsonv.Member{{Key: "status", Value: string(status)}}}})
		worst = worse(worst, status)
		if extra.WentWrong(status) && (varsErr != nil || !step.ContinueOnError && !x.DryRun) {
			stopped = cmp.Or(stopped, fmt.Sprintf("step %q did not pass", step.Name))
		}
	}
	return worst
}

func worse(a, b Status) Status {
	for _, status := range []Status{Errored, Failed, Passed} {
		if a == status || b == status {
			return status
		}
	}
	return Skipped
}

// sealed reports whether nothing will go live.
func (x *execution) sealed() bool { return x.memory != nil && x.memory.Sealed }

func (x *execution) skip(name, reason string) {
	x.add(func(bool) *StepResult {
		return &StepResult{Name: name, Status: Skipped, StartedAt: time.Now(), SkipReason: reason}
	})
}

// refuse reports a step that could not start.
func (x *execution) refuse(name string, err error) Status {
	x.add(func(reveal bool) *StepResult {
		return &StepResult{Name: name, Status: Errored, StartedAt: time.Now(), Error: x.stepError(err, reveal)}
	})
	return Errored
}

// add appends a step's result, and its unmasked twin if that is wanted.
func (x *execution) add(build func(reveal bool) *StepResult) {
	step := build(false)
	x.result.Steps = append(x.result.Steps, step)
	if twin := hidden.In(x.result).Unmasked; twin != nil {
		revealed := build(true)
		if x.memory != nil {
			revealed.mapText(x.revealEnv)
		}
		twin.Steps = append(twin.Steps, revealed)
	}
	if x.OnStep != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.OnStep(x.result.Name, step.Name, step.Status)
	}
}
