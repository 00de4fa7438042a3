package flows

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// A comparer is a live transport that remembers each execution's calls. When
// that is over it holds them to a cassette, so one stale step hides no other.
type comparer struct {
	*cassettes.Shelf
	live     http.RoundTripper
	replayer *cassette.Replayer
	last     map[stepKey]int // the position of each step's last line

	mu    sync.Mutex
	calls map[int][]*exchange.Call // by the execution's order
}

type stepKey struct {
	flow, step, method string
	row                int
}

// A lookup is a step's last call, and what a replay would have made of it.
type lookup struct {
	live, replayed *exchange.Call
	err            error
}

func newComparer(w *app.Workspace, name string, live http.RoundTripper) (*comparer, error) {
	s, err := cassettes.OpenShelf(w, name)
	if err != nil {
		return nil, err
	}
	c := &comparer{Shelf: s, live: live, replayer: &cassette.Replayer{Path: name}, last: map[stepKey]int{}, calls: map[int][]*exchange.Call{}}
	for i := range s.Entries {
		e := &s.Entries[i]
		method, _ := e.Request()
		c.last[stepKey{e.Group.Flow, e.Step, method, e.Group.Row}] = i
	}
	return c, nil
}

func (c *comparer) close() {
	c.replayer.Close()
	c.Close()
}

func (c *comparer) RoundTrip(request *http.Request) (*http.Response, error) {
	if call := exchange.CallFrom(request.Context()); call != nil {
		c.mu.Lock()
		c.calls[call.Execution.Order] = append(c.calls[call.Execution.Order], call)
		c.mu.Unlock()
	}
	return c.live.RoundTrip(request)
}

// judge adds a check to each step of the order-th execution that got an answer.
func (c *comparer) judge(order int, job runner.Job, f *runner.FlowResult) {
	c.mu.Lock()
	calls := c.calls[order]
	delete(c.calls, order)
	c.mu.Unlock()
	lookups := map[string]lookup{}
	for _, call := range calls {
		replayed := &exchange.Call{Execution: call.Execution, Step: call.Step, Again: call.Again, Request: call.Request, OtherURL: call.OtherURL}
		if delete(lookups, call.Step); call.Kind == "" {
			lookups[call.Step] = lookup{call, replayed, exchange.TapeOf(c.replayer).Cue(replayed)}
		}
	}
	for i, step := range f.Steps {
		if step.Response == nil {
			continue
		}
		at := source.Masked(stepLocation(model.Of(job.Flow), step.Name), c.Masker.Excerpt)
		check, fault := c.check(lookups[step.Name], step.Attempts > 0)
		if check.At = at; fault != nil {
			fault.At = at
		}
		if addVerdict(step, check, fault); hidden.In(f).Unmasked != nil {
			addVerdict(hidden.In(f).Unmasked.Steps[i], check, fault)
		}
	}
}

func addVerdict(step *runner.StepResult, check runner.Check, fault *runner.StepError) {
	switch {
	case fault == nil:
		if step.Checks = append(step.Checks, check); check.Verdict == runner.Broken && step.Status == runner.Passed {
			step.Status = runner.Failed
		}
	case step.Error == nil:
		step.Status, step.Error = runner.Errored, fault
	}
}

func (c *comparer) check(l lookup, retries bool) (runner.Check, *runner.StepError) {
	check := runner.Check{Kind: "compare", Verdict: runner.NotChecked, Message: "only plain HTTP steps are compared with their recording"}
	if l.live == nil || l.live.Sealed().Answer == nil {
		return check, nil
	}
	recorded, number := l.replayed.Recorded, l.replayed.Line
	// A live run has other ids in its URLs, and polls another number of times.
	_, missed := errors.AsType[*cassette.MissError](l.err)
	owner := l.live.Execution.Owner
	if position, own := c.last[stepKey{owner.Flow, l.live.Step, l.live.Request.Method, owner.Row}]; own && (missed || retries) {
		var line *tape.Line
		if line, l.err = c.Line(int32(position)); l.err == nil {
			recorded, number = line.Answer(), int(c.Entries[position].Number)
		}
	}
	if l.err != nil {
		fault := &runner.StepError{Code: exchange.CodeUnreadable, Message: l.err.Error()}
		if known, ok := errors.AsType[exchange.Fault](l.err); ok {
			fault.Code, fault.Message, fault.Details = known.Fault()
		}
		return check, fault
	}

	summary := func(a *exchange.Answer) shape.Answer {
		return shape.Answer{Status: a.Status, Shape: shape.OfMasked(a, c.Masker.Hunt)}
	}
	differences := shape.Compare(summary(recorded), summary(l.live.Sealed().Answer), shape.Options{Ignore: c.Config.Drift.Ignore, NoLengths: true})
	place := fmt.Sprintf("%s:%d", c.Path, number)
	if check.Verdict, check.Message = runner.Held, "the answer has the status and shape of "+place; differences != nil {
		check.Verdict, check.Message = runner.Broken, "the answer differs from its recording at "+place
	}
	for _, d := range differences {
		check.Details = append(check.Details, app.DifferenceLine(d))
	}
	return check, nil
}

// stepLocation returns where the flow's own step stands that led to the result of that name.
func stepLocation(f *model.Flow, name string) flow.Location {
	for _, suffixes := range [][]string{nil, {" > ", " #"}} {
		for _, step := range f.Steps {
			if name == step.Name || slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasPrefix(name, step.Name+suffix) }) {
				return step.At
			}
		}
	}
	return flow.Location{File: f.File}
}
