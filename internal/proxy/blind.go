package proxy

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/unescape"
)

// findMask returns a mask that a client is sending and its place, or "". The
// client may have kept it from an earlier replay, of which the recorder knows
// nothing. In a URL or a body only a credential's name counts, since Markdown
// has ***words*** too.
func findMask(r exchange.Request) string {
	decoded := http.Header{}
	for name, values := range r.Header {
		decoded[name] = []string{unescape.Decode(unescape.Percent, strings.Join(values, "\n")).Text}
	}
	if user, password, ok := (&http.Request{Header: r.Header}).BasicAuth(); ok {
		decoded.Set("Authorization", user+":"+password)
	}
	return cmp.Or(
		r.FindMask(func(name string) bool {
			return strings.HasPrefix(name, "env.") || strings.HasPrefix(name, "derived.") || name != "" && new(detect.Rules).IsMaskName(name)
		}),
		exchange.Request{Header: decoded}.FindMask(func(name string) bool { return name != "" }),
	)
}
