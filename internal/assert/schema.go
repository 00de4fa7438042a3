package assert

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/veil"
)

// A Violation is one way in which a body breaks a schema.
type Violation = schema.Violation

func (m matcher) schema(o *Outcome) Result {
	if o.IsStream() {
		return Result{Verdict: Broken, Reason: "a stream has no body"}
	}
	body := o.body.Value()
	if o.body.tooDeep {
		return Result{Verdict: Broken, Reason: errTooDeep.Error()}
	}
	return Conform(body, m.Schema, m.veil)
}

// Conform holds a value to a schema. The result lists only the violations that
// no mask can be the cause of.
func Conform(value any, s *schema.Schema, v *veil.Veil) Result {
	r := Result{Got: value, Found: true}
	masked := v != nil && v.HidesWithin(value)
	for _, violation := range s.Validate(value) {
		if masked && doubtful(violation, value, v) {
			r.Verdict = max(r.Verdict, Unknown)
		} else {
			r.Verdict, r.Violations = Broken, append(r.Violations, violation)
		}
	}
	if r.Verdict == Held && masked {
		// The schema may have judged a mask's own letters, which proves nothing.
		for _, filler := range []string{"", strings.Repeat("~", 1<<12)} {
			if len(s.Validate(v.Fill(value, filler))) > 0 {
				r.Verdict = Unknown
			}
		}
	}
	return r.explained()
}

// doubtful reports whether the value behind the masks might not have the fault.
func doubtful(violation Violation, whole any, v *veil.Veil) bool {
	value, _ := At(whole, violation.Pointer)
	certain := func(inner Violation) bool { return !doubtful(inner, whole, v) }
	if violation.Branches != nil {
		return slices.ContainsFunc(violation.Branches, func(branch []Violation) bool { return !slices.ContainsFunc(branch, certain) })
	}
	switch violation.Keyword {
	case "", "false":
		return false
	case "type":
		return v.Covers(value) && mentionsNumber(violation.Message)
	case "oneOf", "not", "const", "enum", "uniqueItems", "contains", "minContains", "maxContains":
		return v.HidesWithin(value)
	case "additionalProperties", "propertyNames":
		return v.Hides(violation.Message) // which names the property
	case "required":
		object, _ := value.(*jsonv.Object)
		return object != nil && slices.ContainsFunc(object.Members, func(m jsonv.Member) bool { return v.Hides(m.Key) })
	}
	return v.Hides(value)
}

func mentionsNumber(message string) bool {
	_, want, _ := strings.Cut(message, "want")
	return strings.Contains(want, "number") || strings.Contains(want, "integer")
}
