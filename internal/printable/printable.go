// Package printable makes other people's text safe to show.
package printable

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// logCommand starts a command to GitHub Actions anywhere in a line of a job's log.
const logCommand = "##["

// Line returns s as one line that cannot steer a terminal and is legal in XML.
// Control characters, line separators, changes of writing direction and bytes
// that are not UTF-8 become \n, \r, \t, \xNN or \uNNNN, as does the bracket of ##[.
func Line(s string) string {
	s = strings.ReplaceAll(s, logCommand, `##\x5b`)
	var b strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if ' ' <= s[i] && s[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if escaped := escape(r, s[i:i+size]); escaped != "" {
			b.WriteString(s[copied:i])
			b.WriteString(escaped)
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	b.WriteString(s[copied:])
	return b.String()
}

// JSON returns encoded with the characters that [Line] escapes written as \uNNNN,
// which leaves its value as it is. encoded must be UTF-8.
func JSON(encoded []byte) []byte {
	if bytes.Contains(encoded, []byte(logCommand)) {
		encoded = bytes.ReplaceAll(encoded, []byte(logCommand), []byte(`##\u005b`))
	}
	var safe []byte
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r > '~' && steers(r) })
		if at < 0 && safe == nil {
			return encoded
		} else if at < 0 {
			return append(safe, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		safe, encoded = fmt.Appendf(append(safe, encoded[:at]...), `\u%04x`, r), encoded[at+size:]
	}
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF || 0x2028 <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// escape returns "" for a character that may stand. raw is not printable ASCII.
func escape(r rune, raw string) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case len(raw) == 1:
		return fmt.Sprintf(`\x%02x`, raw[0])
	case steers(r):
		return fmt.Sprintf(`\u%04x`, r)
	}
	return ""
}
