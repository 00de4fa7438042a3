// Package draft writes flows for the commands that make them.
//
// Every string of a [Flow] is text, and is sent as it stands, whatever YAML or
// a template would make of it. The exceptions are its slots: words that only
// the Flow can issue, which come through parsing and masking unchanged, and
// are written as templates.
package draft

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/weburl"
)

// A Flow is a flow to be written. Empty fields are left out.
type Flow struct {
	Name, Description string
	Environment       string
	Tags              []string
	HTTP              jsonv.Object
	Streams           bool // replay.streams
	Vars              Pairs
	Steps             []Step

	// EnvComment, if set, starts a comment that names the env variables of a line.
	EnvComment string

	slots
}

// A Step has a Request, or else calls another flow.
type Step struct {
	Name    string
	Call    string
	With    Pairs
	Request *Request
	Status  []string // codes, or classes such as 2xx
	Shape   any
}

// A Request has at most one of Body, Parts and File.
type Request struct {
	Method, URL string
	Headers     Pairs // those of one name are joined
	Auth        Auth
	Body        any // a jsonv value; a string is the text to send
	Parts       []Part
	File        string
	TimeoutMs   int
}

// An Auth is a kind of authentication, such as "basic", and its keys.
type Auth struct {
	Kind   string
	Fields Pairs
}

// Basic returns the Auth of HTTP Basic.
func Basic(username, password string) Auth {
	return Auth{"basic", Pairs{{Name: "username", Value: username}, {Name: "password", Value: password}}}
}

// Pairs are names and values, in order.
type Pairs []weburl.Pair

// Add appends a pair.
func (p *Pairs) Add(name, value string) { *p = append(*p, weburl.Pair{Name: name, Value: value}) }

// Get returns the first value of a name, in any case.
func (p Pairs) Get(name string) (value string, found bool) {
	for _, pair := range p {
		if strings.EqualFold(pair.Name, name) {
			return pair.Value, true
		}
	}
	return "", false
}

// Without returns the pairs of all other names.
func (p Pairs) Without(name string) Pairs {
	return slices.DeleteFunc(slices.Clone(p), func(pair weburl.Pair) bool { return strings.EqualFold(pair.Name, name) })
}

// YAML returns the flow's file, and the env variables that it reads.
func (f *Flow) YAML() (text string, env []string, err error) {
	w := &writer{Flow: f, read: map[string]bool{}}
	top := mapping()
	add(top, "name", w.label(f.Name))
	add(top, "description", w.label(f.Description))
	add(top, "tags", w.labels(f.Tags))
	add(top, "env", w.label(f.Environment))
	if len(f.HTTP.Members) > 0 {
		add(top, "http", w.value(&f.HTTP))
	}
	if f.Streams {
		replay := mapping()
		add(replay, "streams", w.value(true))
		add(top, "replay", replay)
	}
	add(top, "vars", w.pairs(f.Vars))
	steps := &yaml.Node{Kind: yaml.SequenceNode}
	for _, step := range f.Steps {
		steps.Content = append(steps.Content, w.step(step))
	}
	add(top, "steps", steps)

	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(top), encoder.Close())
	return out.String(), w.env, err
}

func (w *writer) step(s Step) *yaml.Node {
	n, assert := mapping(), mapping()
	add(n, "name", w.label(s.Name))
	add(n, "call", w.label(s.Call))
	add(n, "with", w.pairs(s.With))
	if s.Request != nil {
		add(n, "request", w.request(*s.Request))
	}
	if status := w.labels(s.Status); status != nil {
		for _, code := range status.Content {
			code.Tag, code.Style = "", 0
		}
		if len(s.Status) == 1 {
			status = status.Content[0]
		}
		add(assert, "status", status)
	}
	if s.Shape != nil {
		add(assert, "shape", tree(s.Shape, scalar))
	}
	if len(assert.Content) > 0 {
		add(n, "assert", assert)
	}
	return n
}

func (w *writer) request(r Request) *yaml.Node {
	n := mapping()
	add(n, "method", scalar(r.Method))
	add(n, "url", w.text(r.URL))
	r.Headers = joined(r.Headers)

	// An Authorization header clashes with the config's auth, which a step's own replaces.
	header, hasHeader := r.Headers.Get("Authorization")
	if token, isBearer := strings.CutPrefix(header, "Bearer "); isBearer && token != "" && token == strings.TrimSpace(token) {
		r.Headers, r.Auth = r.Headers.Without("Authorization"), Auth{"bearer", Pairs{{Name: "token", Value: token}}}
	} else if hasHeader {
		r.Auth = Auth{}
		add(n, "auth", scalar("none"))
	}
	if r.Auth.Kind != "" {
		auth := mapping()
		add(auth, r.Auth.Kind, w.pairs(r.Auth.Fields))
		add(n, "auth", auth)
	}

	key, body := w.body(&r)
	add(n, "headers", w.pairs(r.Headers))
	add(n, key, body)
	if r.TimeoutMs > 0 {
		add(n, "timeoutMs", w.value(jsonv.Int(r.TimeoutMs)))
	}
	return n
}

// joined gives each name one value, since a map has each key once.
func joined(headers Pairs) (unique Pairs) {
	values := map[string][]string{}
	for _, header := range headers {
		name := strings.ToLower(header.Name)
		if values[name] == nil {
			unique = append(unique, header)
		}
		values[name] = append(values[name], header.Value)
	}
	for i := range unique {
		name, separator := strings.ToLower(unique[i].Name), ", "
		if name == "cookie" {
			separator = "; "
		}
		unique[i].Value = strings.Join(values[name], separator)
	}
	return unique
}
