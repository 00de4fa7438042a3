package printable

import (
	"strings"
	"unicode/utf8"
)

// Prefix returns at most limit bytes of s, ending at a whole character. Where
// it can, it ends between words too: a secret that is only learnt later could
// not be found in half of one.
func Prefix(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	from := max(limit/2, limit-4096)
	if i := strings.LastIndexAny(s[from:limit], " \t\n\",&;<>"); i >= 0 {
		return s[:from+i+1]
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Cut is [Prefix] with an ellipsis in place of what is left out.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Prefix(s, limit) + "…"
}
