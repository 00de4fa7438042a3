package detect

import (
	"strings"

	"github.com/reprise/reprise/internal/jsontoken"
)

// This file has the ordinary names that their surroundings make a credential's.

// isGrant reports whether text[start:end], the value of a parameter "code", is an OAuth
// authorization code. Its length tells it from code=US&state=CA.
func isGrant(text string, start, end int) bool {
	const shortest, reach = 16, 2048
	if end-start < shortest {
		return false
	}
	before, after := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
	const stops = " \t\r\n\"'<>"
	for _, near := range [...]string{before[strings.LastIndexAny(before, stops)+1:], after[:until(after, 0, stops)]} {
		if strings.Contains(near, "state=") || strings.Contains(near, "grant_type=") {
			return true
		}
	}
	return false
}

// namesSecret reports whether url is that of one secret in a store: .../secrets/NAME.
func namesSecret(url string) bool {
	_, name, ok := strings.Cut(url[:until(url, 0, "?#")], "/secrets/")
	return ok && name != "" && !strings.Contains(name, "/")
}

// isGiteaToken reports whether the "sha1" member whose value is the current token
// is followed by "token_last_eight". Anywhere else it is a checksum.
func (w *walk) isGiteaToken() bool {
	start, end := jsontoken.Next(w.doc, w.end)
	return w.doc[w.start] == '"' && w.doc[start:end] == `"token_last_eight"`
}
