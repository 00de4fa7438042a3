// Package exchange is the seam between the runner and a cassette, which never
// import each other. It carries what a bare http.Request cannot say, and it is
// the only place where a request and its answer are masked for keeping.
package exchange

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
)

// The kinds of call other than plain HTTP, as a cassette spells them.
const (
	KindSSE       = "sse"
	KindWebSocket = "ws"
)

// MethodWebSocket stands as the method of a WebSocket call.
const MethodWebSocket = "WS"

// ErrRedraw is a tape's answer to a call that it would have to send, but that
// was built from recorded values. Its maker should build it afresh.
var ErrRedraw = errors.New("the request holds recorded values")

// A Tape is a cassette as the runner sees it.
type Tape interface {
	// Begin returns what the cassette remembers of an execution, or nil if it only records.
	Begin(*Execution) *Memory

	// Cue sets call.Recorded if the cassette answers the call, and call.Save
	// if it wants the answer. A tape's RoundTrip cues the call in its request;
	// a step that is not HTTP cues its own.
	Cue(call *Call) error

	// End reports that an execution is over.
	End(execution *Execution, passed bool)

	// Groups lists who recorded the lines that it answers from, and the names of
	// the variables that those lines keep.
	Groups() (owners []Owner, vars map[string]bool, err error)
}

// An Owner says which execution of which flow a line belongs to.
type Owner struct {
	Flow string // path from the project root
	Env  string // an environment's name, or its file's path from the root
	Data string // the data file's path from the root
	Row  int
}

// An Execution is one run of one flow.
type Execution struct {
	Owner
	Order  int // among the run's executions
	Masker *masking.Masker
	Replay model.Replay // the flow's own settings
	Probe  Probe

	// AnyOrigin matches on method, path and query alone, as a server that stands
	// in for others must. Origin, if not empty, leaves out the lines of other origins.
	AnyOrigin bool
	Origin    string

	ScrubFields []string // members that the params of MCP calls are matched without

	State any // the tape's own
}

// A Probe varies one replay, to learn why it fails or which lines it needs.
type Probe struct {
	Sequence, Body bool           // add these rules
	Newest         bool           // act as if only each flow's last recording were there
	Used           func(line int) // hears of each line that the replay depends on
}

// Memory is what a recording knows about an execution besides its answers.
type Memory struct {
	Sealed bool // nothing will go live
	Lost   bool // the cassette cannot be read, which the first call will report
	Bare   bool // the answers will come from lines that klaus wrote

	// The env variables that were masked in the execution's own lines, and in any line.
	Masked, MaskedAnywhere map[string]bool

	Vars  map[string]string   // --var values, and kept env variables as "env.NAME"
	Draws map[string][]string // by DrawKey, in the order drawn
}

// DrawKey names the values of one kind, such as "newUuid", that owner drew.
// An owner is a step's name, or a part of the flow outside any request.
func DrawKey(owner, kind string) string { return owner + "/" + kind }

// Notes are the facts about a call that replay needs besides the answer.
type Notes struct {
	Generated map[string][]string // by kind for the step's own, else by DrawKey
	Vars      map[string]string
	Masked    []string // names of env variables
	Veiled    []string // fingerprints of checks and captures that need what a mask hides
	Held      []string // fingerprints of checks that held, which the masked answer cannot prove
}

// A Call is one request on its way through a tape.
type Call struct {
	Execution *Execution
	Step      string
	Kind      string
	Again     bool   // the step has made a call before: this is a retry or a further hop
	Fresh     bool   // go live even if recorded, where going live is allowed
	Reused    bool   // it was built from recorded values, and can be built afresh
	Blind     string // where it holds a mask in place of a secret, and so must not go live; else ""

	// Request is the request as replay will make it: templates have put masks
	// in it, but it has not been searched. OtherURL is another spelling of its
	// URL that a line from klaus may have.
	Request  Request
	OtherURL string

	Brief    bool // a miss need not say what is near
	Cued     bool
	Recorded *Answer
	More     bool              // the step went on to record further answers, which are still to come
	Line     int               // of Recorded in its cassette
	Save     func(Notes) error // call it after Seal

	sealed Sealed
}

type (
	callKey  struct{}
	probeKey struct{}
)

// WithCall attaches call to a request's context.
func WithCall(ctx context.Context, call *Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// CallFrom returns the call that ctx carries, or nil.
func CallFrom(ctx context.Context) *Call {
	call, _ := ctx.Value(callKey{}).(*Call)
	return call
}

// WithProbe makes a run under ctx use probe.
func WithProbe(ctx context.Context, probe Probe) context.Context {
	return context.WithValue(ctx, probeKey{}, probe)
}

// ProbeFrom returns the probe that ctx carries, or the zero one.
func ProbeFrom(ctx context.Context) Probe {
	probe, _ := ctx.Value(probeKey{}).(Probe)
	return probe
}

// A Fault is an error with a stable code, whose text is already masked.
type Fault interface {
	error
	Fault() (code, message string, details []string)
}

// The codes of a tape's faults.
const (
	CodeMiss       = "cassette.miss"
	CodeUnreadable = "cassette.unreadable"
	CodeAbsent     = "cassette.absent"
	CodeUnwritable = "cassette.unwritable"
	CodeStream     = "cassette.stream"
	CodeBlind      = "cassette.mask"
)

// IsMiss reports whether err says that no line answers a call.
func IsMiss(err error) bool {
	fault, ok := errors.AsType[Fault](err)
	if !ok {
		return false
	}
	code, _, _ := fault.Fault()
	return code == CodeMiss
}

// An Error is the plainest [Fault].
type Error struct {
	Code, Message string
	Details       []string
	Cause         error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Fault implements [Fault].
func (e *Error) Fault() (code, message string, details []string) {
	return e.Code, e.Message, e.Details
}
