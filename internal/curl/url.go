package curl

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/unescape"
	"github.com/reprise/reprise/internal/weburl"
)

var errNotHTTP = errors.New("a request whose URL is not http or https is left out")

var (
	hasScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[A-Za-z][\w+.-]*://|data:|blob:)`) })
	// glob matches a list or a range, for which curl sends many requests.
	glob = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[^\\](?:\{[^{}]*,[^{}]*\}|\[(?:\d+-\d+|[A-Za-z]-[A-Za-z])(?::\d+)?\])`)
	})
	braces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\\]\{`) })
	// aHost tells a URL without a scheme from a stray word, such as the rest of an unquoted header.
	aHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[^/@]*@)?(?:localhost|[\w-]+:\d+|\[.*\]|[\d.]+\.\d+|[\pL\d.-]+\.\pL{2,12})(?:$|[:/?])|^[a-z][a-z\d-]*/`)
	})
)

// setURL sets r's URL, and moves its user info to r's auth.
func (t *transfer) setURL(r *draft.Request, url string) error {
	url, _, _ = strings.Cut(strings.TrimSpace(url), "#")
	if !t.noGlob {
		if glob().MatchString(url) {
			return errors.New("curl sends many requests for {a,b} or [1-9] in a URL; write out one, or add --globoff if it is text")
		} else if braces().MatchString(url) {
			t.warn("braces in a URL are kept as text; fill them in if they are a placeholder")
		}
		url = strings.NewReplacer(`\[`, "[", `\]`, "]", `\{`, "{", `\}`, "}").Replace(url)
	}
	scheme := hasScheme().FindString(url)
	rest := url[len(scheme):]
	switch fromVariable := strings.HasPrefix(url, "*") && t.flow.HasSlot(url); {
	case scheme == "" && fromVariable:
	case scheme == "" && !aHost().MatchString(t.withSample(url)):
		return errors.New("a word is neither an option nor a URL; put quotes around a value with spaces, and http:// before a bare host")
	case scheme == "":
		scheme = "http://"
	case !strings.EqualFold(scheme, "http://") && !strings.EqualFold(scheme, "https://"):
		return errNotHTTP
	}

	if at := strings.LastIndexByte(rest[:authorityEnd(rest)], '@'); at >= 0 {
		if user, password, _ := strings.Cut(rest[:at], ":"); r.Auth.Kind == "" {
			r.Auth = draft.Basic(unescape.Decode(unescape.Percent, user).Text, unescape.Decode(unescape.Percent, password).Text)
		}
		rest = rest[at+1:]
	}
	if _, err := weburl.Wire(scheme + rest); err != nil && !t.flow.HasSlot(rest[:authorityEnd(rest)]) {
		return errors.New("the URL has no valid host and port; in a password, write / ? # as %2F %3F %23")
	}

	rest, query, hasQuery := strings.Cut(rest, "?")
	if t.upload && scheme != "" && !strings.Contains(rest, "/") {
		rest += "/"
	}
	if t.upload && strings.HasSuffix(rest, "/") && r.File != "" {
		rest += strings.ReplaceAll(t.flow.Encode(path.Base(strings.ReplaceAll(r.File, `\`, "/"))), "+", "%20")
	}
	if more := strings.Join(t.query, "&"); more != "" && query != "" {
		query += "&" + more
	} else {
		query += more
	}
	if r.URL = scheme + rest; hasQuery || query != "" {
		r.URL += "?" + query
	}
	return nil
}

// withSample returns url with a digit for each variable, which fits a port as well as a name.
func (t *transfer) withSample(url string) string {
	if !t.flow.HasSlot(url) {
		return url
	}
	return regexp.MustCompile(`\$\w+`).ReplaceAllString(t.flow.Label(url), "1")
}

func authorityEnd(afterScheme string) int { return strings.IndexAny(afterScheme+"/", "/?") }
