package proxy

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/reply"
)

// A Reverse is a server that stands in front of one upstream.
type Reverse struct {
	Relay *Relay

	// Origin and Base, a path with no slash at its end, are what the server's root stands for.
	Origin, Base string

	Records      func(path string) bool // the other paths only pass through
	RewriteLinks bool
}

func (p *Reverse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	self := "http://" + r.Host
	links := reply.Links{From: []string{p.Origin + p.Base}, To: self}
	way := passage{
		origin: p.Origin, target: p.Base + listen.Target(r), record: p.Records(r.URL.Path),
		editReply: func(recorded *reply.Reply) {
			if p.adopt(recorded.Header); p.RewriteLinks {
				links.Rewrite(recorded)
			}
		},
		editResponse: func(response *http.Response) error {
			if p.adopt(response.Header); p.RewriteLinks {
				return links.RewriteLive(response)
			}
			return nil
		},
	}
	r = r.Clone(r.Context())
	r.Host = ""
	// The upstream's check for forged requests must see its own pages as its own.
	if r.Header.Get("Origin") == self {
		r.Header.Set("Origin", p.Origin)
	}
	if page, ok := strings.CutPrefix(r.Header.Get("Referer"), self+"/"); ok {
		r.Header.Set("Referer", p.Origin+p.Base+"/"+page)
	}
	// A recorded 304 would be of use only to the browser that has the body in its cache.
	if way.record && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		r.Header.Del("If-None-Match")
		r.Header.Del("If-Modified-Since")
	}
	p.Relay.serve(w, r, way)
}

// adopt makes the upstream's cookies and redirects hold for this server's root.
func (p *Reverse) adopt(header http.Header) {
	reply.AdoptCookies(header, p.Base)
	rest, below := strings.CutPrefix(header.Get("Location"), p.Base)
	if below && p.Base != "" && (rest == "" || strings.ContainsAny(rest[:1], "/?#")) {
		header.Set("Location", "/"+strings.TrimLeft(rest, `/\`))
	}
}

// Paths returns a test for paths that match a pattern of include, if it has any,
// and none of exclude. A pattern matches a path and all below it; * stands for any text.
func Paths(include, exclude []string) func(path string) bool {
	compile := func(patterns []string) *regexp.Regexp {
		var choices []string
		for _, pattern := range patterns {
			quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(pattern, "/"), "\uFFFD"))
			choices = append(choices, strings.ReplaceAll(quoted, `\*`, ".*"))
		}
		return regexp.MustCompile(`(?s)^/?(?:` + strings.Join(choices, "|") + `)(?:/|$)`)
	}
	included, excluded := compile(include), compile(exclude)
	return func(path string) bool {
		return (len(include) == 0 || included.MatchString(path)) && (len(exclude) == 0 || !excluded.MatchString(path))
	}
}
