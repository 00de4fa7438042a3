package runner

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/weburl"
)

// A jar holds one execution's cookies. Unlike net/http's, it keys them by exact
// host and port, which Domain never widens, and it works on masked URLs.
type jar []cookie

type cookie struct {
	host, path, name, value string
	secure                  bool
	expires                 time.Time // zero if it does not
}

// place returns where a URL leads. If a mask stands for its start, the path is unknown.
func place(url string) (host, path string, secure bool) {
	origin, path, _ := weburl.Split(url)
	scheme, host, absolute := strings.Cut(origin, "://")
	if !absolute {
		return origin, "", true
	}
	return host, path, scheme == "https" || scheme == "wss"
}

func (j *jar) store(url string, answer *exchange.Answer, replayed bool) {
	for _, line := range answer.Header["Set-Cookie"] {
		// net/http reads only the attributes: it refuses names and values, such as
		// JSON, that browsers take.
		pair, attributes, _ := strings.Cut(line, ";")
		name, text, named := strings.Cut(pair, "=")
		set, err := http.ParseSetCookie("a=b;" + attributes)
		if name = strings.TrimSpace(name); err != nil || !named || name == "" {
			continue
		}
		host, path, _ := place(url)
		c := cookie{host: host, path: set.Path, name: name, value: strings.TrimSpace(text), secure: set.Secure, expires: set.Expires}
		if !strings.HasPrefix(c.path, "/") {
			c.path = path[:max(strings.LastIndex(path, "/"), 0)]
		}
		now := time.Now()
		if replayed {
			// A recording does not age: only what had expired when it was made is gone.
			if now, err = http.ParseTime(answer.Header.Get("Date")); err != nil {
				now = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
			}
		}
		if set.MaxAge != 0 {
			c.expires = now.Add(time.Duration(min(set.MaxAge, 1<<30)) * time.Second)
		}
		*j = slices.DeleteFunc(*j, func(old cookie) bool { return old.host == c.host && old.path == c.path && old.name == c.name })
		if c.expires.IsZero() || c.expires.After(now) {
			if replayed {
				c.expires = time.Time{}
			}
			*j = append(*j, c)
		}
	}
}

// matching returns the cookies for a URL, those with longer paths first.
func (j jar) matching(url string) []cookie {
	host, path, secure := place(url)
	found := slices.DeleteFunc(slices.Clone(j), func(c cookie) bool {
		rest, below := strings.CutPrefix(path, strings.TrimSuffix(c.path, "/"))
		onPath := path == "" || below && (rest == "" || rest[0] == '/')
		return c.host != host || !onPath || c.secure && !secure || !c.expires.IsZero() && time.Now().After(c.expires)
	})
	slices.SortStableFunc(found, func(a, b cookie) int { return len(b.path) - len(a.path) })
	return found
}

// find returns the cookie that a capture means: the one for the URL, or else the host's newest.
func (j jar) find(url, name string) (string, bool) {
	host, _, _ := place(url)
	newest := slices.Clone(j)
	slices.Reverse(newest)
	candidates := slices.DeleteFunc(append(j.matching(url), newest...), func(c cookie) bool { return c.name != name })
	i := slices.IndexFunc(candidates, func(c cookie) bool { return c.host == host })
	if i < 0 {
		// On replay, one host may be spelt out in one URL and masked in another.
		i = slices.IndexFunc(candidates, func(c cookie) bool { return masktext.Has(host) || masktext.Has(c.host) })
	}
	if i < 0 {
		return "", false
	}
	return strings.Trim(candidates[i].value, `"`), true
}

// withCookies returns a request's headers with the jar's cookies after its own,
// if the jar is on, and whether one of them is a mask.
func (a *attempt) withCookies(m message) (header http.Header, blind bool) {
	if len(a.jar) == 0 || !setting(a.frame.http.Cookies, false) {
		return m.header, false
	}
	pairs := slices.Clone(m.header["Cookie"])
	for _, c := range a.jar.matching(m.url) {
		pairs = append(pairs, c.name+"="+c.value)
		blind = blind || a.memory != nil && masktext.Has(c.value)
	}
	if header = m.header.Clone(); len(pairs) > 0 {
		header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return header, blind
}
