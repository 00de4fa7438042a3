package assert

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/printable"
)

// A Description is a result in words. Want and Got are JSON, or empty.
type Description struct {
	Message, Want, Got string
	Details            []string
}

const (
	inMessage  = 120  // bytes of a value in a message
	inReport   = 2000 // and in Want and Got
	maxDetails = 20
)

// Describe words the result of a bound check: one description, or one for each
// violation of a schema. Every value passes through hide before it is cut.
func Describe(c *model.Check, r Result, hide func(any) string) []Description {
	switch {
	case len(r.Violations) > 0:
		return describeViolations(r, hide)
	case c.Subject == model.Expression:
		return []Description{describeExpression(c, r, hide)}
	case c.Subject == model.Shape:
		return []Description{describeShape(r, hide)}
	case c.Subject == model.BodySchema && r.Reason == "":
		return []Description{{Message: "the body fits the schema"}}
	case c.Subject == model.BodySchema:
		return []Description{{Message: "bodySchema: " + r.Reason}}
	}

	want, got := hide(c.Want), ""
	state := " is missing"
	if r.Found {
		got = hide(r.Got)
		state = " is " + printable.Cut(got, inMessage)
	}
	d := Description{Want: reported(want), Got: reported(got)}
	subject := subjectOf(c)
	switch {
	case r.Reason != "":
		d.Message = subject + ": want " + wish(c, want) + ", but " + r.Reason
	case r.Verdict == Held:
		d.Message = subject + state
	case c.Index == nil && (c.Subject == model.Event || c.Subject == model.Message):
		d.Message = "no " + subject + " fits: want " + wish(c, want) + ", got " + printable.Cut(got, inMessage)
	default:
		if n, ok := Length(r.Got); ok && c.Matcher == "length" {
			state = fmt.Sprintf(" has length %d", n)
		}
		d.Message = subject + state + ", want " + wish(c, want)
		if c.Matcher == "equals" && r.Found {
			d.Details = differences(c.Want, r.Got, hide)
		}
	}
	return []Description{d}
}

// reported keeps a long value JSON, by making its start a string.
func reported(value string) string {
	if len(value) <= inReport {
		return value
	}
	return jsonv.Compact(printable.Cut(value, inReport))
}

func subjectOf(c *model.Check) string {
	subject := string(c.Subject)
	switch c.Subject {
	case model.BodyValue:
		return Label(c.Select)
	case model.Header:
		return "header " + c.Select.Text.Source()
	case model.Duration:
		return "duration (ms)"
	case model.Event, model.Message:
		if c.Index != nil {
			subject = fmt.Sprintf("%s %d", subject, *c.Index)
		}
		if c.Select != nil {
			subject += " " + Label(c.Select)
		}
	}
	return subject
}

// Label names what a selector picks.
// Cassettes hold fingerprints of it, so its wording is fixed.
func Label(s *model.Selector) string {
	switch {
	case s.Kind == model.ByStatus:
		return "status"
	case s.Kind == model.ByExpr:
		return s.Expr.Source()
	case s.Kind == model.ByPath:
		return s.Text.Source()
	case s.Attr != "":
		return fmt.Sprintf("%s %s @%s", s.Kind, s.Text.Source(), s.Attr)
	}
	return string(s.Kind) + " " + s.Text.Source()
}

func wish(c *model.Check, want string) string {
	want = printable.Cut(want, inMessage)
	if c.Subject == model.Duration {
		return "at most " + want
	}
	switch c.Matcher {
	case "exists":
		if want == "false" {
			return "it missing"
		}
		return "it to exist"
	case "contains":
		return "it to contain " + want
	case "regex":
		return "it to match " + want
	case "gt":
		return "more than " + want
	case "gte", "min":
		return "at least " + want
	case "lt":
		return "less than " + want
	case "lte", "max":
		return "at most " + want
	case "length":
		return "length " + want
	case "type":
		return "type " + strings.Trim(want, `"`)
	case "oneOf":
		return "one of " + want
	}
	return want
}

// differences lists where two structures, or two texts of several lines, differ.
func differences(want, got any, hide func(any) string) []string {
	place := func(c diff.Change) string { return strings.TrimPrefix(c.Path, "$") }
	wantText, _ := want.(string)
	gotText, _ := got.(string)
	switch kind := jsonv.TypeName(want); {
	case kind == "string" && jsonv.TypeName(got) != kind && wantText == jsonv.Text(got):
		return []string{`only the type differs: drop the quotes, or write a variable as "{{= name }}" to keep its type`}
	case kind != jsonv.TypeName(got):
		return nil
	case strings.Contains(wantText+gotText, "\n"):
		want, got = hiddenLines(wantText, hide), hiddenLines(gotText, hide)
		place = func(c diff.Change) string {
			var index int
			fmt.Sscanf(c.Path, "$[%d]", &index) //nolint:errcheck // the path of a line is always an index
			return fmt.Sprintf("line %d", index+1)
		}
	case kind != "array" && kind != "object":
		return nil
	}
	changes := diff.Values(want, got, diff.Options{})
	var details []string
	for _, c := range changes[:min(len(changes), maxDetails)] {
		show := func(value any) string { return printable.Cut(hide(value), inMessage) }
		switch c.Kind {
		case diff.Added:
			details = append(details, "+ "+place(c)+": unexpected "+show(c.New))
		case diff.Removed:
			details = append(details, "- "+place(c)+": missing, want "+show(c.Old))
		default:
			details = append(details, "~ "+place(c)+": got "+show(c.New)+", want "+show(c.Old))
		}
	}
	if extra := len(changes) - maxDetails; extra > 0 {
		details = append(details, fmt.Sprintf("and %d more differences", extra))
	}
	return details
}

// hiddenLines splits text only after hiding it, since a secret may span lines.
func hiddenLines(text string, hide func(any) string) []any {
	hidden, _ := jsonv.Parse(hide(text))
	var lines []any
	for line := range strings.SplitSeq(jsonv.Text(hidden), "\n") {
		lines = append(lines, line)
	}
	return lines
}

func describeViolations(r Result, hide func(any) string) []Description {
	const most = 100
	var all []Description
	for _, violation := range r.Violations[:min(len(r.Violations), most)] {
		d := Description{Message: "bodySchema: " + violation.Path + " " + violation.Message}
		if value, found := At(r.Got, violation.Pointer); found {
			d.Got = reported(hide(value))
		}
		all = append(all, d)
	}
	if extra := len(r.Violations) - most; extra > 0 {
		all[most-1].Details = []string{fmt.Sprintf("and %d more violations", extra)}
	}
	return all
}

func describeExpression(c *model.Check, r Result, hide func(any) string) Description {
	source := c.Expr.Source()
	d := Description{Message: source + " is true", Want: jsonv.Compact(source)}
	switch {
	case r.Reason != "":
		d.Message = source + ": " + r.Reason
	case r.Verdict == Broken:
		d.Message = source + " is false"
	}
	for _, op := range r.Operands {
		d.Details = append(d.Details, op.Text+" is "+printable.Cut(hide(op.Value), inMessage))
	}
	return d
}
