package assert

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/veil"
)

// A matcher applies a check's operand to a value. Among masks it says Held or
// Broken only if that is so whatever the masks hide.
type matcher struct {
	*model.Check
	veil *veil.Veil
}

func (m matcher) match(got any, found bool) Result {
	r := Result{Verdict: Broken, Got: got, Found: found}
	switch {
	case m.Matcher == "exists":
		r.Verdict = verdictOf(jsonv.Text(m.Want) == jsonv.Text(found))
	case !found:
	case m.Matcher == "equals":
		r.Verdict = m.equals(got, m.Want)
	case m.Matcher == "oneOf":
		list, _ := m.Want.([]any)
		r.Verdict = best(list, func(want any) Verdict { return m.equals(got, want) })
	case m.Matcher == "contains":
		r.Verdict = m.contains(got)
	case m.Matcher == "regex":
		return m.matches(got)
	case m.Matcher == "length":
		r.Verdict = m.length(got)
	case m.Matcher == "type":
		r.Verdict = m.hasType(got)
	default:
		return m.compare(m.Matcher, got)
	}
	return r.explained()
}

func (m matcher) equals(got, want any) Verdict {
	if m.Subject == model.Header || m.Subject == model.BodyText {
		want = jsonv.Text(want)
	}
	if jsonv.Equal(got, want) {
		return Held
	}
	if m.veil != nil && len(diff.Values(got, want, diff.Options{Same: m.couldEqual})) == 0 {
		return Unknown
	}
	return Broken
}

func (m matcher) couldEqual(got, want any) bool {
	gotText, _ := got.(string)
	wantText, _ := want.(string)
	gotMasks, wantMasks := m.veil.Spans(gotText), m.veil.Spans(wantText)
	if unsure := m.unsure(wantMasks); len(unsure) > 0 && veil.Fits(wantText, unsure, jsonv.Text(got), "") {
		return true
	}
	if len(wantMasks) > 0 && !m.veil.Bare && m.veil.Fill(gotText, "*") == m.veil.Fill(wantText, "*") {
		return false // two masks in one place are two secrets
	}
	_, isNumber := want.(jsonv.Number)
	_, isText := want.(string)
	return len(gotMasks) > 0 && (isText || isNumber && m.veil.Covers(got)) && veil.Fits(gotText, gotMasks, jsonv.Text(want), "")
}

// unsure returns the masks of an operand whose secrets the answer may hold in
// clear: one that was not computed, or any if klaus did the masking.
func (m matcher) unsure(spans []masktext.Span) []masktext.Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s masktext.Span) bool { return !m.veil.Bare && !IsDerived(s.Name) })
}

// DerivedPrefix starts the name of the mask for a value that is computed from a secret.
const DerivedPrefix = "derived."

// IsDerived reports whether a mask's name is that of such a value.
func IsDerived(name string) bool { return strings.HasPrefix(name, DerivedPrefix) }

// looksAtMask reports whether got is a single value with a mask in it, and not
// a document that has one somewhere.
func (m matcher) looksAtMask(got any) bool {
	whole := m.Subject == model.BodyText || m.Select == nil
	return m.veil.Covers(got) || !whole && m.veil.Hides(got)
}

func (m matcher) contains(got any) Verdict {
	text, want := jsonv.Text(got), jsonv.Text(m.Want)
	spans := m.veil.Spans(text)
	for from := 0; from <= len(text); {
		i := strings.Index(text[from:], want)
		if i < 0 {
			break
		}
		if !splitsMask(spans, from+i, from+i+len(want)) {
			return Held
		}
		from += i + 1
	}
	if m.looksAtMask(got) || len(m.unsure(m.veil.Spans(want))) > 0 ||
		slices.ContainsFunc(spans, func(s masktext.Span) bool { return leadsInto(text, s, want) && !m.veil.Hides(want) }) {
		return Unknown
	}
	return Broken
}

func splitsMask(spans []masktext.Span, start, end int) bool {
	return slices.ContainsFunc(spans, func(s masktext.Span) bool {
		return start > s.Start && start < s.End || end > s.Start && end < s.End
	})
}

// leadsInto reports whether want starts with the text just before a mask, and
// goes on as the text does after it.
func leadsInto(text string, span masktext.Span, want string) bool {
	const leastContext = 4
	for n := min(len(want)-1, span.Start); n >= leastContext; n-- {
		if strings.HasSuffix(text[:span.Start], want[:n]) {
			end := strings.IndexAny(want[n:], "\"<\n")
			return end < 0 || end > 0 && strings.HasPrefix(text[span.End:], want[n+end:])
		}
	}
	return false
}

func (m matcher) matches(got any) Result {
	text, pattern := jsonv.Text(got), jsonv.Text(m.Want)
	r := Result{Got: got, Found: true}
	at, err := m.Regex.Find(text)
	switch {
	case err != nil:
		r.Verdict, r.Reason = Broken, err.Error()
	case at != nil:
		if slices.ContainsFunc(m.veil.Spans(text), func(s masktext.Span) bool {
			return at[0] < s.End && at[1] > s.Start && !strings.Contains(pattern, text[s.Start:s.End])
		}) {
			r.Verdict = Unknown
		}
	case m.looksAtMask(got) || len(m.unsure(m.veil.Spans(pattern))) > 0:
		r.Verdict = Unknown
	default:
		r.Verdict = Broken
	}
	return r.explained()
}

// Length returns the size of a list, or of a string in UTF-16 units as klaus counts.
func Length(value any) (int, bool) {
	switch value := value.(type) {
	case []any:
		return len(value), true
	case string:
		units := 0
		for _, r := range value {
			units += utf16.RuneLen(r)
		}
		return units, true
	}
	return 0, false
}

func (m matcher) length(got any) Verdict {
	if m.veil.Hides(got) {
		return Unknown
	}
	n, ok := Length(got)
	if !ok {
		return Broken
	}
	bounds, isRange := m.Want.(*jsonv.Object)
	if !isRange {
		return m.order("eq", jsonv.Int(n), m.Want)
	}
	verdict := Held
	for key, relation := range map[string]string{"min": "gte", "max": "lte"} {
		if bound, given := bounds.Get(key); given {
			verdict = max(verdict, m.order(relation, jsonv.Int(n), bound))
		}
	}
	return verdict
}

func (m matcher) hasType(got any) Verdict {
	if m.Want == "number" || m.Want == "integer" {
		if m.veil.Covers(got) {
			return Unknown // a masked number is stored as a string
		}
		if n, ok := got.(jsonv.Number); ok && m.Want == "integer" {
			return verdictOf(n.IsInteger())
		}
	}
	return verdictOf(m.Want == jsonv.TypeName(got))
}

func (m matcher) compare(relation string, got any) Result {
	r := Result{Got: got, Found: true}
	if text, ok := got.(string); ok && m.Subject == model.Header && !strings.ContainsAny(text, "eE") {
		got = asNumber(text)
	}
	r.Verdict = m.order(relation, got, m.Want)
	return r.explained()
}

// order compares a number with an operand, which a placeholder may have given as text.
func (m matcher) order(relation string, got, want any) Verdict {
	if m.veil.Covers(got) || m.veil.Hides(want) {
		return Unknown
	}
	a, gotNumber := got.(jsonv.Number)
	b, wantNumber := asNumber(want).(jsonv.Number)
	if !gotNumber || !wantNumber {
		return Broken
	}
	sign := jsonv.Compare(a, b)
	return verdictOf(sign == 0 && (relation == "eq" || relation == "gte" || relation == "lte") ||
		sign > 0 && strings.HasPrefix(relation, "gt") || sign < 0 && strings.HasPrefix(relation, "lt"))
}

func asNumber(value any) any {
	if text, ok := value.(string); ok {
		if parsed, err := jsonv.Parse(text); err == nil && jsonv.TypeName(parsed) == "number" {
			return parsed
		}
	}
	return value
}
