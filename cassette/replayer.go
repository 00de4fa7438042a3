package cassette

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/mask"
)

// A Replayer answers requests from a cassette. It holds no transport, so it
// cannot reach the network. It reads the cassette at the first request, is
// safe for concurrent use, and must not be changed or copied after that.
type Replayer struct {
	// Path names the cassette.
	Path string

	// Match holds the rules. A flow's own replay settings replace them.
	Match Match

	// Streams allows a flow's SSE and WebSocket steps.
	Streams bool

	// Masker masks requests that no flow makes, as they were masked when
	// recorded. Nil means the default rules.
	Masker *mask.Masker

	// Warn, if not nil, hears of a torn last line.
	Warn func(message string)

	taped
	opening sync.Once
	library *library
	err     error
	plain   *exchange.Execution // of the requests that no flow makes
}

// RoundTrip returns the recorded response, or a [*MissError].
func (r *Replayer) RoundTrip(request *http.Request) (*http.Response, error) {
	call, request, err := callFor(request, r.plainExecution)
	if err == nil {
		err = replaying{r}.Cue(call)
	}
	if err != nil {
		if request != nil && request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	return respond(request, call.Recorded), nil
}

// Close releases the cassette file.
func (r *Replayer) Close() error {
	r.opening.Do(func() { r.err = fmt.Errorf("the replayer of %s is closed", r.Path) })
	if r.library != nil {
		r.library.Close()
	}
	return nil
}

func (r *Replayer) open() error {
	r.opening.Do(func() {
		r.plain = &exchange.Execution{Masker: forkOf(r.Masker)}
		index, err := tape.OpenWithFixtures(r.Path)
		if r.err = err; err != nil {
			return
		}
		if index.Torn > 0 {
			warn(r.Warn, index.TornWarning())
		}
		r.library = newLibrary(index)
		r.plain.State = newSession(r.library, r.plain, r.Match)
	})
	return r.err
}

func (r *Replayer) plainExecution() *exchange.Execution {
	if r.open() != nil {
		return &exchange.Execution{Masker: forkOf(r.Masker)}
	}
	return r.plain
}

// replaying is a Replayer as an exchange.Tape.
type replaying struct{ *Replayer }

func (r replaying) Begin(execution *exchange.Execution) *exchange.Memory {
	if r.open() != nil {
		return &exchange.Memory{Sealed: true, Lost: true}
	}
	s := newSession(r.library, execution, r.Match)
	execution.State = s
	return s.memory(true)
}

func (r replaying) Cue(call *exchange.Call) error {
	if call.Recorded != nil {
		return nil
	}
	line, err := r.find(call)
	if err == nil {
		play(line, call)
	}
	return err
}

func (r replaying) find(call *exchange.Call) (*tape.Line, error) {
	if err := refuseStream(call, r.Streams); err != nil {
		return nil, err
	}
	if err := r.open(); err != nil {
		return nil, err
	}
	if call.Execution.State == nil { // the runner saw only a wrapper around this transport
		r.Begin(call.Execution)
	}
	return call.Execution.State.(*session).answer(call)
}

// play makes line the answer to call.
func play(line *tape.Line, call *exchange.Call) {
	call.Recorded = line.Answer()
	call.Recorded.FixLength(line.Method)
	exchange.Adopt(call.Execution.Masker, line.Asked(), call.Recorded)
}

func (replaying) End(*exchange.Execution, bool) {}

func (r replaying) Groups() (owners []exchange.Owner, vars map[string]bool, err error) {
	if err := r.open(); err != nil {
		return nil, nil, err
	}
	vars = map[string]bool{}
	for _, group := range r.library.Groups {
		owners = append(owners, group.Owner)
		for name := range group.Vars {
			vars[name] = true
		}
	}
	return owners, vars, nil
}
