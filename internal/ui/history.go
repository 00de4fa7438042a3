package ui

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/app/survey"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/runner"
)

const (
	maxPastSteps = 20000
	maxPastRuns  = 200
)

type pastRun struct {
	ID         string                `json:"id"`
	StartedAt  time.Time             `json:"startedAt"`
	DurationMs float64               `json:"durationMs"`
	Flows      []string              `json:"flows"`
	Counts     map[runner.Status]int `json:"counts"`
	NotChecked int                   `json:"notChecked"`
	Env        string                `json:"env"`
	Replayed   bool                  `json:"replayed"`
	Partial    bool                  `json:"partial"` // its first steps may not be counted

	end time.Time
}

// pastRuns sums up the latest runs, newest first. Given a flow, it counts only that flow's steps.
func (s *server) pastRuns(r *http.Request) (any, error) {
	entries, err := survey.PastSteps(s.system, history.Filter{Flow: r.FormValue("flow"), Last: maxPastSteps})
	runs, byID := []*pastRun{}, map[string]*pastRun{}
	for i, e := range entries {
		step, id := pastTimes(e), e.Text("runId")
		run := byID[id]
		if run == nil {
			run = &pastRun{ID: id, StartedAt: step.StartedAt, Counts: map[runner.Status]int{}, Env: e.Text("env")}
			runs, byID[id] = append(runs, run), run
		}
		if step.StartedAt.Before(run.StartedAt) {
			run.StartedAt = step.StartedAt
		}
		if end := step.StartedAt.Add(step.Duration); end.After(run.end) {
			run.end = end
		}
		run.DurationMs = milliseconds(run.end.Sub(run.StartedAt))
		run.Flows = append(run.Flows, e.Text("flow"))
		run.Counts[step.Status]++
		run.NotChecked += len(pastChecks(e.Text("notChecked")))
		run.Replayed = run.Replayed || e.Text("replayed") == "true"
		run.Partial = i == maxPastSteps-1
	}
	for _, run := range runs {
		slices.Sort(run.Flows)
		run.Flows = slices.Compact(run.Flows)
	}
	return runs[:min(len(runs), maxPastRuns)], err
}

// pastRun reads one run back into the result tree.
func (s *server) pastRun(r *http.Request) (any, error) {
	entries, masker, err := survey.PastRun(s.system, r.FormValue("id"))
	for _, e := range entries {
		pastStep(e, masker) // to learn: a secret may be in clear before the step that shows it to be one
	}
	var flows []*runner.FlowResult
	byKey := map[[3]string]*runner.FlowResult{}
	for _, e := range entries {
		key := [3]string{e.Text("flow"), e.Text("file"), e.Text("iteration")}
		if byKey[key] == nil {
			row, _ := strconv.Atoi(key[2]) // 0 without a data file
			byKey[key] = &runner.FlowResult{Name: key[0], File: key[1], Env: e.Text("env"), Row: row}
			flows = append(flows, byKey[key])
		}
		byKey[key].Steps = append(byKey[key].Steps, pastStep(e, masker))
	}
	views := make([]flowView, len(flows))
	for i, f := range flows {
		views[i] = newFlowView(f)
	}
	return views, err
}

// pastTimes returns a step with its status and times. A field that cannot be read stays zero.
func pastTimes(e history.Entry) *runner.StepResult {
	started, _ := time.Parse(time.RFC3339, e.Text("startedAt"))
	duration, _ := time.ParseDuration(e.Text("durationMs") + "ms")
	return &runner.StepResult{Status: runner.Status(e.Text("status")), StartedAt: started, Duration: duration}
}

func pastStep(e history.Entry, masker *masking.Masker) *runner.StepResult {
	step := pastTimes(e)
	step.Name = e.Text("step")
	step.Attempts, _ = strconv.Atoi(e.Text("attempts"))
	if m := readPastMessage(e.Text("request"), "", masker); m != nil {
		step.Request = &runner.Request{Method: m.Method, URL: m.URL, Headers: m.headers, Body: m.body}
	}
	if m := readPastMessage(e.Text("response"), e.Text("events"), masker); m != nil {
		step.Response = &runner.Response{Status: m.Status, Headers: m.headers, Body: m.body}
	}
	for _, c := range slices.Concat(pastChecks(e.Text("assertions")), pastChecks(e.Text("notChecked"))) {
		verdict := runner.NotChecked
		if c.OK != nil && *c.OK {
			verdict = runner.Held
		} else if c.OK != nil {
			verdict = runner.Broken
		}
		masker.Adopt(string(c.Expected) + string(c.Actual))
		want, got := masker.Text(string(c.Expected)), masker.Text(string(c.Actual))
		step.Checks = append(step.Checks, runner.Check{Kind: c.Kind, Verdict: verdict, Message: masker.Hunt(c.Message), Want: want, Got: got})
	}
	if text := masker.Hunt(e.Text("error")); step.Status == runner.Skipped {
		step.SkipReason = text
	} else if text != "" {
		lines := strings.Split(text, "\n")
		step.Error = &runner.StepError{Message: lines[0], Details: lines[1:]}
	}
	return step
}

type pastCheck struct {
	OK               *bool
	Kind, Message    string
	Expected, Actual json.RawMessage
}

func pastChecks(text string) (checks []pastCheck) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &checks) // the step's status stands without them
	}
	return checks
}

type pastMessage struct {
	Method, URL string
	Status      int
	Headers     map[string]string
	Body        json.RawMessage
	Truncated   bool

	headers []runner.Header
	body    *runner.Body
}

// readPastMessage masks a request or a response anew. Events stand in for a body that is absent.
func readPastMessage(text, events string, masker *masking.Masker) (m *pastMessage) {
	if json.Unmarshal([]byte(text), &m) != nil || m == nil {
		return nil
	}
	masked := &masking.Message{URL: m.URL, Header: http.Header{}, Body: events}
	for name, value := range m.Headers {
		masked.Header.Set(name, value)
	}
	if value, err := jsonv.Parse(string(m.Body)); err == nil {
		masked.Body = jsonv.Text(value)
	}
	masker.Adopt(text)
	masker.Mask(masked)
	for name := range masked.Header {
		m.headers = append(m.headers, runner.Header{Name: name, Value: masked.Header.Get(name)})
	}
	m.URL, m.body = masked.URL, &runner.Body{Text: masked.Body, Cut: m.Truncated}
	return m
}
