package conform

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/weburl"
)

// A route is an operation under one server.
type route struct {
	*operation
	origin   string    // "" if the server is relative
	segments []segment // the server's base path, then the operation's
	base     int       // how many are the server's
	shared   int       // base, and those that most of the spec's paths start with
	slash    bool      // the path ends in one
}

// A segment is a part of a path between slashes. Its holes are a template's
// {parameters}, or a request's masks.
type segment struct {
	text  string
	holes []masktext.Span
}

// split returns the decoded segments of a path.
func split(text string, holes func(string) []masktext.Span) []segment {
	var segments []segment
	for part := range strings.SplitSeq(path.Clean("/"+text), "/") {
		if part = openapi.Unescape(part); part != "" {
			segments = append(segments, segment{part, holes(part)})
		}
	}
	return segments
}

func parameters(text string) (holes []masktext.Span) {
	start := -1
	for i, c := range []byte(text) {
		if c == '{' {
			start = i
		} else if c == '}' && start >= 0 {
			holes, start = append(holes, masktext.Span{Start: start, End: i + 1}), -1
		}
	}
	return holes
}

// weight orders the segments of templates: a literal first, then by the text around the holes.
func (s segment) weight() int {
	if s.holes == nil {
		return math.MaxInt
	}
	n := len(s.text)
	for _, hole := range s.holes {
		n -= hole.End - hole.Start
	}
	return n
}

// addresses returns a server's URL as written, with its defaults, and with each listed value in turn.
func addresses(server openapi.Server) []string {
	const most = 100
	all := []string{server.URL, server.Address()}
	for name, variable := range server.Variables {
		for _, value := range variable.Enum[:min(len(variable.Enum), most)] {
			all = append(all, openapi.Server{URL: strings.ReplaceAll(server.URL, "{"+name+"}", value), Variables: server.Variables}.Address())
		}
		if variable.Enum != nil && strings.Contains(basePath(server.URL), "{"+name+"}") {
			all[0] = all[1] // it takes no other value
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// basePath returns the path of a server's URL, which may lack its scheme or its whole origin.
func basePath(address string) string {
	_, rest, absolute := strings.Cut(address, "//")
	if !absolute {
		rest = address
	}
	first, below, _ := strings.Cut(rest, "/")
	isHost := strings.Contains(strings.TrimRight(first, ".0123456789"), ".") // unlike "." and "v1.2"
	if absolute || isHost || strings.HasPrefix(first, "{") || strings.Contains(first, ":") {
		return below
	}
	return rest
}

// addRoutes lists the ways in which a spec's operations are reached.
func (c *Checker) addRoutes(operations []*operation) {
	paths, starts := make([][]segment, len(operations)), map[string]int{}
	eachStart := func(segments []segment, visit func(start string)) {
		start := ""
		for _, s := range segments[:min(len(segments), 8)] {
			if s.holes != nil {
				return
			}
			start += "/" + s.text
			visit(start)
		}
	}
	for i, op := range operations {
		// Some specs tell operations on one path apart by a query or a fragment.
		paths[i] = split(op.Path[:strings.IndexAny(op.Path+"?", "?#")], parameters)
		eachStart(paths[i], func(start string) { starts[start]++ })
	}
	bases := map[*openapi.Server][]route{} // operations mostly share one list of servers
	for i, op := range operations {
		shared := 0
		eachStart(paths[i], func(start string) {
			if 2*starts[start] > len(operations) {
				shared++
			}
		})
		if bases[&op.Servers[0]] == nil {
			bases[&op.Servers[0]] = c.bases(op.Servers)
		}
		for _, r := range bases[&op.Servers[0]] {
			r.operation, r.segments, r.shared, r.slash = op, slices.Concat(r.segments, paths[i]), r.base+shared, strings.HasSuffix(op.Path, "/")
			c.routes[op.Method] = append(c.routes[op.Method], r)
		}
	}
}

// bases returns the start of a route for each address of servers.
func (c *Checker) bases(servers []openapi.Server) (bases []route) {
	const most = 64
	if c.BaseURL != "" {
		servers = []openapi.Server{{URL: c.BaseURL}}
	}
	for _, server := range servers {
		for _, address := range addresses(server) {
			origin, _, _ := weburl.Split(address)
			segments := split(basePath(address), parameters)
			if bases = append(bases, route{origin: origin, segments: segments, base: len(segments)}); len(bases) == most {
				return bases
			}
		}
	}
	return bases
}
