package report

import (
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

// Text writes results for people. Each method makes one write to W.
type Text struct {
	W       io.Writer
	Color   bool // use terminal colours
	Verbose bool // show each request and response
	Curl    bool // show a curl command for each step that did not pass
}

const stepIndent = "    "

// Flow writes a heading, a line for each step, and what went wrong or was not checked.
func (t Text) Flow(f *runner.FlowResult) error {
	p := page{buf: make([]byte, 0, 64*(len(f.Steps)+2)), color: t.Color}
	p.put(bold, title(f))
	p.line(plain, " (", f.File, ")")
	for _, step := range f.Steps {
		p.headline(step)
		if t.Verbose {
			p.request(step.Request)
			for _, url := range step.Redirects {
				p.line(dim, stepIndent, "* redirected to ", url)
			}
			p.response(step.Response)
		}
		p.explanation(stepIndent, step)
		for _, c := range notChecked(step) {
			p.line(yellow, stepIndent, located(c.At, "not checked: "+c.Message))
		}
		if t.Curl && step.Status != runner.Passed && step.Request != nil && step.Request.Curl != "" {
			p.line(plain, stepIndent, step.Request.Curl)
		}
	}
	p.line(plain)
	return p.writeTo(t.W)
}

// Summary writes the flows that were not run, and the totals. The result's
// warnings are left to the caller.
func (t Text) Summary(result *runner.Result) error {
	p := page{color: t.Color}
	for _, file := range result.NotRun {
		p.line(yellow, file, ": ", neverRecorded)
	}
	p.coverage(coverageOf(result), t.Verbose)
	s := result.Summary()
	p.label(result.Status())
	p.put(plain, " ", count(s.Flows, "flow"), ", ", count(s.Steps, "step"), ": ", strconv.Itoa(s.Passed), " passed")
	for _, total := range []struct {
		n     int
		text  string
		style style
	}{
		{s.Failed, strconv.Itoa(s.Failed) + " failed", red},
		{s.Errored, count(s.Errored, "error"), red},
		{s.Skipped, strconv.Itoa(s.Skipped) + " skipped", yellow},
		{s.NotChecked, count(s.NotChecked, "check") + " not checked", yellow},
		{len(result.NotRun), count(len(result.NotRun), "flow") + " not run", yellow},
	} {
		if total.n > 0 {
			p.put(plain, ", ")
			p.put(total.style, total.text)
		}
	}
	p.line(dim, " (", elapsed(result.Duration), ")")
	if reason := unfinished(result); reason != "" {
		p.line(red, reason)
	}
	if reason := shortfall(coverageOf(result)); reason != "" {
		p.line(red, reason)
	}
	return p.writeTo(t.W)
}

// Problems writes the faults of files, each at its source line.
func (t Text) Problems(problems flow.Problems) error {
	p := page{color: t.Color}
	for i, problem := range problems {
		if i > 0 {
			p.line(plain)
		}
		p.fault("", fault{at: problem.Location, message: problem.Message})
		p.hint("", problem.Hint)
	}
	return p.writeTo(t.W)
}

func (p *page) label(status runner.Status) {
	switch status {
	case runner.Passed:
		p.put(green, "PASS")
	case runner.Failed:
		p.put(red, "FAIL")
	case runner.Skipped:
		p.put(yellow, "SKIP")
	default:
		p.put(red, "ERROR")
	}
}

func (p *page) headline(step *runner.StepResult) {
	p.put(plain, "  ")
	p.label(step.Status)
	p.put(plain, " ", step.Name)
	switch {
	case step.Status == runner.Skipped && step.SkipReason == "":
		p.line(plain)
	case step.Status == runner.Skipped:
		p.line(dim, " (", step.SkipReason, ")")
	case step.Attempts > 1:
		p.line(dim, " (", elapsed(step.Duration), ", ", count(step.Attempts, "attempt"), ")")
	default:
		p.line(dim, " (", elapsed(step.Duration), ")")
	}
}

func (p *page) request(r *runner.Request) {
	if r == nil {
		return
	}
	const prefix = stepIndent + "> "
	p.line(plain, prefix, r.Method, " ", r.URL)
	p.message(prefix, r.Headers, r.Body)
}

func (p *page) response(r *runner.Response) {
	if r == nil {
		return
	}
	const prefix = stepIndent + "< "
	p.line(plain, prefix, strconv.Itoa(r.Status))
	p.message(prefix, r.Headers, r.Body)
	p.stream(prefix, r)
}

func (p *page) stream(prefix string, r *runner.Response) {
	for _, e := range r.Events {
		p.put(plain, prefix, "event")
		if e.Event != "" {
			p.put(plain, " ", e.Event)
		}
		if e.ID != "" {
			p.put(plain, " (id ", e.ID, ")")
		}
		p.line(plain, ": ", e.Data)
	}
	for _, m := range r.Messages {
		p.line(plain, prefix, "message: ", m)
	}
}

func (p *page) message(prefix string, headers []runner.Header, body *runner.Body) {
	for _, h := range headers {
		p.line(dim, prefix, h.Name, ": ", h.Value)
	}
	if body == nil || body.Text == "" {
		return
	}
	p.line(plain, strings.TrimRight(prefix, " "))
	for _, line := range splitLines(body.Text) {
		p.line(plain, prefix, display([]rune(line)))
	}
	if body.Cut {
		p.line(dim, prefix, truncated)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func elapsed(d time.Duration) string {
	if ms := milliseconds(d); ms < 1000 {
		return strconv.FormatInt(ms, 10) + "ms"
	}
	return strconv.FormatFloat(d.Seconds(), 'f', 2, 64) + "s"
}

func milliseconds(d time.Duration) int64 {
	return d.Round(time.Millisecond).Milliseconds()
}
