package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/weburl"
)

// These find credentials that masking leaves, since a wrong guess there spoils a
// recording. Here it costs only a variable.
var (
	keyName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:(?:.+[-_])?key|app_?id|x-session)$`) })
	notKey   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)idempoten|websocket|public`) })
	keyValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w+=-]{16,}$`) })
	// keyPath matches the webhooks of Slack and Discord, and Telegram's bots.
	keyPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`/(?:services/T[A-Z\d]+/B[A-Z\d]+/|api/(?:v\d+/)?webhooks/\d+/|bot)((?:\d+:)?[\w-]{24,})`)
	})
	numberMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\s*"([\w-]+)"\s*:\s*(\d{4,})\b`) })
)

// learnKeys makes secrets of the keys in r's URL and headers.
func (h *hider) learnKeys(r *Request) {
	path, query, _ := strings.Cut(r.URL, "?")
	if match := keyPath().FindStringSubmatch(path); match != nil && strings.ContainsAny(match[0], "0123456789") {
		h.masker.Add("token", match[1])
	}
	for _, pair := range slices.Concat(weburl.ParseQuery(query), r.Headers) {
		named := keyName().MatchString(pair.Name) && !notKey().MatchString(pair.Name) && !h.masker.Keeps(pair.Name)
		if named && keyValue().MatchString(pair.Value) && strings.ContainsAny(pair.Value, "0123456789") {
			h.masker.Add(pair.Name, pair.Value)
		}
	}
}

// withNumbers adds to the spans of a JSON body each number under a credential's name, such as a PIN.
func (h *hider) withNumbers(body string, spans []masktext.Span) (all []masktext.Span) {
	for _, at := range numberMember().FindAllStringSubmatchIndex(body, -1) {
		number := masktext.Span{Name: body[at[2]:at[3]], Start: at[4], End: at[5]}
		for ; len(spans) > 0 && spans[0].End <= number.Start; spans = spans[1:] {
			all = append(all, spans[0])
		}
		if (len(spans) == 0 || spans[0].Start >= number.End) && h.masker.CredentialHeader(number.Name) {
			all = append(all, number)
		}
	}
	return append(all, spans...)
}

// isFiller reports whether password is one that APIs ask for when the user name is the key.
func isFiller(user, password string) bool {
	return len(user) >= 8 && !strings.Contains(user, "@") && slices.Contains([]string{"x", "X", "x-oauth-basic", "api_token"}, password)
}
