package ui

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/runner"
)

// These types are the result tree as the pages read it; assets/types.d.ts mirrors them.

type flowView struct {
	Name   string        `json:"name"`
	File   string        `json:"file"`
	Env    string        `json:"env"`
	Row    int           `json:"row"`
	Status runner.Status `json:"status"`
	Steps  []stepView    `json:"steps"`
}

type stepView struct {
	Name       string        `json:"name"`
	Status     runner.Status `json:"status"`
	StartedAt  time.Time     `json:"startedAt"`
	DurationMs float64       `json:"durationMs"`
	Attempts   int           `json:"attempts"`
	Note       string        `json:"note"` // why it was skipped, or what would mend it
	Findings   []finding     `json:"findings,omitempty"`
	Request    *message      `json:"request,omitempty"`
	Response   *message      `json:"response,omitempty"`
}

// A finding is a check, a step's error, or a problem in a file.
type finding struct {
	Verdict runner.Verdict `json:"verdict"`
	Message string         `json:"message"`
	Hint    string         `json:"hint,omitempty"`
	Want    string         `json:"want,omitempty"`
	Got     string         `json:"got,omitempty"`
	Details []string       `json:"details,omitempty"`
	Changes []change       `json:"changes,omitempty"`
	At      *place         `json:"at,omitempty"`
}

type change struct {
	Path string `json:"path"`
	Want string `json:"want,omitempty"`
	Got  string `json:"got,omitempty"`
}

// A place is a masked source line, cut around the part at fault.
type place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Before string `json:"before"`
	Marked string `json:"marked"`
	After  string `json:"after"`
}

// A message is a request, or with a Status, a response.
type message struct {
	Method  string      `json:"method,omitempty"`
	URL     string      `json:"url,omitempty"`
	Status  int         `json:"status,omitempty"`
	Headers [][2]string `json:"headers,omitempty"`
	Body    string      `json:"body"`
	JSON    bool        `json:"json"`
	Cut     bool        `json:"cut"`
}

const (
	maxChanges = 50
	maxBody    = 256 << 10
)

func newFlowView(f *runner.FlowResult) flowView {
	view := flowView{Name: f.Name, File: f.File, Env: f.Env, Row: f.Row, Status: f.Status()}
	for _, step := range f.Steps {
		view.Steps = append(view.Steps, newStepView(step))
	}
	return view
}

func newStepView(s *runner.StepResult) stepView {
	view := stepView{
		Name: s.Name, Status: s.Status, StartedAt: s.StartedAt, DurationMs: milliseconds(s.Duration),
		Attempts: s.Attempts, Note: strings.TrimSpace(s.SkipReason + "\n" + s.Hint),
	}
	if e := s.Error; e != nil {
		view.Findings = []finding{{Verdict: "error", Message: e.Message, Details: e.Details, At: newPlace(e.At)}}
	}
	for _, c := range s.Checks {
		view.Findings = append(view.Findings, newFinding(c))
	}
	if r := s.Request; r != nil {
		view.Request = resultMessage(r.Headers, r.Body)
		view.Request.Method, view.Request.URL = r.Method, r.URL
	}
	if r := s.Response; r != nil {
		body, lines := r.Body, slices.Clone(r.Messages)
		for _, e := range r.Events {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(e.Event, " ", e.Data)))
		}
		if len(lines) > 0 {
			body = &runner.Body{Text: strings.Join(lines, "\n")}
		}
		view.Response = resultMessage(r.Headers, body)
		view.Response.Status = r.Status
	}
	return view
}

func newFinding(c runner.Check) finding {
	f := finding{Verdict: c.Verdict, Message: c.Message}
	if c.Verdict != runner.Broken {
		return f
	}
	f.At = newPlace(c.At)
	if f.Changes = changesBetween(c.Want, c.Got); f.Changes == nil || !strings.HasSuffix(c.Kind, "equals") {
		f.Changes, f.Want, f.Got, f.Details = nil, c.Want, c.Got, c.Details
	}
	return f
}

// changesBetween returns nil unless both texts are JSON objects or lists that differ in a few places.
func changesBetween(wantText, gotText string) (changes []change) {
	want, wantErr := jsonv.Parse(wantText)
	got, gotErr := jsonv.Parse(gotText)
	if wantErr != nil || gotErr != nil {
		return nil
	}
	for _, c := range diff.Values(want, got, diff.Options{}) {
		if c.Path == "$" || len(changes) == maxChanges {
			return nil
		}
		shown := change{Path: c.Path}
		if c.Kind != diff.Added {
			shown.Want = jsonv.Compact(c.Old)
		}
		if c.Kind != diff.Removed {
			shown.Got = jsonv.Compact(c.New)
		}
		changes = append(changes, shown)
	}
	return changes
}

func newPlace(at source.Location) *place {
	if at.File == "" {
		return nil
	}
	text := []rune(strings.TrimRight(at.Text, "\r\n"))
	start := min(max(at.Column-1+at.Shift, 0), len(text))
	end := min(start+max(at.Width, 1), len(text))
	return &place{at.File, at.Line, string(text[:start]), string(text[start:end]), string(text[end:])}
}

func resultMessage(headers []runner.Header, body *runner.Body) *message {
	header := http.Header{}
	for _, h := range headers {
		header.Add(h.Name, h.Value)
	}
	if body == nil {
		return newMessage(header, "")
	}
	m := newMessage(header, body.Text)
	m.Cut = m.Cut || body.Cut
	return m
}

// newMessage indents a JSON body here, as a browser would round its numbers and reorder its keys.
func newMessage(header http.Header, body string) *message {
	m := &message{Body: body}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			m.Headers = append(m.Headers, [2]string{strings.ToLower(name), value})
		}
	}
	if value, err := jsonv.Parse(body); err == nil {
		m.Body, m.JSON = jsonv.Indent(value), true
	}
	if len(m.Body) > maxBody {
		m.Body, m.Cut = strings.ToValidUTF8(m.Body[:maxBody], ""), true
	}
	return m
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
