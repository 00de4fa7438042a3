package masking

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/hunt"
	"github.com/reprise/reprise/internal/jsontoken"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/unescape"
)

// A cut is a part of a text that gives way to a secret's mask.
type cut struct {
	start, end  int
	name, value string // both empty for a later piece of a split secret, which is only taken out
	quote       string // goes on both sides of the mask, where that replaces a JSON number
}

func (c cut) within(start, end int) cut {
	c.start, c.end = max(c.start, start), min(c.end, end)
	return c
}

// replace masks the findings, the pieces of split secrets and every hunted secret in text.
func (m *Masker) replace(text string, findings []detect.Finding, declaredJSON bool, pieces ...hunt.Hit) string {
	cuts := m.cuts(text, findings, append(m.hunted.Pass(text), pieces...))
	if len(cuts) == 0 {
		return text
	}
	return m.write(text, fitJSON(text, cuts, declaredJSON, 0))
}

// cuts returns ordered, disjoint cuts that cover all findings and hits, but no mask.
func (m *Masker) cuts(text string, findings []detect.Finding, hits []hunt.Hit) []cut {
	if len(findings)+len(hits) == 0 {
		return nil
	}
	all := make([]cut, 0, len(findings)+len(hits))
	for _, f := range findings {
		if !f.Implied {
			all = append(all, cut{start: f.Start, end: f.End, name: f.Name, value: f.Value})
		}
	}
	for _, hit := range hits {
		all = append(all, cut{start: hit.Start, end: hit.End, value: hit.Secret})
	}
	slices.SortStableFunc(all, func(a, b cut) int { return cmp.Or(a.start-b.start, b.end-a.end) })

	// A bare mask has no name to protect, and a secret may well hold three stars.
	masks := slices.DeleteFunc(m.masksIn(text), func(s masktext.Span) bool { return s.Name == "" })
	cuts := make([]cut, 0, len(all))
	done := 0
	add := func(c cut, end int) {
		if c = c.within(done, end); c.start < c.end {
			cuts, done = append(cuts, c), c.end
		}
	}
	for _, c := range all {
		for _, mask := range detect.Overlapping(masks, c.start, c.end) {
			add(c, mask.Start)
			done = max(done, mask.End)
		}
		add(c, c.end)
	}
	return cuts
}

func (m *Masker) write(text string, cuts []cut) string {
	if len(cuts) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + 16*len(cuts))
	done := 0
	for _, c := range cuts {
		mask, ok := m.Known(c.value)
		if !ok && c.name+c.value != "" { // only in an excerpt, which teaches nothing
			mask = masktext.Of(c.name)
		}
		for _, s := range [...]string{text[done:max(done, c.start)], c.quote, mask, c.quote} {
			out.WriteString(s)
		}
		done = c.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// fitJSON trims cuts so that each JSON document in text stays valid.
// depth counts the JSON strings that text lies inside.
func fitJSON(text string, cuts []cut, declared bool, depth int) []cut {
	const maxDepth = 8
	if depth > maxDepth {
		return cuts
	}
	var fitted []cut
	for doc := range jsontoken.Documents(text, declared) {
		for len(cuts) > 0 && cuts[0].end <= doc.Before {
			fitted, cuts = append(fitted, cuts[0]), cuts[1:]
		}
		if len(cuts) == 0 {
			break
		}
		first := cuts[0]
		if depth > 0 && first.start <= doc.Start && first.end >= doc.End { // the secret is JSON itself, and a string holds it
			continue
		}
		if first.start < doc.Before {
			fitted = append(fitted, first.within(0, doc.Before))
		}
		fitted = fitTokens(fitted, text[:doc.End], doc.Start, cuts, depth)
		for len(cuts) > 0 && cuts[0].end <= doc.After {
			cuts = cuts[1:]
		}
		if len(cuts) > 0 {
			cuts[0] = cuts[0].within(doc.After, len(text))
		}
	}
	return append(fitted, cuts...)
}

// fitTokens appends the parts of cuts that lie in the strings, or are the numbers, of doc[from:].
func fitTokens(fitted []cut, doc string, from int, cuts []cut, depth int) []cut {
	for start, end := jsontoken.Next(doc, from); start < len(doc); start, end = jsontoken.Next(doc, end) {
		for len(cuts) > 0 && cuts[0].end <= start {
			cuts = cuts[1:]
		}
		if len(cuts) == 0 {
			break
		}
		switch c := cuts[0]; {
		case c.start >= end:
		case doc[start] == '"':
			fitted = fitString(fitted, doc, start+1, end-1, cuts, depth)
		case jsontoken.IsNumber(doc[start]) && c.start <= start && c.end >= end && strings.Contains(c.value, doc[start:end]):
			c.quote = `"`
			fitted = append(fitted, c.within(start, end))
		}
	}
	return fitted
}

// fitString appends the parts of cuts in the string doc[start:end], widened to whole escapes.
func fitString(fitted []cut, doc string, start, end int, cuts []cut, depth int) []cut {
	view := unescape.Decode(unescape.Backslash, doc[start:end])
	var inner []cut
	done := 0
	for _, c := range cuts {
		if c.start >= end {
			break
		}
		if c = c.within(start, end); c.start >= c.end {
			continue
		}
		c.start, c.end = view.FromSource(c.start-start, c.end-start)
		if c = c.within(done, c.end); c.start < c.end {
			inner, done = append(inner, c), c.end
		}
	}
	for _, c := range fitJSON(view.Text, inner, false, depth+1) {
		c.start, c.end = view.ToSource(c.start, c.end)
		c.start, c.end = start+c.start, start+c.end
		if c.quote != "" {
			c.quote = strings.Repeat(`\`, 2*len(c.quote)-1) + `"`
		}
		fitted = append(fitted, c)
	}
	return fitted
}
