package history

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/runner"
)

// A line is JSON being written. Every step pays for one, hence no reflection.
type line []byte

func (w *Writer) appendLine(dst []byte, f *runner.FlowResult, step *runner.StepResult) []byte {
	l := line(append(dst, w.prefix...))
	l = l.text("flow", f.Name).text("step", step.Name)
	// RFC 3339 is formatted several times faster than a layout with milliseconds.
	start := w.startOf(step)
	l = start.AppendFormat(l.key("startedAt").raw(`"`), time.RFC3339)
	ms := start.Nanosecond() / 1e6
	l = append(l[:len(l)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"')
	l = strconv.AppendFloat(l.key("durationMs"), float64(step.Duration.Microseconds())/1000, 'f', -1, 64)
	l = l.text("status", string(step.Status)).count("iteration", f.Row)

	if r := step.Request; r != nil {
		l = l.key("request").raw("{").text("method", r.Method).text("url", r.URL)
		l = l.headers(r.Headers).body(r.Body).raw("}")
	}
	if step.Response != nil {
		l = l.response(step.Response)
	}
	l = l.checks("assertions", step.Checks, runner.Held, runner.Broken)
	if step.NotChecked() > 0 {
		l = l.checks("notChecked", step.Checks, runner.NotChecked)
	}
	l = l.count("attempts", step.Attempts)
	if e := step.Error; e != nil {
		l = l.text("error", strings.Join(append([]string{e.Message}, e.Details...), "\n")).optional("errorCode", e.Code)
	}
	l = l.optional("env", f.Env).optional("file", f.File)
	l = l.key("actor").raw("{").text("kind", w.actor.Kind).optional("name", w.actor.Name).raw("}")
	if len(step.Redirects) > 0 {
		l = l.list("redirects", step.Redirects)
	}
	if step.Replayed {
		l = l.key("replayed").raw("true")
	}
	return l.raw("}\n")
}

func (l line) response(r *runner.Response) line {
	l = l.key("response").raw("{").count("status", r.Status).headers(r.Headers)
	if r.Messages != nil {
		l = l.list("body", r.Messages)
	} else {
		l = l.body(r.Body)
	}
	l = l.raw("}")
	if r.Events == nil {
		return l
	}
	l = l.key("events").raw("[")
	for _, e := range r.Events {
		l = l.next().raw("{").optional("event", e.Event).optional("id", e.ID).text("data", e.Data).raw("}")
	}
	return l.raw("]")
}

func (l line) headers(headers []runner.Header) line {
	l = l.key("headers").raw("{")
	for _, h := range headers {
		l = l.next().quoted(h.Name).raw(":").quoted(h.Value)
	}
	return l.raw("}")
}

func (l line) body(body *runner.Body) line {
	switch {
	case body == nil:
		return l
	case body.Cut:
		return l.text("body", body.Text).key("truncated").raw("true")
	case body.JSON:
		return l.key("body").compact(body.Text)
	}
	return l.text("body", body.Text)
}

func (l line) checks(key string, checks []runner.Check, verdicts ...runner.Verdict) line {
	l = l.key(key).raw("[")
	for i := range checks {
		c := &checks[i]
		if !slices.Contains(verdicts, c.Verdict) {
			continue
		}
		l = l.next().raw("{")
		if c.Verdict != runner.NotChecked {
			l = strconv.AppendBool(l.key("ok"), c.Verdict == runner.Held)
		}
		l = l.text("kind", c.Kind)
		if c.Want != "" {
			l = l.key("expected").value(c.Want)
		}
		if c.Got != "" {
			l = l.key("actual").value(c.Got)
		}
		l = l.text("message", c.Message).raw("}")
	}
	return l.raw("]")
}

func (l line) raw(s string) line { return append(l, s...) }

func (l line) quoted(s string) line { return jsonv.AppendString(l, s) }

// next starts a member or an item.
func (l line) next() line {
	if last := l[len(l)-1]; last == '{' || last == '[' {
		return l
	}
	return append(l, ',')
}

func (l line) key(key string) line { return l.next().raw(`"`).raw(key).raw(`":`) }

func (l line) text(key, value string) line { return l.key(key).quoted(value) }

func (l line) optional(key, value string) line {
	if value == "" {
		return l
	}
	return l.text(key, value)
}

func (l line) count(key string, n int) line {
	if n == 0 {
		return l
	}
	return strconv.AppendInt(l.key(key), int64(n), 10)
}

func (l line) list(key string, items []string) line {
	l = l.key(key).raw("[")
	for _, item := range items {
		l = l.next().quoted(item)
	}
	return l.raw("]")
}

// value adds JSON text as itself, and other text, such as a value that was cut, as a string.
func (l line) value(text string) line {
	if jsonv.Valid(text) {
		return l.compact(text)
	}
	return l.quoted(text)
}

// compact adds valid JSON text, without its spacing if it has several lines.
func (l line) compact(text string) line {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "\n") && !strings.Contains(text, "\r") {
		return l.raw(text)
	}
	inString := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			inString = !inString
		case c == '\\' && i+1 < len(text):
			l = append(l, c)
			i++
			c = text[i]
		case c < ' ', c == ' ' && !inString:
			continue
		}
		l = append(l, c)
	}
	return l
}
