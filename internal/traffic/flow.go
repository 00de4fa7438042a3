package traffic

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
)

// A Login says how a written flow logs its user in.
type Login struct {
	Flow    string // the path from the written flow, with slashes
	Env     string // the environment that it asks for
	Headers []model.Field
}

// FileName returns a name for the entry's flow, without an extension.
func (e *Entry) FileName() string {
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(e.Method+" "+Route(e.Path)), 8)
	name := cmp.Or(strings.Join(words, "-"), "request")
	return name[:min(len(name), 80)]
}

// Flow returns a flow that repeats the request and asserts its status and shape,
// and the environment variables that it reads. Login is for an entry that has a user.
func (e *Entry) Flow(login Login) (text []byte, env []string, err error) {
	switch {
	case e.BodyCut:
		return nil, nil, errors.New("its body was cut")
	case e.Body.Any == Redacted:
		return nil, nil, errors.New("its body was not kept")
	case e.UnknownUser:
		return nil, nil, errors.New("its caller is unknown; drift.user says how the proxy finds out")
	case e.User != nil && login.Flow == "":
		return nil, nil, errors.New("it was made by a user, and the config has no drift.login")
	case !strings.HasPrefix(e.Path, "/"):
		return nil, nil, errors.New("its path does not start with /")
	}
	w := &flowWriter{env: []string{"BASE_URL"}}
	title := e.Method + " " + Route(e.Path)
	steps, headers := &yaml.Node{Kind: yaml.SequenceNode}, mapping()
	if e.ContentType != "" {
		add(headers, "Content-Type", w.text(e.ContentType, ""))
	}
	if e.Accept != "" {
		add(headers, "Accept", w.text(e.Accept, ""))
	}
	top := mapping("name", scalar(title))
	if e.User != nil {
		if top = mapping("name", scalar(title+" as "+e.User.ID)); login.Env != "" {
			add(top, "env", scalar(login.Env))
		}
		with := mapping("user", w.text(e.User.ID, "user"), "baseUrl", scalar("{{baseUrl}}"))
		steps.Content = append(steps.Content, mapping("name", scalar("log in"), "call", scalar(login.Flow), "with", with))
		for _, header := range login.Headers {
			add(headers, header.Name, scalar(header.Value.Source()))
		}
	}
	url := w.text(e.Path, "")
	url.Value = "{{baseUrl}}" + url.Value
	request := mapping("method", scalar(e.Method), "url", url)
	if len(headers.Content) > 0 {
		add(request, "headers", headers)
	}
	if e.Body.Any != nil {
		add(request, "body", w.value(e.Body.Any, ""))
	}
	assert := mapping("status", w.value(jsonv.Int(e.Status), ""))
	if e.Shape.Any != nil {
		add(assert, "shape", shapeNode(e.Shape.Any, true))
	}
	steps.Content = append(steps.Content, mapping("name", scalar(title), "request", request, "assert", assert))
	add(top, "vars", mapping("baseUrl", scalar("{{env.BASE_URL}}")))
	add(top, "steps", steps)

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(top), encoder.Close())
	return out.Bytes(), w.env, err
}

func mapping(pairs ...any) *yaml.Node {
	m := &yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(pairs, 2) {
		add(m, pair[0].(string), pair[1].(*yaml.Node))
	}
	return m
}

func add(m *yaml.Node, key string, value *yaml.Node) {
	m.Content = append(m.Content, scalar(key), value)
}

// scalar quotes all but the plainest text: the encoder's own choice of style can change it.
func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`{}[]<>"'#\`, r) }) || text == "" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// shapeNode leaves out lengths, which an assertion does not look at.
func shapeNode(s any, wrapper bool) *yaml.Node {
	object, ok := s.(*jsonv.Object)
	if s == nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	} else if !ok {
		return scalar(jsonv.Text(s))
	}
	n := mapping()
	for _, m := range object.Members {
		if !wrapper || m.Key != "length" {
			add(n, m.Key, shapeNode(m.Value, !wrapper || m.Key == "array"))
		}
	}
	return n
}

// A flowWriter turns recorded values into templates that give them back.
type flowWriter struct{ env []string }

func (w *flowWriter) value(v any, key string) *yaml.Node {
	switch v := v.(type) {
	case string:
		return w.text(v, key)
	case []any:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v {
			n.Content = append(n.Content, w.value(item, key))
		}
		return n
	case *jsonv.Object:
		n := mapping()
		for _, m := range v.Members {
			add(n, m.Key, w.value(m.Value, m.Key))
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: jsonv.Compact(v)}
}

// text keeps what looks like a template as text, and reads from the environment what was not kept.
func (w *flowWriter) text(text, key string) *yaml.Node {
	var out strings.Builder
	var names []string
	literal := strings.NewReplacer("{", `{{ "{" }}`, "<<", `{{ "<<" }}`)
	for {
		span, found := masktext.Next(text, 0)
		if i := strings.Index(text, Redacted); i >= 0 && (!found || i < span.Start) {
			span, found = masktext.Span{Start: i, End: i + len(Redacted)}, true
		}
		if !found {
			span.Start = len(text)
		}
		before := text[:span.Start]
		if strings.Contains(before, "{{") || strings.Contains(before, "<<") || found && strings.HasSuffix(before, "{") {
			out.WriteString(literal.Replace(before))
		} else {
			out.WriteString(before)
		}
		if !found {
			break
		}
		// In a query or a form, the value follows its name, and must be encoded.
		field, inForm := strings.CutSuffix(before[strings.LastIndexAny(before, "?&")+1:], "=")
		name := envName(cmp.Or(strings.TrimPrefix(span.Name, "env."), key, field))
		if names = append(names, name); inForm && key == "" {
			fmt.Fprintf(&out, "{{ urlEncode(env.%s) }}", name)
		} else {
			fmt.Fprintf(&out, "{{env.%s}}", name)
		}
		if text = text[span.End:]; !slices.Contains(w.env, name) {
			w.env = append(w.env, name)
		}
	}
	n := scalar(out.String())
	if names != nil {
		n.LineComment = "not recorded: set " + strings.Join(names, " and ")
	}
	return n
}

// envName has a prefix, so that a recorded key cannot make a flow send any variable of its choice.
func envName(key string) string {
	words := regexp.MustCompile(`[A-Z]*[a-z0-9]+|[A-Z]+`).FindAllString(key, -1)
	return "RECORDED_" + strings.ToUpper(cmp.Or(strings.Join(words, "_"), "VALUE"))
}
