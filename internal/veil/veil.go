// Package veil reasons about text in which masks hide secrets that are not at
// hand: where the masks are, and what could have stood there.
package veil

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
)

// A Veil tells masks from text that only looks like one. A nil Veil sees no masks.
type Veil struct {
	Bare       bool // klaus's *** is a mask too
	lookalikes map[string]bool
}

// Disregard notes names that are the server's own text.
func (v *Veil) Disregard(names []string) {
	for _, name := range names {
		if v.lookalikes == nil {
			v.lookalikes = map[string]bool{}
		}
		v.lookalikes[name] = true
	}
}

// Spans returns the masks in text. A bare one has no name.
func (v *Veil) Spans(text string) []masktext.Span {
	if v == nil || !strings.Contains(text, masktext.Bare) {
		return nil
	}
	return slices.DeleteFunc(masktext.Find(text), func(span masktext.Span) bool {
		return v.lookalikes[span.Name] || span.Name == "" && !v.Bare
	})
}

// Hides reports whether value is a string that holds a mask.
func (v *Veil) Hides(value any) bool {
	text, ok := value.(string)
	return ok && len(v.Spans(text)) > 0
}

// Covers reports whether value is nothing but one mask, and so may have been of any type.
func (v *Veil) Covers(value any) bool {
	text, _ := value.(string)
	spans := v.Spans(text)
	return len(spans) == 1 && spans[0].End-spans[0].Start == len(text)
}

// HidesWithin reports whether value holds a mask at any depth.
func (v *Veil) HidesWithin(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, v.HidesWithin)
	case *jsonv.Object:
		return slices.ContainsFunc(value.Members, func(m jsonv.Member) bool { return v.Hides(m.Key) || v.HidesWithin(m.Value) })
	}
	return v.Hides(value)
}

// HiddenMember returns a name for which picks is true and under which, at any
// depth of value, a string holds a mask; or "". A list's items are named "#".
func (v *Veil) HiddenMember(value any, picks func(name string) bool) string {
	var members []jsonv.Member
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			members = append(members, jsonv.Member{Key: "#", Value: item})
		}
	case *jsonv.Object:
		members = value.Members
	}
	for _, m := range members {
		if v.Hides(m.Value) && picks(m.Key) {
			return m.Key
		}
		if name := v.HiddenMember(m.Value, picks); name != "" {
			return name
		}
	}
	return ""
}

// Fill returns value with filler in place of each mask.
func (v *Veil) Fill(value any, filler string) any {
	return jsonv.MapStrings(value, func(text string) string {
		for _, span := range slices.Backward(v.Spans(text)) {
			text = text[:span.Start] + filler + text[span.End:]
		}
		return text
	})
}

// Fits reports whether text could be masked, with something in place of each of
// spans: that is, whether it has the pieces between them, in order. No span's
// stand-in is empty, and none holds a character of barred.
func Fits(masked string, spans []masktext.Span, text, barred string) bool {
	if len(spans) == 0 {
		return masked == text
	}
	text, ok := strings.CutPrefix(text, masked[:spans[0].Start])
	if !ok {
		return false
	}
	if text, ok = strings.CutSuffix(text, masked[spans[len(spans)-1].End:]); !ok {
		return false
	}
	for i, span := range spans[:len(spans)-1] {
		if text == "" {
			return false
		}
		piece := masked[span.End:spans[i+1].Start]
		at := strings.Index(text[1:], piece) + 1
		if at == 0 || strings.ContainsAny(text[:at], barred) {
			return false
		}
		text = text[at+len(piece):]
	}
	return text != "" && !strings.ContainsAny(text, barred)
}
