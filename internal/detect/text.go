package detect

import (
	"strings"

	"github.com/reprise/reprise/internal/unescape"
)

// A syntax is the set of bytes that end the value in name=value.
type syntax string

const (
	inForm  syntax = "&"
	inURL   syntax = "&#"
	inProse syntax = "&# \t\r\n\"'<>\\`"
)

const longestName = 128

// text scans what is not JSON: a URL, a form, markup, a log line, a mix of them.
func (s *scan) text(text string, at int, syntax syntax) {
	first := len(s.found)
	refined := syntax != inProse
	for i := 0; i < len(text); i++ {
		if text[i]-':' > '='-':' { // none of : ; < =
			continue
		}
		// Each returns the offset of the last byte that it has dealt with.
		switch text[i] {
		case '=':
			if !refined && !strings.ContainsAny(text, " \t\r\n\"<>\\") {
				syntax = inURL // the whole text is one URL or form
			}
			refined = true
			i = s.assignment(text, at, i, syntax)
		case ':':
			i = s.colon(text, at, i)
		case '<':
			i = s.tag(text, at, i)
		}
	}
	s.keys(text, at)

	// JSON and URLs are also quoted inside scripts, attributes and error messages.
	const maxRescans = 3
	if s.depth >= maxRescans {
		return
	}
	if strings.IndexByte(text, '\\') >= 0 {
		s.rescan(unescape.Backslash, text, at, first)
	}
	if strings.Contains(text, "&quot;") || strings.Contains(text, "&#") {
		s.rescan(unescape.Entity, text, at, first)
	}
}

// rescan scans text once more, decoded, for what the findings from first on have missed.
func (s *scan) rescan(kind unescape.Kind, text string, at, first int) {
	before := len(s.found)
	s.decoded(kind, text, at, func(plain string) {
		if plain != text {
			s.text(plain, 0, inProse)
		}
	})
	if len(s.found) == before {
		return
	}
	ends := map[int]int{}
	for _, f := range s.found[first:before] {
		ends[f.Start] = max(ends[f.Start], f.End)
	}
	fresh := s.found[:before]
	for _, f := range s.found[before:] {
		if f.Implied || f.End > ends[f.Start] {
			fresh = append(fresh, f)
		}
	}
	s.found = fresh
}

// nameBefore returns where the name that ends at text[end] starts.
func nameBefore(text string, end int) int {
	start := end
	for start > 0 && end-start < longestName && (isKeyByte(text[start-1]) || strings.IndexByte(".[]%$", text[start-1]) >= 0) {
		start--
	}
	return start
}

// assignment handles name=value, with the sign at text[i].
func (s *scan) assignment(text string, at, i int, syntax syntax) int {
	start := nameBefore(text, i)
	if start == i || i+1 == len(text) || text[i+1] == '=' && syntax == inProse {
		return i
	}
	name := unescape.Decode(unescape.Percent, text[start:i]).Text
	if syntax == inProse && isQuote(text[i+1]) {
		if name == "name" && strings.HasSuffix(strings.TrimRight(text[:start], " "), "form-data;") {
			return s.formPart(text, at, i)
		}
		return s.quoted(name, unescape.Entity, text, at, i+1)
	}
	before := byte('&')
	if start > 0 && !strings.HasSuffix(text[:start], "&amp;") {
		before = text[start-1]
	}
	role, place := s.wireRole(name), "query "
	var end int
	switch {
	case before == '&' || before == '?' || before == '#':
		if role == ordinary && name != "code" && len(s.spots) == 0 && !encodedValue(text, i+1, syntax) {
			return i
		}
		end = until(text, i+1, string(syntax))
		if role == ordinary && name == "code" && isGrant(text, i+1, end) {
			name, role = "authorization_code", credential
		}
		if syntax == inForm {
			place = "form "
		}
	case !role.isSecret() || before == ';' && isLower(name[0]) && name != "jsessionid":
		return i
	case before <= ' ' || before == ';' || before == ',' || isQuote(before): // a log line, a .env file, a connection string
		end, place = until(text, i+1, string(inProse)+";?("), ""
		if strings.HasPrefix(text[end:], "(") { // code
			return end
		}
	default:
		return i
	}
	raw := text[i+1 : end]
	if syntax == inProse {
		raw = strings.TrimRight(raw, ".,;)]")
	}
	first := len(s.found)
	s.decoded(unescape.Form, raw, at+i+1, func(value string) {
		s.field(name, role, value, 0)
		s.patterns(value)
	})
	if len(s.found) > first {
		s.placeSince(first, place+name)
	}
	return end - 1
}

// encodedValue reports whether the value at text[i:] has an escape, which may hide a URL or JSON.
func encodedValue(text string, i int, syntax syntax) bool {
	for ; i < len(text) && text[i] != '%'; i++ {
		if c := text[i]; !isAlnum(c) && (c == '=' || strings.IndexByte(string(syntax), c) >= 0) {
			return false
		}
	}
	return i < len(text)
}

// quoted handles the quoted value that opens at text[open], if its name is a credential's.
func (s *scan) quoted(name string, kind unescape.Kind, text string, at, open int) int {
	role := s.documentRole(name)
	if !role.isSecret() {
		return open
	}
	end := open + 1
	for end < len(text) && text[end] != text[open] && text[end] != '\n' {
		if text[end] == '\\' && kind == unescape.Backslash && end+1 < len(text) {
			end++
		}
		end++
	}
	s.named(name, role, kind, text[open+1:end], at+open+1)
	return end
}

// named scans the escaped value raw under a name.
func (s *scan) named(name string, role role, kind unescape.Kind, raw string, at int) {
	first := len(s.found)
	s.decoded(kind, raw, at, func(value string) { s.field(name, role, value, 0) })
	s.placeSince(first, name)
}

// colon handles a URL's user info, "name": "value", and a line of headers or YAML.
func (s *scan) colon(text string, at, i int) int {
	if strings.HasPrefix(text[i:], "://") {
		return s.userInfo(text, at, i)
	}
	if isTime(text, i) {
		return i
	}
	value := skip(text, i+1, isBlank)
	end := i
	for end > 0 && isBlank(text[end-1]) {
		end--
	}
	if end == 0 || value == len(text) {
		return i
	}
	if isQuote(text[end-1]) {
		start := nameBefore(text, end-1)
		if strings.HasPrefix(text[value:], "[") {
			value = skip(text, value+1, isBlank)
		}
		if start == 0 || text[start-1] != text[end-1] || value == len(text) || !isQuote(text[value]) {
			return i
		}
		// The value may be the next name's opening quote only if it is no credential.
		return max(i, s.quoted(text[start:end-1], unescape.Backslash, text, at, value)-1)
	}
	start := nameBefore(text, end)
	role := s.documentRole(text[start:end])
	if !role.isSecret() || text[start] == '$' || s.source {
		return i
	}
	if isQuote(text[value]) {
		return s.quoted(text[start:end], unescape.Backslash, text, at, value)
	}
	return s.line(text[start:end], role, text, at, start, value)
}

// line handles an unquoted "name: value". Prose has those too ("bad token: expired"),
// so it must be a header by its name, or else one word on a line of its own.
func (s *scan) line(name string, role role, text string, at, start, value int) int {
	indent := start
	for indent > 0 && isBlank(text[indent-1]) {
		indent--
	}
	ownLine := indent == 0 || text[indent-1] == '\n'
	isHeader := role >= authorization || strings.HasPrefix(strings.ToLower(name), "x-")
	var end int
	switch {
	case start > 0 && isQuote(text[start-1]) && isHeader: // curl -H 'Name: value'
		end = until(text, value, "\r\n"+text[start-1:start])
	case isHeader && (ownLine || isUpper(name[0])):
		end = until(text, value, "\r\n<")
	case ownLine:
		end = until(text, value, " \r\n(){}[]<>|")
		if end < len(text) && text[end] != '\r' && text[end] != '\n' || strings.ContainsAny(text[end-1:end], ",;") {
			return value - 1
		}
	default:
		return value - 1
	}
	first := len(s.found)
	s.depth++
	s.field(strings.ToLower(name), role, text[value:end], at+value)
	s.depth--
	s.placeSince(first, name)
	return end - 1
}

// userInfo handles scheme://user:password@host, with the colon of "://" at text[i].
func (s *scan) userInfo(text string, at, i int) int {
	start := i + len("://")
	end := skip(text, start, func(c byte) bool {
		return c > ' ' && c != '/' && c != '?' && c != '#' && c != '"' && c != '<' && c != '>' && c != '\\'
	})
	n := strings.LastIndexByte(text[start:end], '@')
	if n < 0 {
		return i
	}
	user, password, hasPassword := strings.Cut(text[start:start+n], ":")
	if !hasPassword && strings.HasSuffix(text[:i], "ssh") { // ssh://git@host
		return i
	}
	report := func(name, raw string, at int, common bool) {
		s.decoded(unescape.Percent, raw, at, func(value string) {
			s.report(Finding{Name: name, Value: value, Kind: "credential", Place: "user info", Common: common})
		})
	}
	report(nameUser, user, at+start, !isToken(user, password))
	report("password", password, at+start+len(user)+1, false)
	return start + n
}

func isTime(text string, colon int) bool {
	return colon > 0 && isDigit(text[colon-1]) && colon+1 < len(text) && isDigit(text[colon+1])
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
