package cassette

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/veil"
	"github.com/reprise/reprise/internal/weburl"
)

// Match says which recorded line answers a request. The zero value matches the
// method and the masked URL exactly; the first line wins and is never used up.
type Match struct {
	// Sequence gives repeats of a request the recorded answers in order, and
	// then the last again. A step prefers its own lines, then its flow's.
	Sequence bool

	// Body makes the body match too, by content: JSON in any key order, forms
	// in any order, multipart with any boundary.
	Body bool

	// SortedQuery lets query parameters match in any order.
	SortedQuery bool

	// IgnoreQuery names query parameters, and IgnoreFields members of a body
	// at any depth, that matching leaves out.
	IgnoreQuery, IgnoreFields []string

	anyOrigin bool
	origin    string // under mcp, a server's name
	mcp       bool
}

// within returns m as an execution's own settings change it.
func (m Match) within(e *exchange.Execution) Match {
	if names := e.Replay.Match; names != nil {
		m.Sequence, m.Body, m.SortedQuery = slices.Contains(names, "sequence"), slices.Contains(names, "body"), slices.Contains(names, "sorted-query")
	}
	if e.Replay.IgnoreQuery != nil {
		m.IgnoreQuery = e.Replay.IgnoreQuery
	}
	if e.Replay.IgnoreFields != nil {
		m.IgnoreFields = e.Replay.IgnoreFields
	}
	m.Sequence, m.Body = m.Sequence || e.Probe.Sequence, m.Body || e.Probe.Body
	m.anyOrigin, m.origin = e.AnyOrigin, e.Origin
	return m
}

// keyRules identifies the rules that change a key.
func (m Match) keyRules() string {
	return strconv.FormatBool(m.mcp) + strconv.FormatBool(m.SortedQuery) + strconv.FormatBool(m.anyOrigin) + m.origin + "\n" + strings.Join(m.IgnoreQuery, "\n")
}

// key returns a method and URL in the form in which equal means matching.
func (m Match) key(key string) string {
	if m.mcp {
		return mcpKey(key)
	}
	if m.anyOrigin {
		method, url, _ := strings.Cut(key, " ")
		key = tape.Key(method, target(url))
	}
	if !m.SortedQuery && len(m.IgnoreQuery) == 0 {
		return key
	}
	key, _, _ = strings.Cut(key, "#")
	base, query, _ := strings.Cut(key, "?")
	pairs := slices.DeleteFunc(weburl.ParseQuery(query), func(p weburl.Pair) bool { return slices.Contains(m.IgnoreQuery, p.Name) })
	if m.SortedQuery {
		slices.SortFunc(pairs, func(a, b weburl.Pair) int {
			if a.Name != b.Name {
				return strings.Compare(a.Name, b.Name)
			}
			return strings.Compare(a.Value, b.Value)
		})
	}
	return base + "?" + weburl.FormEncode(pairs)
}

// target returns the path and query of a URL as a server receives them. The
// flow that recorded it may have typed what a client encodes, such as a space.
func target(url string) string {
	_, path, query := weburl.Split(url)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	if query != "" {
		path += "?" + query
	}
	if strings.Trim(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/?&=-_") == "" {
		return path // no client spells it otherwise
	}
	if wire, err := weburl.Wire("http://host" + path); err == nil {
		return wire.RequestURI()
	}
	return path
}

// serves reports whether a recorded key is of the one origin that m keeps to, if any.
func (m Match) serves(key string) bool {
	if m.mcp {
		return m.servesMCP(key)
	}
	if m.origin == "" {
		return true
	}
	_, url, _ := strings.Cut(key, " ")
	recorded, _, _ := weburl.Split(url)
	wanted, _, _ := weburl.Split(m.origin)
	return recorded == wanted
}

// klausKey returns key as klaus masks it: an env value is a bare mask.
func klausKey(key string) string {
	var out strings.Builder
	end := 0
	for _, span := range masktext.Find(key) {
		if strings.HasPrefix(span.Name, "env.") {
			out.WriteString(key[end:span.Start] + masktext.Bare)
			end = span.End
		}
	}
	return out.String() + key[end:]
}

// fits reports whether text is recorded, given that a mask which was found by
// search may stand for any text: replay need not know that secret.
func fits(recorded string, searched []string, text, barred string) bool {
	spans := slices.DeleteFunc(masktext.Find(recorded), func(s masktext.Span) bool { return !slices.Contains(searched, s.Name) })
	return veil.Fits(recorded, spans, text, barred)
}

// bodyValue returns what a request's body says, whatever its spelling.
func bodyValue(r exchange.Request) any {
	if r.Method == exchange.MethodMCP {
		return r.MCPParams()
	}
	if r.Parts != nil {
		return partsValue(r.Parts)
	}
	if value, err := jsonv.Parse(r.Body); err == nil {
		return value
	}
	if strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "x-www-form-urlencoded") {
		return formValue(r.Body)
	}
	return r.Body
}

func partsValue(parts []exchange.Part) any {
	pairs := make([]weburl.Pair, len(parts))
	for i, p := range parts {
		pairs[i] = weburl.Pair{Name: p.Name, Value: p.Value}
		if p.IsFile() {
			pairs[i].Value = fmt.Sprintf("[%s, sha256 %.32s]", p.Describe(), p.SHA256)
		}
	}
	if len(pairs) == 1 && pairs[0].Name == "" {
		return pairs[0].Value
	}
	return fieldsValue(pairs)
}

func formValue(text string) any { return fieldsValue(weburl.ParseQuery(text)) }

// fieldsValue returns an object in which a repeated name has a sorted list.
func fieldsValue(pairs []weburl.Pair) any {
	fields := map[string][]any{}
	for _, p := range pairs {
		fields[p.Name] = append(fields[p.Name], p.Value)
	}
	object := &jsonv.Object{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values := fields[name]
		slices.SortFunc(values, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		member := jsonv.Member{Key: name, Value: values}
		if len(values) == 1 {
			member.Value = values[0]
		}
		object.Members = append(object.Members, member)
	}
	return object
}

// bodyChanges lists how a sent body differs from the one in line. A line from
// klaus does not know its body, and so takes any.
func (m Match) bodyChanges(line *tape.Line, sent any) []diff.Change {
	if line.Request == nil {
		return nil
	}
	return diff.Values(bodyValue(line.Asked()), sent, diff.Options{
		SkipKey: func(key string) bool { return slices.Contains(m.IgnoreFields, key) },
		Same: func(recorded, sent any) bool {
			text, isText := recorded.(string)
			return isText && len(line.Searched) > 0 && fits(text, line.Searched, jsonv.Text(sent), "")
		},
	})
}

// bodyDigest returns a text that bodies share if they match exactly.
func (m Match) bodyDigest(value any) string {
	return exchange.Hash(m.appendCanonical(nil, value))
}

func (m Match) appendCanonical(dst []byte, value any) []byte {
	switch value := value.(type) {
	case *jsonv.Object:
		dst = append(dst, '{')
		for _, member := range slices.SortedFunc(slices.Values(value.Members), func(a, b jsonv.Member) int { return strings.Compare(a.Key, b.Key) }) {
			if !slices.Contains(m.IgnoreFields, member.Key) {
				dst = append(m.appendCanonical(jsonv.AppendString(dst, member.Key), member.Value), ',')
			}
		}
		return append(dst, '}')
	case []any:
		dst = append(dst, '[')
		for _, item := range value {
			dst = append(m.appendCanonical(dst, item), ',')
		}
		return append(dst, ']')
	case jsonv.Number:
		return append(dst, value.Canonical()...)
	}
	return jsonv.Append(dst, value)
}
