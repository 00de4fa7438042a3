package runner

import (
	"time"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/hidden"
)

// A Status is how a step, a flow or a run ended.
type Status string

// The statuses. Only a step or a flow is ever Skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "error"
	Skipped Status = "skipped"
)

// A Result is a finished run. Everything in it is masked.
type Result struct {
	ID          string // a UUID
	StartedAt   time.Time
	Duration    time.Duration
	Flows       []*FlowResult // in input order
	Interrupted bool
	NotRun      []string // flow files that a replay left out because they were never recorded
	Warnings    []string

	runSlot
}

// A FlowResult is one execution of one flow.
type FlowResult struct {
	Name     string
	File     string // as it was named
	Env      string // "" if none
	Row      int    // of the data file, from 1; 0 without one
	Duration time.Duration
	Steps    []*StepResult

	flowSlot
	sealed seal
}

// A StepResult is a step's last attempt. A step that loops gives one for each
// round, named "step #2"; the steps of a called flow are named "step > inner".
type StepResult struct {
	Name      string
	Status    Status
	StartedAt time.Time
	Duration  time.Duration
	Attempts  int  // 0 unless the step has retry
	Replayed  bool // the answer came from a cassette

	Request   *Request  // nil if none was rendered
	Response  *Response // nil if none came
	Redirects []string  // the URLs followed
	Checks    []Check

	SkipReason string
	Error      *StepError // set if Status is Errored

	// Hint, if not empty, says what would mend a failure. Run leaves it to its caller.
	Hint string

	stepSlot
}

type (
	runSlot  = hidden.Slot[extra.Run]
	flowSlot = hidden.Slot[extra.Flow[FlowResult]]
	stepSlot = hidden.Slot[extra.Step]
)

// A Header is one header; repeated values are joined with ", ".
type Header struct{ Name, Value string }

// A Body is the start of a message's body.
type Body struct {
	Text string // at most 64 KB; a binary body or a file is described in brackets
	JSON bool   // Text is one whole JSON value
	Cut  bool   // the body was longer
}

// A Request is what a step sent, with only the headers that the flow set.
type Request struct {
	Method  string // "WS" for a WebSocket, whose Body is the JSON list of what it sent; "MCP" for a call, whose Body is its params
	URL     string
	Headers []Header
	Body    *Body  // nil if there was none
	Curl    string // a shell command that sends it again; only for a step that did not pass
}

// A Response is what a step received.
type Response struct {
	Status   int
	Headers  []Header // lower-case names, sorted
	Body     *Body    // nil for a stream
	Events   []Event  // not nil for an event stream
	Messages []string // not nil for a WebSocket
}

// An Event is one server-sent event, or one line of a stream of JSON lines.
type Event struct{ Event, ID, Data string }

// A Verdict is how a check ended.
type Verdict string

// The verdicts. NotChecked means that a mask, or a body that was not stored,
// hid the value on replay. It does not fail the step, and is never shown as passed.
const (
	Held       Verdict = "held"
	Broken     Verdict = "broken"
	NotChecked Verdict = "not checked"
)

// A Check is the result of one matcher.
type Check struct {
	Kind    string // such as "status" or "body.equals"
	Verdict Verdict
	Message string   // one line, such as "status is 402, want 201"
	Want    string   // compact JSON; "" if there is none
	Got     string   // compact JSON; "" if the value is missing
	Details []string // further lines: differences, operands' values
	At      flow.Location
}

// A StepError says why a step could not run.
type StepError struct {
	Code    string   // stable, such as "cassette.miss" or "guard.protected"
	Message string   // one line
	Details []string // further lines, such as the nearest recording
	At      flow.Location
}

// Summary counts a run's flows, its steps by status, and its checks that did not run.
type Summary struct {
	Flows, Steps                     int
	Passed, Failed, Errored, Skipped int
	NotChecked                       int
}

func (s *Summary) add(f *FlowResult) {
	s.Flows++
	for _, step := range f.Steps {
		s.Steps++
		s.NotChecked += step.NotChecked()
		switch step.Status {
		case Passed:
			s.Passed++
		case Failed:
			s.Failed++
		case Errored:
			s.Errored++
		case Skipped:
			s.Skipped++
		}
	}
}

func (s Summary) status() Status {
	switch {
	case s.Errored > 0:
		return Errored
	case s.Failed > 0:
		return Failed
	case s.Passed == 0:
		return Skipped
	}
	return Passed
}

// Summary counts the run.
func (r *Result) Summary() Summary {
	var s Summary
	for _, f := range r.Flows {
		s.add(f)
	}
	return s
}

// Status is the worst status of the run's steps. A run that was interrupted,
// or in which no step ran, is Errored.
func (r *Result) Status() Status {
	status := r.Summary().status()
	if r.Interrupted || status == Skipped {
		return Errored
	}
	if hidden.In(r).Coverage.Short() {
		return worse(status, Failed)
	}
	return status
}

// Status is the worst status of the flow's steps, and Skipped if none ran.
func (f *FlowResult) Status() Status {
	var s Summary
	s.add(f)
	return s.status()
}

// NotChecked counts the step's checks that did not run.
func (s *StepResult) NotChecked() int {
	n := 0
	for _, c := range s.Checks {
		if c.Verdict == NotChecked {
			n++
		}
	}
	return n
}
