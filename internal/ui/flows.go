package ui

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/flows"
	"github.com/reprise/reprise/internal/app/survey"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/runner"
)

func (s *server) project(*http.Request) (any, error) { return survey.Survey(s.system) }

func (s *server) flows(*http.Request) (any, error) { return survey.ListFlows(s.system, nil) }

// A runInput has no way to ask for unmasked values, or to lift $protected.
type runInput struct {
	Paths               []string
	Env, Mode, Cassette string
}

func (s *server) runOptions(r *http.Request) (o flows.RunOptions, err error) {
	in, err := input[runInput](r)
	if err != nil {
		return o, err
	}
	o.Paths, o.Env, o.Text, o.Actor = in.Paths, in.Env, true, actor
	switch in.Mode {
	case "live":
	case "record":
		o.Record, o.Refresh, err = in.Cassette, true, s.admitCassette(in.Cassette)
	case "replay":
		o.Replay, err = in.Cassette, s.admitCassette(in.Cassette)
	default:
		err = app.Usagef("the mode is live, record or replay")
	}
	if len(in.Paths) == 0 {
		err = app.Usagef("choose the flows to run")
	}
	return o, cmp.Or(err, s.system.Admit(in.Paths...))
}

// run answers with a line of JSON for each event. The run stops if the page stops reading.
func (s *server) run(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	out := &events{w: w}
	defer out.close()
	o, err := s.runOptions(r)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(newFailure(err)) // the page has gone
		return
	}
	o.OnStep = func(flow, step string, status runner.Status) {
		out.send("step", map[string]any{"flow": flow, "name": step, "status": status})
	}
	o.OnFlow = func(f *runner.FlowResult) { out.send("flow", newFlowView(f)) }
	system := s.writingTo(io.Discard)
	system.Stderr = app.Stream{Writer: out}
	result, err := flows.Run(r.Context(), system, o)
	if result != nil {
		done := map[string]any{"id": result.ID, "status": result.Status(), "durationMs": milliseconds(result.Duration)}
		if c := hidden.In(result).Coverage; c != nil {
			done["openapi"] = map[string]int{"covered": c.Operations.Covered, "operations": c.Operations.Total}
		}
		out.send("done", done)
	}
	if err != nil {
		out.send("failure", newFailure(err))
	}
}

type events struct {
	mu sync.Mutex
	w  http.ResponseWriter // nil once the handler has returned
}

func (e *events) send(kind string, value any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.w != nil && json.NewEncoder(e.w).Encode(map[string]any{kind: value}) == nil {
		_ = http.NewResponseController(e.w).Flush() // a lost page cancels the run
	}
}

// Write passes on the warnings among what a run prints to stderr.
func (e *events) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); !strings.HasPrefix(text, "running: ") {
		e.send("warning", strings.TrimPrefix(text, "warning: "))
	}
	return len(line), nil
}

func (e *events) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.w = nil
}
