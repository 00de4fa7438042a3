package exchange

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
)

// An MCP call has this kind and this method. Its URL is mcp://SERVER/METHOD,
// where the server's name may be empty, and its body is the params. Sealing
// adds a query with their hash, so that the hash is never of a secret.
const (
	KindMCP   = "mcp"
	MethodMCP = "MCP"
)

// StatusMCPError is the status of a JSON-RPC error, whose body is {"error": ...}.
// A result has status 200, and is the body itself.
const StatusMCPError = http.StatusInternalServerError

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

// MCPRequest describes a call. Params is a jsonv value, or nil if there are none.
func MCPRequest(server, method string, params any) Request {
	r := Request{Method: MethodMCP, URL: "mcp://" + server + "/" + (&url.URL{Path: method}).EscapedPath(), Header: jsonHeader()}
	if params != nil {
		r.Body = jsonv.Compact(params)
	}
	return r
}

// MCPTarget returns the server and the method that a call's URL names.
func MCPTarget(callURL string) (server, method string) {
	callURL, _, _ = strings.Cut(strings.TrimPrefix(callURL, "mcp://"), "?")
	server, escaped, _ := strings.Cut(callURL, "/")
	if method, err := url.PathUnescape(escaped); err == nil {
		return server, method
	}
	return server, escaped
}

// MCPAnswer describes a result or, if failed, a JSON-RPC error object.
func MCPAnswer(value any, failed bool) *Answer {
	a := &Answer{Status: http.StatusOK, Header: jsonHeader()}
	if failed {
		a.Status, value = StatusMCPError, &jsonv.Object{Members: []jsonv.Member{{Key: "error", Value: value}}}
	}
	a.Text = jsonv.Compact(value)
	return a
}

// MCPValue is the reverse of MCPAnswer.
func (a *Answer) MCPValue() (value any, failed bool, err error) {
	value, err = jsonv.Parse(a.Text)
	failed = a.Status != http.StatusOK
	if body, ok := value.(*jsonv.Object); failed && ok && len(body.Members) == 1 {
		value = body.Members[0].Value // its name is a mask if some variable is set to "error"
	}
	return value, failed, err
}

// IsMCPHandshake reports whether method opens a conversation. Its params describe the client, and ask nothing.
func IsMCPHandshake(method string) bool { return method == "initialize" || method == "server/discover" }

// MCPParams returns what counts of a call's params. Clients differ in _meta, and in
// whether they send empty params or arguments, or none.
func (r Request) MCPParams() any {
	_, method := MCPTarget(r.URL)
	params, _ := jsonv.Parse(r.Body)
	object, isObject := params.(*jsonv.Object)
	switch {
	case params == nil || IsMCPHandshake(method):
		return &jsonv.Object{}
	case isObject:
		object.Members = slices.DeleteFunc(object.Members, func(m jsonv.Member) bool {
			return m.Key == "_meta" || m.Key == "arguments" && (m.Value == nil || jsonv.Equal(m.Value, &jsonv.Object{}))
		})
	}
	return params
}

// HashedURL returns an MCP call's URL with the SHA-256 of its method and params
// as they now are and, for the reader, the name of the tool or prompt.
func (r Request) HashedURL() string {
	base, _, _ := strings.Cut(r.URL, "?")
	_, method := MCPTarget(base)
	params, query := r.MCPParams(), url.Values{}
	object, _ := params.(*jsonv.Object)
	if name, found := object.Get("name"); found && !masktext.Has(jsonv.Text(name)) {
		query.Set("name", jsonv.Text(name))
	}
	call := &jsonv.Object{Members: []jsonv.Member{{Key: "method", Value: method}, {Key: "params", Value: canonical(params)}}}
	query.Set("sha256", Hash(jsonv.Append(nil, call)))
	return base + "?" + query.Encode()
}

// canonical sorts the keys of v in place, and spells its numbers one way.
func canonical(v any) any {
	switch v := v.(type) {
	case jsonv.Number:
		return v.Canonical()
	case []any:
		for i, item := range v {
			v[i] = canonical(item)
		}
	case *jsonv.Object:
		slices.SortFunc(v.Members, func(a, b jsonv.Member) int { return strings.Compare(a.Key, b.Key) })
		for i, m := range v.Members {
			v.Members[i].Value = canonical(m.Value)
		}
	}
	return v
}
