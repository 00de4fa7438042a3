package assert

import (
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/veil"
)

// A Verdict is how a check ended. A greater one is worse.
type Verdict int

// The verdicts.
const (
	Held    Verdict = iota
	Unknown         // replay cannot see what decides it
	Broken
)

func verdictOf(held bool) Verdict {
	if held {
		return Held
	}
	return Broken
}

// A Result is what one check found.
type Result struct {
	Verdict Verdict
	Got     any
	Found   bool
	Hinges  bool // it held, but might not with the secrets in place of their masks

	Reason     string      // why it is Unknown, or why it could not be evaluated
	Violations []Violation // of a schema
	Operands   []template.Operand
}

// The reasons for which a check is [Unknown].
const (
	ReasonMask     = "a mask hides the value"
	reasonOmitted  = "the body was not stored"
	reasonDuration = "a replay measures no time"
)

// Evaluate runs a bound check. The scope serves expressions, and v tells which
// values are masks. An error means that the step cannot go on.
func Evaluate(c *model.Check, o *Outcome, scope template.Scope, v *veil.Veil) (Result, error) {
	m := matcher{c, v}
	r, err := m.evaluate(o, scope)
	r.Hinges = r.Verdict == Held && (r.Hinges || m.hinges(o))
	return r, err
}

func (m matcher) evaluate(o *Outcome, scope template.Scope) (Result, error) {
	c, v := m.Check, m.veil
	switch c.Subject {
	case model.Status:
		return Result{Verdict: m.status(o.Status, c.Want), Got: jsonv.Int(o.Status), Found: true}.explained(), nil
	case model.Duration:
		if o.Replayed {
			return Result{Verdict: Unknown, Reason: reasonDuration}, nil
		}
		return m.compare("lte", o.milliseconds()), nil
	case model.EventCount, model.MessageCount:
		count := len(o.itemsOf(c.Subject))
		return m.compare(map[string]string{"equals": "eq", "min": "gte", "max": "lte"}[c.Matcher], jsonv.Int(count)), nil
	case model.Event, model.Message:
		return m.items(o.itemsOf(c.Subject)), nil
	case model.Expression:
		return expression(c.Expr, o, scope, v)
	case model.Header:
		return m.selected(o.Select(c.Select)), nil
	}

	switch {
	case o.Omitted:
		return Result{Verdict: Unknown, Reason: reasonOmitted}, nil
	case c.Subject == model.BodyText:
		return m.match(o.body.text, true), nil
	case c.Subject == model.BodySchema:
		return m.schema(o), nil
	case c.Subject == model.Shape:
		return m.shape(o), nil
	case o.IsStream():
		return m.match(nil, false), nil
	}
	r := m.selected(o.Select(c.Select))
	if o.FiltersOnMask(c.Select, v) {
		r.Verdict, r.Reason = Unknown, ReasonMask
	}
	return r, nil
}

func (r Result) explained() Result {
	if r.Verdict == Unknown && r.Reason == "" {
		r.Reason = ReasonMask
	}
	return r
}

func (o *Outcome) itemsOf(subject model.Subject) []*document {
	if ofEvents := subject == model.Event || subject == model.EventCount; ofEvents != (o.Events != nil) {
		return nil
	}
	return o.items
}

func (m matcher) selected(value any, found bool, err error) Result {
	if err != nil {
		return Result{Verdict: Broken, Reason: err.Error()}
	}
	return m.match(value, found)
}

func (m matcher) status(status int, want any) Verdict {
	if list, ok := want.([]any); ok {
		return best(list, func(item any) Verdict { return m.status(status, item) })
	}
	if m.veil.Hides(want) {
		return Unknown
	}
	code, text := strconv.Itoa(status), strings.ToLower(jsonv.Text(want))
	return verdictOf(text == code || text == code[:1]+"xx" || jsonv.Equal(want, jsonv.Number(code)))
}

// best returns the best verdict of any item, and Broken if there are none.
func best[T any](items []T, judge func(T) Verdict) Verdict {
	verdict := Broken
	for _, item := range items {
		if verdict = min(verdict, judge(item)); verdict == Held {
			break
		}
	}
	return verdict
}

// items checks one event or message, or without an index looks for any that holds.
func (m matcher) items(items []*document) Result {
	if m.Index != nil {
		if *m.Index < 0 || *m.Index >= len(items) {
			return m.match(nil, false)
		}
		return m.selected(items[*m.Index].pickItem(m.Select))
	}
	seen := Result{Verdict: Broken, Got: []any{}, Found: true}
	for _, item := range items {
		r := m.selected(item.pickItem(m.Select))
		if r.Verdict == Held {
			return r
		}
		if seen.Verdict = min(seen.Verdict, r.Verdict); r.Found {
			seen.Got = append(seen.Got.([]any), r.Got)
		}
	}
	return seen.explained()
}

// At returns the value that a JSON pointer's tokens lead to.
func At(value any, pointer []string) (any, bool) {
	for _, token := range pointer {
		found := false
		switch parent := value.(type) {
		case *jsonv.Object:
			value, found = parent.Get(token)
		case []any:
			if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}
