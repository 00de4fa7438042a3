package detect

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// base64 scans an undecoded JSON string that is text in base64, as a file's content often is.
// It reports only what will be hunted, so that the plain text is masked alike.
func (s *scan) base64(digits string, at int) {
	const shortestSecret = 8
	if s.depth >= maxDepth || !startsAsBase64Text(digits) {
		return
	}
	data, err := base64.StdEncoding.DecodeString(digits)
	if err != nil || !utf8.Valid(data) {
		return
	}
	inner := scan{Rules: s.Rules, depth: s.depth + 1}
	inner.content(string(data), 0, inProse)
	for _, f := range inner.found {
		if f.Common || utf8.RuneCountInString(f.Value) < shortestSecret {
			continue
		}
		f.Start, f.End = at+f.Start*4/3, at+(f.End*4+2)/3
		f.Place = strings.TrimSpace("base64 " + f.Place)
		s.found = append(s.found, f)
	}
}

// startsAsBase64Text turns away ids, hashes and words by their first digits.
func startsAsBase64Text(digits string) bool {
	const sample = 16
	if len(digits) < sample || len(digits)%4 != 0 {
		return false
	}
	var data [sample]byte
	n, err := base64.StdEncoding.Decode(data[:], []byte(digits[:sample]))
	for _, c := range data[:n] {
		if c < ' ' && c != '\t' && c != '\r' && c != '\n' {
			return false
		}
	}
	return err == nil
}
