package runner

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/template"
)

const maxBodyShown = 64 << 10

// report adds an attempt to the results. This is the door at which they are masked.
func (x *execution) report(a *attempt, attempts int) {
	x.add(func(reveal bool) *StepResult {
		s := &StepResult{Name: a.owner, Status: a.status(), StartedAt: a.started, Duration: a.elapsed, Attempts: attempts}
		switch s.Status {
		case Skipped:
			s.SkipReason = "dry run: " + a.fault().message
		case Errored:
			s.Error = x.stepError(a.err, reveal)
		}
		if a.request != nil {
			s.Request = a.reportRequest(reveal, s.Status != Passed)
		}
		for _, url := range a.redirects {
			if reveal {
				s.Redirects = append(s.Redirects, jsonv.Text(url.real))
			} else {
				s.Redirects = append(s.Redirects, x.masker.Text(jsonv.Text(url.shown)))
			}
		}
		if a.reply == nil {
			return s
		}
		outcome := a.reply.shown
		if reveal {
			outcome = a.reply.real
		}
		s.Replayed, s.Response = outcome.Replayed, reportResponse(outcome)
		s.Checks = make([]Check, 0, len(a.checks))
		for i := range a.checks {
			if a.checks[i].evaluated && a.err == nil {
				s.Checks = a.reportCheck(s.Checks, &a.checks[i], reveal)
			}
		}
		a.reportSpec(s, reveal)
		if a.snapshot != nil && a.err == nil {
			s.Checks = append(s.Checks, *a.snapshot)
		}
		if s.Status == Passed && !reveal {
			hidden.In(s).Records = a.records
		}
		return s
	})
}

func (a *attempt) reportRequest(reveal, withCurl bool) *Request {
	var sent exchange.Request
	switch out := a.request; {
	case reveal:
		sent = out.real.describe()
	case out.call != nil && out.call.Sealed().Request.Method != "":
		sent = out.call.Sealed().Request
	default:
		exchange.Learn(a.masker, out.real.describe())
		sent = exchange.Seal(a.masker, out.shown.describe(), nil, nil).Request
	}

	r := &Request{Method: sent.Method, URL: sent.URL}
	var own []model.Field
	if ws := a.step.WebSocket; ws != nil {
		own = ws.Headers
	} else if a.step.Request != nil {
		own = a.step.Request.Headers
	}
	for _, field := range own {
		r.Headers = append(r.Headers, Header{field.Name, strings.Join(sent.Header.Values(field.Name), ", ")})
	}
	if sent.Body != "" {
		isJSON := a.step.WebSocket != nil || content.IsJSON(sent.Header.Get("Content-Type"))
		r.Body = reportBody(sent.Body, func() bool { return isJSON && jsonv.Valid(sent.Body) })
	} else if sent.Parts != nil {
		r.Body = reportParts(sent.Parts)
	}
	if withCurl && a.step.Request != nil {
		r.Curl = a.curl(sent, reveal)
	}
	return r
}

func reportBody(text string, isJSON func() bool) *Body {
	if len(text) > maxBodyShown {
		return &Body{Text: strings.Clone(printable.Prefix(text, maxBodyShown)), Cut: true}
	}
	return &Body{Text: text, JSON: isJSON()}
}

func reportParts(parts []exchange.Part) *Body {
	if len(parts) == 1 && parts[0].Name == "" {
		return &Body{Text: "[" + parts[0].Describe() + "]"}
	}
	fields := make([]jsonv.Member, len(parts))
	for i, p := range parts {
		if fields[i] = (jsonv.Member{Key: p.Name, Value: p.Value}); p.IsFile() {
			fields[i].Value = "[" + p.Describe() + "]"
		}
	}
	return reportBody(jsonv.Compact(jsonv.NewObject(fields)), func() bool { return true })
}

func reportResponse(o *assert.Outcome) *Response {
	r := &Response{Status: o.Status, Headers: reportHeaders(o.Header)}
	cut := func(text string) string { return printable.Cut(text, maxBodyShown) }
	switch {
	case o.Events != nil:
		r.Events = make([]Event, len(o.Events))
		for i, e := range o.Events {
			r.Events[i] = Event{e.Event, e.ID, cut(e.Data)}
		}
	case o.Messages != nil:
		r.Messages = make([]string, len(o.Messages))
		for i, text := range o.Messages {
			r.Messages[i] = cut(text)
		}
	case o.Omitted:
		r.Body = &Body{Text: "[a binary body that holds a secret]"}
	case o.Binary != nil && !o.DeclaresText():
		r.Body = &Body{Text: fmt.Sprintf("[%d bytes of binary data]", len(o.Binary))}
	default:
		r.Body = reportBody(o.BodyText(), o.IsJSON)
	}
	return r
}

func reportHeaders(header http.Header) []Header {
	headers := make([]Header, 0, len(header))
	for name, values := range header {
		headers = append(headers, Header{strings.ToLower(name), strings.Join(values, ", ")})
	}
	slices.SortFunc(headers, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	return headers
}

var verdicts = [...]Verdict{assert.Held: Held, assert.Unknown: NotChecked, assert.Broken: Broken}

func (a *attempt) reportCheck(checks []Check, c *check, reveal bool) []Check {
	bound, result, hide, clean := c.real, c.result, jsonv.Compact, func(text string) string { return text }
	if !reveal {
		// The verdict is the real one, and every value is from the masked side.
		bound, hide, clean = c.shown, a.hide, a.masker.Hunt
		result.Got, result.Operands = c.display.Got, a.maskedOperands(c)
		if result.Found && !c.display.Found {
			result.Got = "(masked)"
		}
	}
	for _, d := range assert.Describe(bound, result, hide) {
		reported := Check{Kind: bound.Kind(), Verdict: verdicts[result.Verdict], Message: clean(d.Message), Want: d.Want, Got: d.Got}
		for _, detail := range d.Details {
			reported.Details = append(reported.Details, clean(detail))
		}
		if m := a.step.MCP; m != nil && c.real == m.NoToolError {
			reported.Details = append(reported.Details, summary(a.reply.shown))
		}
		if reported.At = bound.At; result.Verdict == assert.Held {
			reported.At.Text = ""
		}
		checks = append(checks, reported)
	}
	return checks
}

// maskedOperands returns the masked operands of an expression that is false.
// What is computed from a secret is left out, since it may be a piece of one.
func (a *attempt) maskedOperands(c *check) []template.Operand {
	if c.result.Operands == nil {
		return nil
	}
	operands := c.shown.Expr.Operands((&evaluation{scope: a.scope, expr: c.shown.Expr}).side(true))
	if slices.ContainsFunc(operands, func(op template.Operand) bool { return a.veil.Hides(op.Value) }) {
		return slices.DeleteFunc(operands, func(op template.Operand) bool { return op.Computed })
	}
	return operands
}

// hide returns a value as JSON without its secrets. A short one that the flow
// file spells out, as in equals: "1234", is recognised by being the whole value.
func (x *execution) hide(v any) string {
	if text, isText := v.(string); isText {
		v = x.masker.HuntValue(text)
	}
	return x.masker.Hunt(jsonv.Compact(v))
}
