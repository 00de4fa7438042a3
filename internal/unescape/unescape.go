// Package unescape decodes one layer of escaping, leniently, and maps offsets
// between the decoded text and its source. What is not an escape stays as it is.
package unescape

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Kind is a way of escaping.
type Kind uint8

// The kinds of escaping.
const (
	Percent   Kind = iota // %2F
	Backslash             // JSON's escapes, \xNN, and a backslash before punctuation
	Entity                // &amp; and &#47;
	Wrap                  // line breaks inside base64
	Form                  // %2F, and + for a space
)

// triggers holds, by kind, the byte that each of its escapes has.
const triggers = "%\\&\n"

// A View is a text with one layer of escaping removed.
type View struct {
	Text    string
	Changed bool

	kind   Kind
	source string
	edits  []edit // built on the first mapping, which most views never need
}

// An edit is where one escape lies in the source and in the decoded text.
type edit [2]struct{ start, end int }

const inSource, inText = 0, 1

// Decode removes one layer from s. It allocates only if s holds an escape.
func Decode(kind Kind, s string) View {
	view := View{Text: s, kind: kind, source: s}
	var out strings.Builder
	done := 0
	for at, width, plain := kind.next(s, 0); width > 0; at, width, plain = kind.next(s, done) {
		if done == 0 {
			out.Grow(len(s))
		}
		out.WriteString(s[done:at])
		out.WriteString(plain)
		done = at + width
	}
	if done > 0 {
		out.WriteString(s[done:])
		view.Text, view.Changed = out.String(), true
	}
	return view
}

// Possible is a quick test for whether any kind but [Form] could change s.
func Possible(s string) bool {
	for _, c := range []byte(triggers) {
		if strings.IndexByte(s, c) >= 0 {
			return true
		}
	}
	return false
}

// ToSource returns the part of the source that gave Text[start:end], widened to whole escapes.
func (v *View) ToSource(start, end int) (int, int) { return v.move(start, end, inText, inSource) }

// FromSource returns the part of Text that source[start:end] gave, widened to whole escapes.
func (v *View) FromSource(start, end int) (int, int) { return v.move(start, end, inSource, inText) }

func (v *View) move(start, end, from, to int) (int, int) {
	if !v.Changed {
		return start, end
	}
	if v.edits == nil {
		shift := 0
		for at, width, plain := v.kind.next(v.source, 0); width > 0; at, width, plain = v.kind.next(v.source, at+width) {
			v.edits = append(v.edits, edit{{at, at + width}, {at + shift, at + shift + len(plain)}})
			shift += len(plain) - width
		}
	}
	edits := v.edits
	switch i := sort.Search(len(edits), func(i int) bool { return edits[i][from].end > start }); {
	case i < len(edits) && edits[i][from].start <= start:
		start = edits[i][to].start
	case i > 0:
		start += edits[i-1][to].end - edits[i-1][from].end
	}
	if i := sort.Search(len(edits), func(i int) bool { return edits[i][from].start >= end }); i > 0 {
		end = edits[i-1][to].end + max(0, end-edits[i-1][from].end)
	}
	return start, end
}

// next finds the first escape at or after from. Its width is 0 if there is none.
func (k Kind) next(s string, from int) (at, width int, plain string) {
	for at = from; ; at++ {
		var skip int
		if k == Form {
			skip = strings.IndexAny(s[at:], "%+")
		} else {
			skip = strings.IndexByte(s[at:], triggers[k])
		}
		if skip < 0 {
			return 0, 0, ""
		}
		at += skip
		switch k {
		case Percent, Form:
			width, plain = percent(s[at:])
		case Backslash:
			width, plain = backslash(s[at:])
		case Entity:
			width, plain = entity(s[at:])
		case Wrap:
			if start, end := lineBreak(s, at); end > start {
				return start, end - start, ""
			}
		}
		if width > 0 {
			return at, width, plain
		}
	}
}

func percent(s string) (int, string) {
	if s[0] == '+' {
		return 1, " "
	}
	if c, ok := hex(s[1:], 2); ok {
		return 3, string([]byte{byte(c)})
	}
	return 0, ""
}

func backslash(s string) (int, string) {
	if len(s) < 2 {
		return 0, ""
	}
	switch c := s[1]; c {
	case 'b', 'f', 'n', 'r', 't':
		i := strings.IndexByte("bfnrt", c)
		return 2, "\b\f\n\r\t"[i : i+1]
	case 'x':
		if c, ok := hex(s[2:], 2); ok {
			return 4, string([]byte{byte(c)})
		}
	case 'u':
		r, ok := hex(s[2:], 4)
		if !ok {
			break
		}
		if utf16.IsSurrogate(r) && strings.HasPrefix(s[6:], `\u`) {
			low, _ := hex(s[8:], 4)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return 12, string(pair)
			}
		}
		return 6, string(r)
	default:
		if ' ' <= c && c <= '~' && !isAlnum(c) {
			return 2, s[1:2]
		}
	}
	return 0, ""
}

func entity(s string) (int, string) {
	const longest = len("&CounterClockwiseContourIntegral;")
	end := 1
	for end < min(len(s), longest) && (isAlnum(s[end]) || s[end] == '#') {
		end++
	}
	if end == len(s) || s[end] != ';' {
		return 0, ""
	}
	escape := s[:end+1]
	if plain := html.UnescapeString(escape); plain != escape {
		return len(escape), plain
	}
	return 0, ""
}

// lineBreak returns the extent of the break and indent at s[newline], if it lies inside base64.
func lineBreak(s string, newline int) (start, end int) {
	const shortestLine = 16
	start, end = newline, newline+1
	if start > 0 && s[start-1] == '\r' {
		start--
	}
	if start < shortestLine {
		return 0, 0
	}
	for i := start - 1; i >= start-shortestLine; i-- {
		if !isBase64(s[i]) {
			return 0, 0
		}
	}
	for end < len(s) && (s[end] == ' ' || s[end] == '\t') {
		end++
	}
	if end == len(s) || !isBase64(s[end]) {
		return 0, 0
	}
	return start, end
}

func hex(s string, digits int) (rune, bool) {
	if len(s) < digits || !isAlnum(s[0]) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], 16, 16)
	return rune(n), err == nil
}

func isAlnum(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_' }
