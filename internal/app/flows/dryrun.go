package flows

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

type plannedFlow struct {
	Name      string        `json:"name"`
	File      string        `json:"file"`
	Iteration int           `json:"iteration,omitzero"`
	Steps     []plannedStep `json:"steps"`
}

type plannedStep struct {
	Name    string          `json:"name"`
	Verdict string          `json:"verdict"` // allowed, refused, undetermined, error or skipped
	Reason  string          `json:"reason,omitempty"`
	Request *plannedRequest `json:"request,omitzero"`
}

type plannedRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body,omitempty"`

	order []runner.Header
	curl  string
}

// dryRun shows the requests that the jobs would send, and what the guard says to each.
func (s *session) dryRun(ctx context.Context) (*runner.Result, error) {
	r := s.newRunner(s.Guarded(app.NotSending{}))
	hidden.In(r).DryRun = true
	result, err := r.Run(ctx, s.jobs...)
	if err != nil {
		return nil, err
	}
	for _, warning := range result.Warnings {
		s.Warn(warning)
	}
	var flows []plannedFlow
	for _, f := range result.Flows {
		planned := plannedFlow{Name: f.Name, File: f.File, Iteration: f.Row}
		for _, step := range forStdout(f).Steps {
			planned.Steps = append(planned.Steps, plan(step))
		}
		flows = append(flows, planned)
	}
	if s.WantsJSON(s.JSON, s.Text) {
		return result, s.PrintJSON(struct {
			Version int           `json:"version"`
			Flows   []plannedFlow `json:"flows"`
		}{1, flows})
	}
	var text bytes.Buffer
	for _, f := range flows {
		s.writePlan(&text, f)
	}
	text.WriteString("Dry run: nothing was sent. Conditions were not evaluated.\n")
	_, err = s.Stdout.Write(text.Bytes())
	return result, err
}

func plan(step *runner.StepResult) plannedStep {
	planned := plannedStep{Name: step.Name, Verdict: "skipped", Reason: step.SkipReason}
	if verdict, ok := strings.CutPrefix(step.SkipReason, "dry run: "); ok {
		planned.Verdict, planned.Reason, _ = strings.Cut(verdict, ": ")
	} else if e := step.Error; e != nil {
		if planned.Verdict, planned.Reason = "error", e.Message; strings.HasPrefix(e.Code, "guard.") {
			planned.Verdict = "refused"
		}
	}
	if r := step.Request; r != nil {
		planned.Request = &plannedRequest{Method: r.Method, URL: withPlaceholders(r.URL), Headers: map[string]string{}, order: r.Headers, curl: r.Curl}
		for _, h := range r.Headers {
			planned.Request.Headers[h.Name] = h.Value
		}
		if r.Body != nil {
			planned.Request.Body = withPlaceholders(r.Body.Text)
		}
	}
	return planned
}

var encodedPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%7B%7B[^&#]+?%7D%7D`) })

// withPlaceholders undoes the encoding of what stands for a capture in a URL or a form.
func withPlaceholders(text string) string {
	return encodedPlaceholder().ReplaceAllStringFunc(text, func(encoded string) string {
		decoded, _ := url.QueryUnescape(encoded)
		return cmp.Or(decoded, encoded)
	})
}

func (s *session) writePlan(text *bytes.Buffer, f plannedFlow) {
	line := func(format string, args ...any) {
		text.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	if f.Iteration > 0 {
		f.Name += fmt.Sprintf(" (iteration %d)", f.Iteration)
	}
	line("%s (%s)", f.Name, f.File)
	for _, step := range f.Steps {
		line("  %s %s", strings.ToUpper(step.Verdict), step.Name)
		if step.Reason != "" {
			line("    %s", step.Reason)
		}
		if r := step.Request; r != nil {
			line("    > %s %s", r.Method, r.URL)
			for _, h := range r.order {
				line("    > %s: %s", h.Name, h.Value)
			}
			for body := range strings.Lines(r.Body) {
				line("    > %s", strings.TrimRight(body, "\r\n"))
			}
			if s.Curl && r.curl != "" {
				line("    %s", r.curl)
			}
		}
	}
	line("")
}
