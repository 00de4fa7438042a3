package tape

import (
	"bytes"
	"slices"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
)

// Scrub masks what masker now knows or detects, and reports whether the line changed.
func (l *Line) Scrub(masker *masking.Masker) bool {
	before, searched := l.Encode(), l.Searched
	sealed := exchange.Seal(masker, l.Asked(), l.Answer(), nil)
	if sealed.Changed {
		sealed.Answer.FixLength(l.Method)
	}
	l.fill(sealed)
	l.Searched = slices.Compact(slices.Sorted(slices.Values(append(l.Searched, searched...))))
	l.maskNotes(masker)
	for _, fields := range l.unknowns() {
		*fields = []byte(masker.Text(string(*fields)))
	}
	return !bytes.Equal(before, l.Encode())
}

// maskNotes masks the values that a line keeps beside the exchange.
func (l *Line) maskNotes(masker *masking.Masker) {
	hide := masker.TextValue
	for _, name := range sortedKeys(l.Vars) {
		l.Vars[name] = hide(l.Vars[name])
	}
	for _, kind := range sortedKeys(l.Generated) {
		for i, value := range l.Generated[kind] {
			l.Generated[kind][i] = hide(value)
		}
	}
	// A lookalike is the server's own text, and may be a secret set in bold.
	l.Lookalikes = slices.DeleteFunc(slices.Clone(l.Lookalikes), func(name string) bool { return hide(name) != name })
}

// Adopt tells masker of the masks in the line, so that it gives no other secret their names.
func (l *Line) Adopt(masker *masking.Masker) { exchange.Adopt(masker, l.Asked(), l.Answer()) }

// Texts returns the line's texts as the masker takes them, by the name of their place.
func (l *Line) Texts() map[string][]*masking.Message {
	request, answer := exchange.Messages(l.Asked(), l.Answer())
	texts := map[string][]*masking.Message{"request": request, "response": answer}
	if len(l.Vars) > 0 {
		vars := &jsonv.Object{}
		for _, name := range sortedKeys(l.Vars) {
			vars.Set(name, l.Vars[name])
		}
		texts["vars"] = []*masking.Message{{Body: jsonv.Compact(vars)}}
	}
	for _, fields := range l.unknowns() {
		texts["other fields"] = append(texts["other fields"], &masking.Message{Body: string(*fields)})
	}
	return texts
}
