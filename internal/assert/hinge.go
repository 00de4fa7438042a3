package assert

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/veil"
)

// This file finds the checks that hold because something is absent, when a mask could be hiding it.

// ReasonUnproven is why such a check is [Unknown], unless the recording saw it hold.
const ReasonUnproven = "a mask could hide what it looks for; record again to check it"

// hinges reports whether a check other than an expression, which held, is one of those.
func (m matcher) hinges(o *Outcome) bool {
	var suspect func(*document) bool
	hasMask := func(d *document) bool { return m.veil.Hides(d.text) }
	switch {
	case m.veil == nil || m.Subject == model.Header:
	case m.Matcher == "regex" && template.LooksAround(jsonv.Text(m.Want)) && m.Select == nil:
		suspect = hasMask
	case m.Subject == model.BodySchema:
		return hasMask(&o.body) && negates(m.Want)
	case m.Matcher != "exists" || m.Select == nil || jsonv.Text(m.Want) != "false":
	case m.Select.Kind != model.ByPath && strings.ContainsAny(m.Select.Text.Source(), `'"=(`):
		suspect = hasMask // it compares text, and not only names
	case m.Select.Kind == model.ByPath:
		suspect = func(d *document) bool { return hasMask(d) && m.selectsHiddenKey(d) }
	}
	return suspect != nil && (suspect(&o.body) || slices.ContainsFunc(o.items, suspect))
}

// selectsHiddenKey reports whether the path finds something once a word of its own stands for the masks.
func (m matcher) selectsHiddenKey(d *document) bool {
	source := m.Select.Text.Source()
	words := strings.FieldsFunc(source, func(r rune) bool { return strings.ContainsRune(`.[]`, r) })
	words = append(words, strings.FieldsFunc(source, func(r rune) bool { return r == '\'' || r == '"' })...)
	return slices.ContainsFunc(words, func(word string) bool {
		_, found, err := m.Select.Path.Select(m.veil.Fill(d.Value(), word))
		return found || err != nil
	})
}

func negates(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		return slices.ContainsFunc(schema, negates)
	case *jsonv.Object:
		return slices.ContainsFunc(schema.Members, func(m jsonv.Member) bool { return m.Key == "not" || negates(m.Value) })
	}
	return false
}

// expressionHinges tries a condition that held with its own texts in place of the masks.
func expressionHinges(e *template.Expr, operands []template.Operand, scope template.Scope, v *veil.Veil) bool {
	if !slices.ContainsFunc(operands, func(op template.Operand) bool {
		_, isText := op.Value.(string)
		return op.Use != template.Presence && (!isText || op.Text == "text") && v.HidesWithin(op.Value)
	}) {
		return false
	}
	texts, byPattern := e.Searches()
	for _, op := range operands {
		list, isList := op.Value.([]any)
		if !isList {
			list = []any{op.Value}
		}
		for _, item := range list {
			if text, isText := item.(string); isText && !v.Hides(text) {
				texts = append(texts, text)
			}
		}
	}
	const mostTries, longest = 16, 1 << 10
	all := strings.Join(texts, "")
	texts = append(texts[:min(len(texts), mostTries)], all, strings.Repeat("~", 1<<8))
	return byPattern || len(all) > longest || slices.ContainsFunc(texts, func(text string) bool {
		value, err := e.Eval(filled{scope, v, text})
		return err != nil || value != true
	})
}

// filled is a scope with one text in place of every mask.
type filled struct {
	scope template.Scope
	veil  *veil.Veil
	text  string
}

func (f filled) Lookup(name string) (any, bool) {
	value, found := f.scope.Lookup(name)
	return f.veil.Fill(value, f.text), found
}

// Draw must not use up the values that a recording keeps.
func (filled) Draw(string) string { return "" }
