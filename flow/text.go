package flow

import (
	"strings"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/regex"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A cache lets one Load compile each distinct text once.
type cache struct {
	templates               memo[*template.Template]
	expressions, conditions memo[*template.Expr]
	paths                   memo[*jsonpath.Path]
	xpaths, selectors       memo[*markup.Query]
	patterns                memo[*regex.Regexp]
	schemas                 memo[*schema.Schema]
	schemaFiles             memo[schemaFile]
}

type memo[T any] map[string]outcome[T]

type outcome[T any] struct {
	value T
	err   error
}

func (m *memo[T]) get(text string, compile func(string) (T, error)) (T, error) {
	known, ok := (*m)[text]
	if !ok {
		if *m == nil {
			*m = memo[T]{}
		}
		known.value, known.err = compile(text)
		(*m)[text] = known
	}
	return known.value, known.err
}

// template decodes a scalar that may hold placeholders. It never returns nil.
func (d *decoder) template(n *yamlfile.Node) *template.Template {
	text, _ := n.Text()
	if !mayHoldPlaceholder(text) {
		return template.Literal(text)
	}
	parsed, err := d.cache.templates.get(text, template.Parse)
	if err != nil {
		settings.ReportTemplate(n, 0, err)
		return template.Literal("")
	}
	d.noteReads(n, false, parsed.Exprs()...)
	return parsed
}

func mayHoldPlaceholder(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "<<")
}

// isTemplate reports whether n is a string with placeholders, even faulty ones.
func (d *decoder) isTemplate(n *yamlfile.Node) bool {
	if n.Kind() != yamlfile.String {
		return false
	}
	text, _ := n.Text()
	if !mayHoldPlaceholder(text) {
		return false
	}
	parsed, err := d.cache.templates.get(text, template.Parse)
	return err != nil || len(parsed.Exprs()) > 0
}

func (d *decoder) text(n *yamlfile.Node) model.Text {
	return model.Text{Template: d.template(n), At: n.At()}
}

func (d *decoder) optionalText(n *yamlfile.Node) *model.Text {
	if n == nil {
		return nil
	}
	return new(d.text(n))
}

// textValue decodes a scalar as typed, to a string or a *template.Template.
func (d *decoder) textValue(n *yamlfile.Node) any {
	parsed := d.template(n)
	if text, static := parsed.Static(); static {
		return text
	}
	return parsed
}

// value decodes a free-form value whose strings may hold placeholders.
func (d *decoder) value(n *yamlfile.Node) any {
	return n.ValueWith(func(leaf *yamlfile.Node, _ string) any { return d.textValue(leaf) })
}

// A dialect says how an expression is read, and what it can see.
type dialect int

const (
	plain     dialect = iota
	condition         // an if: klaus's forms come first
	onAnswer          // sees status, body and the rest
)

// expression decodes an expression, with or without {{ }} around it.
func (d *decoder) expression(n *yamlfile.Node, kind dialect) *model.Expr {
	located := &model.Expr{At: n.At()}
	text, ok := n.NonEmpty()
	if !ok {
		return located
	}
	source, offset := unwrap(text)
	var err error
	if kind == condition {
		located.Expr, err = d.cache.conditions.get(source, template.CompileCondition)
	} else {
		located.Expr, err = d.cache.expressions.get(source, template.Compile)
	}
	if err != nil {
		settings.ReportTemplate(n, offset, err)
		return located
	}
	d.noteReads(n, kind == onAnswer, located.Expr)
	return located
}

// unwrap returns what is inside a text that is one placeholder, and its offset.
func unwrap(text string) (source string, offset int) {
	inner, opens := strings.CutPrefix(strings.TrimSpace(text), "{{")
	inner, closes := strings.CutSuffix(inner, "}}")
	if !opens || !closes || strings.Contains(inner, "{{") {
		return text, 0
	}
	source = strings.TrimSpace(strings.TrimPrefix(inner, "="))
	return source, strings.Index(text, source)
}
