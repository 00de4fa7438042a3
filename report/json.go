package report

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

const (
	jsonVersion = 2
	bodyLength  = 500
	truncated   = "...(truncated)"
)

type jsonRun struct {
	Version     int           `json:"version"`
	Status      runner.Status `json:"status"`
	RunID       string        `json:"runId"`
	StartedAt   string        `json:"startedAt"`
	DurationMs  int64         `json:"durationMs"`
	Summary     jsonSummary   `json:"summary"`
	Flows       []jsonFlow    `json:"flows"`
	Warnings    []string      `json:"warnings,omitempty"`
	NotRun      []string      `json:"notRun,omitempty"`
	Interrupted bool          `json:"interrupted,omitempty"`
	OpenAPI     *jsonCoverage `json:"openapi,omitempty"`
}

type jsonSummary struct {
	Flows      int `json:"flows"`
	Steps      int `json:"steps"`
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	Errored    int `json:"error"`
	Skipped    int `json:"skipped"`
	NotChecked int `json:"notChecked"`
}

type jsonFlow struct {
	Name       string        `json:"name"`
	File       string        `json:"file"`
	Status     runner.Status `json:"status"`
	DurationMs int64         `json:"durationMs"`
	Steps      []jsonStep    `json:"steps"`
	Iteration  int           `json:"iteration,omitempty"`
}

type jsonStep struct {
	Name       string         `json:"name"`
	Status     runner.Status  `json:"status"`
	DurationMs int64          `json:"durationMs"`
	HistoryRef jsonHistoryRef `json:"historyRef,omitzero"`
	NotChecked []jsonCheck    `json:"notChecked,omitempty"`
	*jsonDetail
}

type jsonHistoryRef struct {
	Date      string `json:"date"`
	RunID     string `json:"runId"`
	Step      string `json:"step"`
	Iteration int    `json:"iteration,omitempty"`
}

// jsonDetail is what only a step that did not pass has.
type jsonDetail struct {
	StartedAt  string       `json:"startedAt,omitempty"`
	Request    *jsonMessage `json:"request,omitempty"`
	Response   *jsonMessage `json:"response,omitempty"`
	Events     []jsonEvent  `json:"events,omitzero"`
	WSMessages []jsonEvent  `json:"wsMessages,omitzero"`
	Assertions []jsonCheck  `json:"assertions"`
	Error      string       `json:"error,omitempty"`
	ErrorCode  string       `json:"errorCode,omitempty"`
	Redirects  []string     `json:"redirects,omitempty"`
	Hint       string       `json:"hint,omitempty"`
}

type jsonMessage struct {
	Method  string        `json:"method,omitempty"`
	URL     string        `json:"url,omitempty"`
	Status  int           `json:"status,omitempty"`
	Headers *jsonv.Object `json:"headers"`
	Body    *string       `json:"body,omitempty"`
}

type jsonEvent struct {
	Event string `json:"event,omitempty"`
	ID    string `json:"id,omitempty"`
	Data  string `json:"data"`
}

type jsonCheck struct {
	OK       *bool    `json:"ok,omitempty"` // nil if not checked
	Kind     string   `json:"kind"`
	Expected any      `json:"expected,omitempty"`
	Actual   any      `json:"actual,omitempty"`
	Message  string   `json:"message"`
	Details  []string `json:"details,omitempty"`
}

// JSON writes the result as one line. A check that did not run is listed under
// its step's notChecked, and never among its assertions.
func JSON(w io.Writer, result *runner.Result) error {
	run := jsonRun{
		Version:     jsonVersion,
		Status:      result.Status(),
		RunID:       result.ID,
		StartedAt:   timestamp(result.StartedAt),
		DurationMs:  milliseconds(result.Duration),
		Summary:     jsonSummary(result.Summary()),
		Flows:       make([]jsonFlow, len(result.Flows)),
		Warnings:    result.Warnings,
		NotRun:      result.NotRun,
		Interrupted: result.Interrupted,
		OpenAPI:     newJSONCoverage(coverageOf(result)),
	}
	for i, f := range result.Flows {
		steps := make([]jsonStep, len(f.Steps))
		for j, step := range f.Steps {
			steps[j] = newJSONStep(step)
			if date := hidden.In(step).HistoryDate; date != "" {
				steps[j].HistoryRef = jsonHistoryRef{date, result.ID, step.Name, f.Row}
			}
		}
		run.Flows[i] = jsonFlow{f.Name, f.File, f.Status(), milliseconds(f.Duration), steps, f.Row}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(run); err != nil {
		return err
	}
	_, err := w.Write(printable.JSON(encoded.Bytes()))
	return err
}

func newJSONStep(step *runner.StepResult) jsonStep {
	s := jsonStep{Name: step.Name, Status: step.Status, DurationMs: milliseconds(step.Duration)}
	for _, c := range notChecked(step) {
		s.NotChecked = append(s.NotChecked, newJSONCheck(c, nil))
	}
	if step.Status != runner.Passed {
		s.jsonDetail = newJSONDetail(step)
	}
	return s
}

func newJSONDetail(step *runner.StepResult) *jsonDetail {
	d := &jsonDetail{
		StartedAt:  timestamp(step.StartedAt),
		Assertions: []jsonCheck{},
		Error:      step.SkipReason,
		Redirects:  step.Redirects,
		Hint:       step.Hint,
	}
	if r := step.Request; r != nil {
		d.Request = &jsonMessage{Method: r.Method, URL: r.URL, Headers: jsonHeaders(r.Headers), Body: jsonBody(r.Body)}
	}
	if r := step.Response; r != nil {
		d.Response = &jsonMessage{Status: r.Status, Headers: jsonHeaders(r.Headers), Body: jsonBody(r.Body)}
		if r.Events != nil {
			d.Events = make([]jsonEvent, len(r.Events))
			for i, e := range r.Events {
				d.Events[i] = jsonEvent{e.Event, e.ID, shorten(e.Data, bodyLength, truncated)}
			}
		}
		if r.Messages != nil {
			d.WSMessages = make([]jsonEvent, len(r.Messages))
			for i, m := range r.Messages {
				d.WSMessages[i].Data = shorten(m, bodyLength, truncated)
			}
		}
	}
	for _, c := range step.Checks {
		if c.Verdict != runner.NotChecked {
			d.Assertions = append(d.Assertions, newJSONCheck(c, new(c.Verdict == runner.Held)))
		}
	}
	if e := step.Error; e != nil {
		d.Error = strings.Join(slices.Concat([]string{e.Message}, e.Details, splitLines(step.Hint)), "\n")
		d.ErrorCode = e.Code
	}
	return d
}

func newJSONCheck(c runner.Check, ok *bool) jsonCheck {
	return jsonCheck{ok, c.Kind, jsonValue(c.Want), jsonValue(c.Got), c.Message, c.Details}
}

// jsonValue returns JSON text as itself, and other text, such as a value that was cut, as a string.
func jsonValue(text string) any {
	switch {
	case text == "":
		return nil
	case jsonv.Valid(text):
		return json.RawMessage(strings.ToValidUTF8(text, "\uFFFD"))
	}
	return text
}

func jsonHeaders(headers []runner.Header) *jsonv.Object {
	object := &jsonv.Object{}
	for _, h := range headers {
		object.Set(h.Name, h.Value)
	}
	return object
}

func jsonBody(body *runner.Body) *string {
	if body == nil {
		return nil
	}
	return new(shorten(compact(body), bodyLength, truncated))
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
