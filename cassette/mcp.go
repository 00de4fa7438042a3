package cassette

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/tape"
)

// This file fits the matcher to MCP calls: the method is the key, and the params
// are a body that must match. Their digest is taken when lines are read, so that
// ignored fields need not have been known when recording.

const mcpKeyStart = exchange.MethodMCP + " mcp://"

// forMCP returns the session that answers the execution's calls to the server that call names.
func (s *session) forMCP(call *exchange.Call) *session {
	server, _ := exchange.MCPTarget(call.Request.URL)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byServer[server] == nil {
		own := newSession(s.library, s.execution, Match{})
		own.match = Match{
			Sequence: s.match.Sequence, Body: true, IgnoreFields: slices.Concat(s.match.IgnoreFields, s.execution.ScrubFields),
			mcp: true, origin: server,
		}
		own.withoutMasked = map[string]Match{}
		if s.byServer == nil {
			s.byServer = map[string]*session{}
		}
		s.byServer[server] = own
	}
	return s.byServer[server]
}

// mcpKey returns key without its server and its hash, and "" if it is not of an MCP call.
func mcpKey(key string) string {
	target, isMCP := strings.CutPrefix(key, mcpKeyStart)
	if !isMCP {
		return ""
	}
	_, method := exchange.MCPTarget(target)
	return tape.Key(exchange.MethodMCP, method)
}

// servesMCP reports whether a recorded key may be of the server that m keeps to.
// A line or a call that names no server goes with any.
func (m Match) servesMCP(key string) bool {
	target, isMCP := strings.CutPrefix(key, mcpKeyStart)
	server, _ := exchange.MCPTarget(target)
	return isMCP && (server == "" || m.origin == "" || server == m.origin)
}

// looseCalls returns the lines whose masks may stand for what the caller has in
// clear. Between two flows no mask does: each has its own lines.
func (s *session) looseCalls(q *query) (lines []int32, err error) {
	candidates, err := s.sameButForMasks(q)
	if err != nil {
		return nil, err
	}
	for _, i := range candidates {
		ofFlow := s.Entries[i].Group.Flow != ""
		if ofFlow && s.execution.Flow != "" || !ofFlow && !s.Entries[i].Searched {
			continue
		}
		line, err := s.Line(i)
		if err != nil {
			return nil, err
		}
		for _, span := range masktext.Find(line.Asked().Body) {
			if ofFlow { // its templates put these in, and this caller has no templates
				line.Searched = append(line.Searched, span.Name)
			}
		}
		if s.bodyFits(line, q) {
			lines = append(lines, i)
		}
	}
	return lines, nil
}

// sameButForMasks narrows the lines of q's method to those that equal it outside
// the members in which any of them has a mask. It spares each call a look at every line.
func (s *session) sameButForMasks(q *query) (lines []int32, err error) {
	key := q.keys[0]
	wider, known := s.withoutMasked[key]
	if !known {
		names := map[string]bool{}
		for _, i := range s.keyTable(s.match).withKey(key, len(s.Entries)) {
			line, err := s.Line(i)
			if err != nil {
				return nil, err
			}
			noteMaskedMembers(names, "", bodyValue(line.Asked()))
		}
		wider = s.match
		wider.IgnoreFields = slices.Concat(wider.IgnoreFields, slices.Sorted(maps.Keys(names)))
		s.withoutMasked[key] = wider
	}
	for _, body := range q.bodies {
		found, err := s.withBody(wider, key, wider.bodyDigest(body))
		if err != nil {
			return nil, err
		}
		lines = append(lines, found...)
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func noteMaskedMembers(names map[string]bool, name string, value any) {
	switch value := value.(type) {
	case string:
		if masktext.Has(value) {
			names[name] = true
		}
	case []any:
		for _, item := range value {
			noteMaskedMembers(names, name, item)
		}
	case *jsonv.Object:
		for _, member := range value.Members {
			noteMaskedMembers(names, member.Key, member.Value)
		}
	}
}

// nearestCall returns the line of q's method whose params differ least, where
// another tool differs more than any arguments; or else any MCP line.
func (s *session) nearestCall(q *query) []int32 {
	var best []int32
	least := math.MaxInt
	for _, i := range s.keyTable(s.match).withKey(q.keys[0], len(s.Entries)) {
		line, err := s.Line(i)
		if err != nil {
			return []int32{i} // reading it again reports it
		}
		distance := 0
		for _, change := range s.match.bodyChanges(line, q.bodies[0]) {
			if distance++; change.Path == "$.name" {
				distance += 1000
			}
		}
		if distance < least {
			best, least = []int32{i}, distance
		}
	}
	if best == nil {
		return s.nearest("", tape.Key(q.masked.Method, q.masked.URL))
	}
	return best
}

func mcpDifferences(line *tape.Line, asked exchange.Request) (parts []string) {
	server, method := exchange.MCPTarget(line.URL)
	askedServer, askedMethod := exchange.MCPTarget(asked.URL)
	if line.Method != exchange.MethodMCP {
		return []string{"it is no MCP call"}
	}
	if cmp.Or(server, askedServer) != cmp.Or(askedServer, server) {
		parts = append(parts, "server: recorded "+server+", asked "+askedServer)
	}
	if method != askedMethod {
		parts = append(parts, "method: recorded "+method+", asked "+askedMethod)
	}
	return parts
}
