package weburl

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// The printable ASCII characters that each part of a URL encodes. Controls,
// the space and non-ASCII bytes are always encoded.
const (
	fragmentSet = "\"<>`"
	querySet    = "\"<>'#"
	pathSet     = "\"<>`#?{}"
	userInfoSet = pathSet + `/:;=@[\]^|`
)

// A Pair is a query parameter or a form field, decoded.
type Pair struct {
	Name, Value string
}

// ParseQuery decodes a query without its "?", or a form. It drops empty pieces,
// keeps a malformed "%", and turns invalid UTF-8 into U+FFFD.
func ParseQuery(query string) []Pair {
	var pairs []Pair
	for text := range strings.SplitSeq(query, "&") {
		if text != "" {
			name, value, _ := strings.Cut(text, "=")
			pairs = append(pairs, Pair{formDecode(name), formDecode(value)})
		}
	}
	return pairs
}

// FormEncode writes pairs, in order, as application/x-www-form-urlencoded.
// Masks come through unchanged.
func FormEncode(pairs []Pair) string {
	b := make([]byte, 0, 128)
	for i, p := range pairs {
		if i > 0 {
			b = append(b, '&')
		}
		b = appendForm(append(appendForm(b, p.Name), '='), p.Value)
	}
	return string(b)
}

// piece returns p's name with the whole encoded pair as its value.
func piece(p Pair) Pair { return Pair{p.Name, FormEncode([]Pair{p})} }

// setPieces joins pieces, after each entry of query has replaced the first piece
// of its name and removed the others, or else has been appended.
func setPieces(pieces, query []Pair) string {
	set := make(map[string]string, len(query)) // "" once written
	for _, p := range query {
		set[p.Name] = piece(p).Value
	}
	texts := make([]string, 0, len(pieces)+len(query))
	for _, p := range slices.Concat(pieces, query) {
		switch text, replaced := set[p.Name]; {
		case !replaced:
			texts = append(texts, p.Value)
		case text != "":
			texts, set[p.Name] = append(texts, text), ""
		}
	}
	return strings.Join(texts, "&")
}

func appendForm(b []byte, s string) []byte {
	for i := range len(s) {
		switch c := s[i]; {
		case isLetter(c) || isDigit(c) || c == '*' || c == '-' || c == '.' || c == '_':
			b = append(b, c)
		case c == ' ':
			b = append(b, '+')
		default:
			b = appendPercent(b, c)
		}
	}
	return b
}

func appendPercent(b []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(b, '%', digits[c>>4], digits[c&15])
}

func escape(s, set string) string {
	var b []byte
	done := 0
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && !isDigit(c) && (c <= ' ' || c > '~' || strings.IndexByte(set, c) >= 0) {
			b, done = appendPercent(append(b, s[done:i]...), c), i+1
		}
	}
	if done == 0 {
		return s
	}
	return string(b) + s[done:]
}

func formDecode(s string) string {
	s = percentDecode(strings.ReplaceAll(s, "+", " "))
	if !utf8.ValidString(s) {
		s, _ = unicode.UTF8.NewDecoder().String(s) // it replaces, and never fails
	}
	return s
}

// percentDecode leaves a malformed "%" as it is.
func percentDecode(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	b := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if decoded, err := hex.AppendDecode(b, []byte(s[i+1:i+3])); err == nil {
				b, i = decoded, i+2
				continue
			}
		}
		b = append(b, s[i])
	}
	return string(b)
}
