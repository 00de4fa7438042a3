package traffic

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/weburl"
)

// Redacted stands for a value that is not kept.
const Redacted = "[redacted]"

const (
	maxBody        = 64 << 10
	sensitiveWords = `pass|secret|token|otp|api[_-]*key`
)

var (
	sensitiveKey  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + sensitiveWords) })
	sensitiveText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:` + sensitiveWords + `)[\w-]*["']?\s*[:=>]`) })

	// Some words count as a whole segment, and others also as a part of one, as in reset-password.
	authSegment = sync.OnceValue(func() *regexp.Regexp {
		whole := `/(?:authenticate|authorize|register|oauth2?|sso|sessions?)(?:$|[/.;])`
		part := `[/_-](?:auth|token|password|log[_-]?in|sign[_-]?(?:in|up))(?:$|[/.;_-])`
		return regexp.MustCompile(whole + "|" + part)
	})
	logoutWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[/._?&-]|action=)(?:log[_-]?o(?:ut|ff)|sign[_-]?out)`)
	})

	// A number, a UUID or other long hex, or a long word with a digit in it.
	idSegment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\d+|[0-9a-fA-F-]{16,}|(?:[a-z]+_)?[A-Za-z0-9]*\d[A-Za-z0-9]{12,}|(?:[a-z]+_)?[A-Za-z0-9]{12,}\d[A-Za-z0-9]*)$`)
	})
)

// Route returns a path without its query, and with its ids folded to ":id".
func Route(target string) string {
	target, _, _ = strings.Cut(target, "?")
	segments := strings.Split(target, "/")
	for i, segment := range segments {
		if masktext.Has(segment) || idSegment().MatchString(segment) {
			segments[i] = ":id"
		}
	}
	return strings.Join(segments, "/")
}

// asServed returns a path without its query, in lower case and as a server would route it.
func asServed(target string) string {
	if wire, err := weburl.Wire("http://host" + target); err == nil {
		target = wire.Path
	}
	return path.Clean(strings.ToLower(target))
}

// UnderAuth reports whether a path is about logging in or out: by one of its segments, or by lying under one of more.
func UnderAuth(target string, more []string) bool {
	served := asServed(target)
	return authSegment().MatchString(served) || LogsOut(target) || slices.ContainsFunc(more, func(prefix string) bool {
		return strings.HasPrefix(served+"/", strings.TrimSuffix(asServed(prefix), "/")+"/")
	})
}

// LogsOut reports whether a path ends a session, as some do even for a GET.
func LogsOut(target string) bool {
	_, query, _ := strings.Cut(strings.ToLower(target), "?")
	return logoutWord().MatchString(asServed(target) + "?" + query)
}

func withoutSeparators(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
}

// isAsset reports whether an answer is part of a page, and not of an API.
func isAsset(target, contentType string) bool {
	extensions := strings.Fields(".js .mjs .css .map .ico .png .jpg .jpeg .gif .svg .webp .avif .woff .woff2 .ttf .otf .eot .wasm .webmanifest .html")
	return slices.Contains(extensions, strings.ToLower(path.Ext(target))) ||
		slices.ContainsFunc([]string{"image/", "font/", "audio/", "video/", "text/css", "javascript"}, func(kind string) bool {
			return strings.Contains(strings.ToLower(contentType), kind)
		})
}

// keptBody returns what is kept of a masked request's body, and whether that is only its start.
func keptBody(r exchange.Request) (body any, cut bool) {
	parsed, _ := jsonv.Parse(strings.TrimPrefix(r.Body, "\uFEFF"))
	switch kind := jsonv.TypeName(parsed); {
	case r.Parts != nil:
		return Redacted, false
	case r.Body == "":
		return nil, false
	case kind == "object" || kind == "array":
		body = redact(parsed)
	case strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "x-www-form-urlencoded"):
		body = redactForm(r.Body)
	case sensitiveText().MatchString(r.Body):
		return Redacted, false // there is no telling where the value ends
	default:
		body = r.Body
	}
	if text := jsonv.Text(body); len(text) > maxBody {
		return printable.Prefix(text, maxBody), true
	}
	return body, false
}

func isSensitive(key string) bool { return sensitiveKey().MatchString(withoutSeparators(key)) }

func redact(v any) any {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			redact(item)
		}
	case *jsonv.Object:
		for i, m := range v.Members {
			if isSensitive(m.Key) {
				v.Members[i].Value = Redacted
			} else {
				redact(m.Value)
			}
		}
	}
	return v
}

func redactForm(form string) string {
	fields := strings.Split(form, "&")
	for i, field := range fields {
		name, _, hasValue := strings.Cut(field, "=")
		decoded, _ := url.QueryUnescape(name)
		if !isSensitive(cmp.Or(decoded, name)) {
			continue
		}
		if fields[i] = Redacted; hasValue {
			fields[i] = name + "=" + Redacted
		}
	}
	return strings.Join(fields, "&")
}
