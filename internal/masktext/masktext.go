// Package masktext is the syntax of masks: ***name***, and klaus's bare ***.
// It knows nothing of secrets; package mask decides what is one.
package masktext

import "strings"

// Bare is klaus's mask, which has no name.
const Bare = "***"

// A Span is a mask at s[Start:End]. Name is "" for a bare mask.
type Span struct {
	Start, End int
	Name       string
}

// Of returns the mask for name. Each character outside [A-Za-z0-9_.-] becomes
// "_", so that a mask needs no escaping in JSON, XML, a URL or a header.
// An empty name gives [Bare].
func Of(name string) string {
	if name == "" {
		return Bare
	}
	return Bare + strings.Map(func(r rune) rune {
		if r < 0x80 && isNameByte(byte(r)) {
			return r
		}
		return '_'
	}, name) + Bare
}

// Find returns the masks in s from left to right, bare ones included.
func Find(s string) []Span {
	var spans []Span
	for span, ok := Next(s, 0); ok; span, ok = Next(s, span.End) {
		spans = append(spans, span)
	}
	return spans
}

// Has reports whether s holds a mask, named or bare.
func Has(s string) bool { return strings.Contains(s, Bare) }

// Is reports whether s is exactly one mask, and gives its name.
func Is(s string) (name string, ok bool) {
	if !strings.HasPrefix(s, Bare) {
		return "", false
	}
	span, _ := Next(s, 0)
	if span.Start != 0 || span.End != len(s) {
		return "", false
	}
	return span.Name, true
}

// Next returns the first mask at or after from. In a run of more than three
// stars, those nearest a name belong to it: "****a***" is a star and a mask.
func Next(s string, from int) (Span, bool) {
	i := strings.Index(s[from:], Bare)
	if i < 0 {
		return Span{}, false
	}
	start := from + i
	name := start + len(Bare)
	for name < len(s) && s[name] == '*' && name-start < 2*len(Bare) {
		name++
	}
	end := name
	for end < len(s) && isNameByte(s[end]) {
		end++
	}
	if name-start < 2*len(Bare) && end > name && strings.HasPrefix(s[end:], Bare) {
		return Span{name - len(Bare), end + len(Bare), s[name:end]}, true
	}
	return Span{Start: start, End: start + len(Bare)}, true
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}
