package detect

import (
	"strings"

	"github.com/reprise/reprise/internal/unescape"
)

// tag handles <password>text</password>, <input name value> and <meta name content>,
// with the "<" at text[i].
func (s *scan) tag(text string, at, i int) int {
	nameEnd := skip(text, i+1, func(c byte) bool { return isKeyByte(c) || c == ':' || c == '.' })
	name := text[i+1 : nameEnd]
	local := name[strings.LastIndexByte(name, ':')+1:]
	role := s.documentRole(local)
	isInput := strings.EqualFold(name, "input") || strings.EqualFold(name, "meta")
	if !isInput && !role.isSecret() {
		return i
	}
	end := until(text, nameEnd, "<>")
	if end == len(text) || text[end] != '>' {
		return i
	}
	if isInput {
		s.input(text[nameEnd:end], at+nameEnd)
		return i
	}
	start := skip(text, end+1, func(c byte) bool { return c <= ' ' })
	const cdata = "<![CDATA["
	if strings.HasPrefix(text[start:], cdata) {
		start += len(cdata)
		value, _, _ := strings.Cut(text[start:], "]]>")
		s.named(local, role, unescape.Wrap, value, at+start)
		return start + len(value)
	}
	end = until(text, start, "<")
	if !strings.HasPrefix(text[end:], "</"+name) {
		return i
	}
	s.named(local, role, unescape.Entity, text[start:end], at+start)
	return end
}

func (s *scan) input(attributes string, at int) {
	var name, value string
	valueAt, isPassword := 0, false
	for i := until(attributes, 0, "="); i+1 < len(attributes); i = until(attributes, i, "=") {
		key := strings.ToLower(attributes[nameBefore(attributes, i):i])
		start, stops := i+1, " \t\r\n"
		if isQuote(attributes[start]) {
			start, stops = start+1, attributes[start:start+1]
		}
		i = until(attributes, start, stops)
		switch key {
		case "name":
			name = attributes[start:i]
		case "value", "content":
			value, valueAt = attributes[start:i], start
		case "type":
			isPassword = attributes[start:i] == "password"
		}
	}
	role := s.wireRole(name)
	if isPassword && role == ordinary {
		name, role = "password", credential
	}
	if role.isSecret() {
		s.named(name, role, unescape.Entity, value, at+valueAt)
	}
}

// formPart handles a multipart field, with the "=" of its name="..." at text[i].
func (s *scan) formPart(text string, at, i int) int {
	const longestHeaders = 1024
	nameEnd := until(text, i+2, "\"\r\n")
	name := text[i+2 : nameEnd]
	role := s.wireRole(name)
	if !role.isSecret() {
		return nameEnd
	}
	n := strings.Index(text[nameEnd:min(len(text), nameEnd+longestHeaders)], "\r\n\r\n")
	if n < 0 {
		return nameEnd
	}
	start := nameEnd + n + len("\r\n\r\n")
	value, _, _ := strings.Cut(text[start:], "\r\n--")
	first := len(s.found)
	s.depth++
	s.field(name, role, value, at+start)
	s.depth--
	s.placeSince(first, "form "+name)
	return start + len(value)
}
