package detect

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/masktext"
)

// spareCode withdraws the findings that take JavaScript for a value, as in
// `let token=e.token` or `"?token="+t`, since a mask there breaks the script.
// The strings and comments that such a finding ran through are scanned alone.
func (s *scan) spareCode(text, contentType string) {
	if len(s.found) == 0 {
		return
	}
	code := codeIn(text, contentType)
	if code == nil {
		return
	}
	touched := make([]bool, len(code)+1) // by the code that follows
	s.found = slices.DeleteFunc(s.found, func(f Finding) bool {
		isJSONNumber := strings.HasPrefix(f.Place, "$") && strings.Trim(f.Value, "-.0123456789") == ""
		overlap := Overlapping(code, f.Start, f.End)
		if f.Kind != "credential" && f.Kind != "cookie" || isJSONNumber || len(overlap) == 0 {
			return false
		}
		first, _ := slices.BinarySearchFunc(code, overlap[0].Start, func(c masktext.Span, start int) int { return c.Start - start })
		for i := range len(overlap) + 1 {
			touched[first+i] = true
		}
		return true
	})
	start := 0
	for i, next := range append(code, masktext.Span{Start: len(text)}) {
		if touched[i] {
			s.content(text[start:next.Start], start, inProse)
		}
		start = next.End
	}
}

// codeIn returns, in order, the code of a script or of a page's scripts.
func codeIn(text, contentType string) (code []masktext.Span) {
	if strings.Contains(contentType, "javascript") || strings.Contains(contentType, "ecmascript") {
		return lexScript(text, 0)
	}
	for at := 0; strings.Contains(contentType, "html"); {
		_, rest, _ := strings.Cut(text[at:], "<script")
		attributes, rest, _ := strings.Cut(rest, ">")
		script, _, closed := strings.Cut(rest, "</script")
		if !closed {
			break
		}
		at = len(text) - len(rest)
		if !strings.Contains(attributes, "type=") || strings.Contains(attributes, "javascript") || strings.Contains(attributes, "module") {
			code = append(code, lexScript(text[:at+len(script)], at)...)
		}
		at += len(script)
	}
	return code
}

// lexScript returns what lies outside the strings, templates and comments of
// text[from:]. If in doubt that it is a script, it returns nil.
func lexScript(text string, from int) (code []masktext.Span) {
	if !strings.ContainsAny(text[from:], "({") { // some servers send a form under this type
		return nil
	}
	var open []byte // each unclosed brace, or a backtick for that of a template's ${
	last := -1      // the last byte of the token before
	for i := from; i < len(text); i++ {
		c, end := text[i], i
		switch {
		case c <= ' ':
			continue
		case strings.HasPrefix(text[i:], "//"):
			end = until(text, i, "\n")
		case strings.HasPrefix(text[i:], "/*"):
			comment, _, _ := strings.Cut(text[i+2:], "*/")
			end = min(i+len(comment)+len("/**"), len(text))
		case c == '{':
			open, last = append(open, c), i
		case c == '}' && len(open) == 0:
			return nil
		case c == '}' || c == '`' || isQuote(c) || c == '/' && !endsOperand(text[:last+1]):
			if c == '}' {
				c, open = open[len(open)-1], open[:len(open)-1]
			}
			if c != '{' {
				end = literalEnd(text, i+1, c)
			}
			if last = end; end == len(text) {
				return nil
			}
			if c == '/' {
				i = end // a regular expression is code too
			} else if text[end] == '$' {
				open = append(open, '`')
			}
		default:
			last = i
		}
		if end > i {
			code, from, i = append(code, masktext.Span{Start: from, End: i + 1}), end, end
			if end < len(text) && text[end] == '$' {
				i, last = i+1, i+1
			}
		}
	}
	if len(open) > 0 {
		return nil
	}
	return append(code, masktext.Span{Start: from, End: len(text)})
}

// literalEnd returns the offset of the closing mark or of a template's next ${, or else len(text).
func literalEnd(text string, i int, mark byte) int {
	for inClass := false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == mark && !inClass, mark == '`' && strings.HasPrefix(text[i:], "${"):
			return i
		case c == '\n' && mark != '`':
			return len(text)
		case mark == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		}
	}
	return len(text)
}

// endsOperand reports whether a slash after code divides, and opens no regular expression.
func endsOperand(code string) bool {
	start := len(code)
	for start > 0 && (isAlnum(code[start-1]) || code[start-1] == '_' || code[start-1] == '$' || code[start-1] >= 0x80) {
		start--
	}
	switch code[start:] {
	case "":
		return start > 0 && strings.IndexByte(")]\"'`.", code[start-1]) >= 0 || strings.HasSuffix(code, "++") || strings.HasSuffix(code, "--")
	case "return", "typeof", "case", "else", "in", "of", "void", "throw", "yield", "await", "do":
		return start > 0 && code[start-1] == '.'
	}
	return true
}

// isFetchMode reports whether a credential is only the option of fetch that has this name.
func isFetchMode(name, value string) bool {
	return (value == "include" || value == "omit" || value == "same-origin") && strings.HasSuffix(name, "credentials")
}
