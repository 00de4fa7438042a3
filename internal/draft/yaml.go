package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/jsonv"
)

var (
	// opener matches what may open a template, and a last brace, which would join a slot's.
	opener = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{*<<+|\{\{+|\{$`) })
	// plainText is text in every version of YAML, unless the encoder knows it for a word such as null.
	plainText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z/_][ -~]*$`) })
)

// A writer makes the nodes of one flow, and notes the env variables that they read.
type writer struct {
	*Flow
	env  []string
	read map[string]bool
}

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

// add leaves out a nil value.
func add(m *yaml.Node, key string, value *yaml.Node) {
	if value != nil {
		m.Content = append(m.Content, scalar(key), value)
	}
}

// scalar quotes all but the plainest text: the encoder's own choice of style can change it.
func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD"), Style: yaml.DoubleQuotedStyle}
	switch {
	case plainText().MatchString(text) && !strings.ContainsAny(text, `{}<>#\`):
		n.Style = 0
	case strings.Contains(text, `"`) && plainText().MatchString("_"+text):
		n.Style = yaml.SingleQuotedStyle
	}
	return n
}

// label is for text that a flow does not render. It is nil for "".
func (w *writer) label(text string) *yaml.Node {
	if text == "" {
		return nil
	}
	return scalar(w.Label(text))
}

func (w *writer) labels(texts []string) *yaml.Node {
	if len(texts) == 0 {
		return nil
	}
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, text := range texts {
		n.Content = append(n.Content, scalar(text))
	}
	return n
}

// text returns the template that gives text, with its slots filled.
func (w *writer) text(text string) *yaml.Node { return w.template(text, false) }

// template is text for a place that encodes its value itself, if encodes is set.
func (w *writer) template(text string, encodes bool) *yaml.Node {
	var out strings.Builder
	var env []string
	for literal, next := range w.split(text) {
		out.WriteString(opener().ReplaceAllString(literal, `{{ "$0" }}`))
		switch {
		case next == nil:
			continue
		case next.env == "":
			out.WriteString(next.source)
			continue
		case next.encoded && !encodes:
			out.WriteString("{{ urlEncode(env." + next.env + ") }}")
		default:
			out.WriteString("{{env." + next.env + "}}")
		}
		if env = append(env, next.env); !w.read[next.env] {
			w.read[next.env], w.env = true, append(w.env, next.env)
		}
	}
	n := scalar(out.String())
	if env != nil && w.EnvComment != "" {
		n.LineComment = w.EnvComment + strings.Join(slices.Compact(env), " and ")
	}
	return n
}

func (w *writer) pairs(pairs Pairs) *yaml.Node {
	if len(pairs) == 0 {
		return nil
	}
	n := mapping()
	for _, pair := range pairs {
		add(n, pair.Name, w.text(pair.Value))
	}
	return n
}

func (w *writer) value(v any) *yaml.Node { return tree(v, w.text) }

// tree keeps the order of a jsonv value's keys, and the digits of its numbers.
func tree(v any, text func(string) *yaml.Node) *yaml.Node {
	switch v := v.(type) {
	case string:
		return text(v)
	case []any:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v {
			n.Content = append(n.Content, tree(item, text))
		}
		return n
	case *jsonv.Object:
		n := mapping()
		for _, m := range v.Members {
			add(n, m.Key, tree(m.Value, text))
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: jsonv.Compact(v)}
}
