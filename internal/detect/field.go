package detect

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

func (s *scan) header(name, value string) {
	for _, spot := range s.spots {
		// A length that happens to equal a short secret is no echo of it.
		if spot.Value == value && !strings.EqualFold(name, "content-length") {
			s.spot(spot.Field, value, 0)
			return
		}
	}
	role := s.wireRole(name)
	switch {
	case role == ordinary && s.isPlain(value):
		s.keys(value, 0)
		return
	case role == kept && builtinRole(name).isSecret():
		return
	case role == cookie || role == setCookie:
		s.cookies(value, 0, role, true)
		return
	case role.isSecret():
		name = strings.ToLower(name)
	}
	s.field(name, role, value, 0)
}

// field scans a decoded value that stands under a name.
func (s *scan) field(name string, role role, value string, at int) {
	if s.spot(name, value, at) {
		return
	}
	switch role {
	case cookie, setCookie:
		s.cookies(value, at, role, false)
		return
	case kept:
		if end, _ := keyAt(value, 0); end == len(value) {
			return
		}
	case credential, listed, authorization:
		s.credential(name, role, value, at)
	}
	if len(value) >= len("pin=1") {
		s.content(value, at, inProse)
	}
}

func (s *scan) credential(name string, role role, value string, at int) {
	start := skip(value, 0, isBlank)
	value, at = strings.TrimRight(value[start:], " \t\r\n"), at+start
	if isPlaceholder(value) || isFetchMode(name, value) || role == authorization && isKnownScheme(value) {
		return
	}
	scheme, _, found := strings.Cut(value, " ")
	if found && (isKnownScheme(scheme) || role == authorization && isScheme(scheme)) {
		start = skip(value, len(scheme), isBlank)
		value, at = value[start:], at+start
	}
	s.report(Finding{Start: at, Name: name, Value: value, Kind: "credential"})
	if found && strings.EqualFold(scheme, "basic") {
		pair, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
		if user, password, ok := strings.Cut(string(pair), ":"); err == nil && ok && utf8.Valid(pair) {
			s.implyLogin(user, password, at)
		}
	}
}

func (s *scan) implyLogin(user, password string, at int) {
	if password != "" {
		s.imply("basic_credentials", user+":"+password, at)
		s.imply("basic_password", password, at)
	}
	if isToken(user, password) {
		s.imply("basic_token", user, at)
	}
}

// isToken reports whether the user name is the secret half of a login, as many APIs have it.
func isToken(user, password string) bool {
	const shortestToken = 20
	return password == "" || len(user) >= shortestToken && !strings.ContainsAny(user, "@%")
}

// isPlaceholder reports whether value is a switch or a template, not a credential.
func isPlaceholder(value string) bool {
	switch value {
	case "", "true", "false", "null":
		return true
	}
	inner := strings.Trim(value, "{}")
	return value[0] == '{' && value[len(value)-1] == '}' &&
		skip(inner, 0, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' || c == ' ' }) == len(inner)
}

func isKnownScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token")
}

// isScheme tells a scheme, such as AWS4-HMAC-SHA256, from the first word of a secret.
func isScheme(word string) bool {
	const longest = 24
	if word == "" || len(word) > longest || !isLetter(word[0]) {
		return false
	}
	return skip(word, 0, func(c byte) bool { return isLetter(c) || c == '-' }) == len(word) ||
		skip(word, 0, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '-' }) == len(word)
}

// cookies reports the values in a Cookie or Set-Cookie header. Only in a real
// header is text without "=" a cookie; under a JSON key it may be a biscuit.
func (s *scan) cookies(header string, at int, role role, nameless bool) {
	for start := 0; start < len(header); {
		next := len(header)
		if role == setCookie {
			next = start + nextCookie(header[start:])
		}
		end := until(header[:next], start, ";\n")
		name, _, named := strings.Cut(header[start:end], "=")
		if named {
			s.cookie(strings.TrimSpace(name), header[start+len(name)+1:end], at+start+len(name)+1)
		} else if nameless {
			s.cookie("", name, at+start)
		}
		if role == setCookie {
			end = next
		}
		start = end + 1
	}
}

// nextCookie returns the offset of the separator before the next cookie where
// several Set-Cookie headers were joined, or len(text). A date has a comma too.
func nextCookie(text string) int {
	for i := until(text, 0, ",\n"); i < len(text); i = until(text, i+1, ",\n") {
		end := until(text, min(i+2, len(text)), "=;, \n")
		if text[i] == '\n' || strings.HasPrefix(text[i:], ", ") && end > i+2 && strings.HasPrefix(text[end:], "=") {
			return i
		}
	}
	return len(text)
}

func (s *scan) cookie(name, value string, at int) {
	if containsFold(s.Keep, name) {
		return
	}
	trimmed := strings.TrimLeft(value, " \t\"")
	at += len(value) - len(trimmed)
	value = strings.TrimRight(trimmed, " \t\r\"")
	s.report(Finding{
		Start: at, Name: strings.TrimSuffix("cookie."+name, "."), Value: value, Kind: "cookie", Place: name,
		Common: isSetting(name, value) && !containsFold(s.Fields, name),
	})
}
