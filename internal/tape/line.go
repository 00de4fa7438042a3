// Package tape is the cassette's file format, version 1: one line, and an
// index over many. Package cassette matches and records on top of it.
//
// A line that one release writes, every later release reads.
package tape

import (
	"maps"
	"mime"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/stream"
)

// Version is the highest line version that this release knows.
const Version = 1

// Path returns the file that a cassette's name means: the name itself if it
// ends in .jsonl, and else cassette.jsonl in that folder.
func Path(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".jsonl") {
		return name
	}
	return filepath.Join(name, "cassette.jsonl")
}

// A Line is one answer. docs/cassettes.md describes its fields.
type Line struct {
	V        int               `json:"v"`
	Method   string            `json:"method"`
	URL      string            `json:"url"`
	Status   int               `json:"status"`
	Headers  map[string]string `json:"headers"`
	BodyText string            `json:"bodyText"`

	Flow  string `json:"flow,omitempty"`
	Step  string `json:"step,omitempty"`
	Env   string `json:"env,omitempty"`
	Data  string `json:"data,omitempty"`
	Row   int    `json:"row,omitzero"`
	Again bool   `json:"again,omitzero"`

	Request *Request `json:"request,omitzero"` // nil only in a line from klaus

	BodyBase64   []byte              `json:"bodyBase64,omitempty"`
	BodyOmitted  bool                `json:"bodyOmitted,omitzero"`
	HeaderValues map[string][]string `json:"headerValues,omitempty"`
	HeaderBase64 map[string][][]byte `json:"headerBase64,omitempty"`

	Generated  map[string][]string `json:"generated,omitempty"`
	Vars       map[string]string   `json:"vars,omitempty"`
	Masked     []string            `json:"masked,omitempty"`
	Searched   []string            `json:"searched,omitempty"`
	Veiled     []string            `json:"veiled,omitempty"`
	Held       []string            `json:"held,omitempty"`
	Lookalikes []string            `json:"lookalikes,omitempty"`

	Kind     string           `json:"kind,omitempty"`
	Events   []stream.Event   `json:"events,omitzero"`
	Messages []string         `json:"messages,omitzero"`
	Document string           `json:"document,omitempty"`
	Matched  []exchange.Fetch `json:"matched,omitzero"`

	// Unknown keeps the fields of later releases through a rewrite.
	Unknown jsontext.Value `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
}

// A Request is what a line keeps of the request besides its method and URL.
type Request struct {
	Headers  map[string]string `json:"headers,omitempty"`
	BodyText string            `json:"bodyText,omitempty"`
	Parts    []exchange.Part   `json:"parts,omitempty"`
	SHA256   string            `json:"sha256,omitempty"`

	Unknown jsontext.Value `json:",embed"` //nolint:staticcheck // as in Line
}

// NewLine returns the line for a call that has been sealed.
func NewLine(call *exchange.Call, notes exchange.Notes) *Line {
	owner := call.Execution.Owner
	l := &Line{
		V: Version, Flow: owner.Flow, Step: call.Step, Env: owner.Env, Data: owner.Data, Row: owner.Row,
		Again: call.Again, Kind: call.Kind, Request: &Request{},
		Generated: notes.Generated, Vars: notes.Vars, Masked: notes.Masked, Veiled: notes.Veiled, Held: notes.Held,
	}
	l.fill(call.Sealed())
	l.maskNotes(call.Execution.Masker)
	return l
}

func (l *Line) fill(s exchange.Sealed) {
	l.Method, l.URL, l.Searched = s.Request.Method, s.Request.URL, s.Searched
	if l.Request != nil {
		unknown := l.Request.Unknown
		l.Request = storedRequest(s.Request)
		l.Request.Unknown = unknown
	}
	a := s.Answer
	l.Status, l.BodyText, l.BodyBase64, l.BodyOmitted = a.Status, a.Text, a.Binary, a.Omitted
	if a.Binary != nil {
		l.BodyText = ""
	}
	l.Events, l.Messages, l.Lookalikes = a.Events, a.Messages, a.Lookalikes
	if l.Matched = a.Matched; a.Matched != nil {
		l.Document, l.BodyText = a.Text, ""
	}

	l.Headers, l.HeaderValues, l.HeaderBase64 = make(map[string]string, len(a.Header)), nil, nil
	for name, values := range a.Header {
		name = strings.ToLower(name)
		l.Headers[name] = strings.Join(values, ", ")
		switch {
		case !utf8.ValidString(l.Headers[name]):
			for _, value := range values {
				l.HeaderBase64 = with(l.HeaderBase64, name, append(l.HeaderBase64[name], []byte(value)))
			}
		case len(values) > 1:
			l.HeaderValues = with(l.HeaderValues, name, values)
		}
	}
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

func storedRequest(r exchange.Request) *Request {
	stored := &Request{BodyText: r.Body, Parts: r.Parts}
	if contentType := r.Header.Get("Content-Type"); contentType != "" {
		if exchange.IsMultipart(contentType) {
			contentType, _, _ = mime.ParseMediaType(contentType) // the boundary is new each time
		}
		stored.Headers = with(stored.Headers, "content-type", contentType)
	}
	if accept := r.Header.Values("Accept"); len(accept) > 0 {
		stored.Headers = with(stored.Headers, "accept", strings.Join(accept, ", "))
	}
	if r.Body != "" {
		stored.SHA256 = exchange.Hash([]byte(r.Body))
	} else if r.Parts != nil {
		stored.SHA256 = exchange.Hash(encode(r.Parts))
	}
	return stored
}

// Owner returns who recorded the line.
func (l *Line) Owner() exchange.Owner {
	return exchange.Owner{Flow: l.Flow, Env: l.Env, Data: l.Data, Row: l.Row}
}

// Asked returns the request, as far as the line keeps it.
func (l *Line) Asked() exchange.Request {
	r := exchange.Request{Method: l.Method, URL: l.URL}
	if l.Request != nil {
		r.Header, r.Body, r.Parts = header(l.Request.Headers), l.Request.BodyText, l.Request.Parts
	}
	return r
}

// Answer returns the recorded answer.
func (l *Line) Answer() *exchange.Answer {
	a := &exchange.Answer{
		Status: l.Status, Header: header(l.Headers), Text: l.BodyText, Omitted: l.BodyOmitted,
		Events: l.Events, Messages: l.Messages,
		Lookalikes: l.Lookalikes, Veiled: l.Veiled, Held: l.Held, Bare: l.Request == nil,
	}
	if l.Kind == exchange.KindVisit {
		a.Text, a.Matched = l.Document, append([]exchange.Fetch{}, l.Matched...)
	}
	for name, values := range l.HeaderValues {
		a.Header[http.CanonicalHeaderKey(name)] = values
	}
	for name, values := range l.HeaderBase64 {
		a.Header.Del(name)
		for _, value := range values {
			a.Header.Add(name, string(value))
		}
	}
	if l.BodyBase64 != nil {
		a.SetBody(l.BodyBase64)
	}
	return a
}

func header(joined map[string]string) http.Header {
	h := make(http.Header, len(joined))
	for name, value := range joined {
		h[http.CanonicalHeaderKey(name)] = []string{value}
	}
	return h
}

// Encode returns the line with its newline. Equal lines give equal bytes.
func (l *Line) Encode() []byte { return append(encode(l), '\n') }

func encode(v any) []byte {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		panic(err) // every field of a line can be encoded
	}
	return data
}

func decode(data []byte, v any) error {
	return json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Decode parses one line. Its error never quotes the line.
func Decode(data []byte) (*Line, error) {
	if _, err := readHead(data); err != nil {
		return nil, err
	}
	return decodeChecked(data)
}

func decodeChecked(data []byte) (*Line, error) {
	if !utf8.Valid(data) {
		return nil, jsonl.ErrEncoding
	}
	l := new(Line)
	if err := decode(data, l); err != nil {
		return nil, explain(err)
	}
	if l.V == 0 && ofForage(l.Kind) {
		l.fromForage()
	}
	l.Method = strings.ToUpper(l.Method)
	return l, nil
}

// unknowns returns the fields of later releases, by the object that holds them.
func (l *Line) unknowns() []*jsontext.Value {
	places := []*jsontext.Value{&l.Unknown}
	if l.Request != nil {
		places = append(places, &l.Request.Unknown)
	}
	return slices.DeleteFunc(places, func(fields *jsontext.Value) bool { return len(*fields) == 0 })
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
