package flow

import (
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

// matchers returns a copy of base for each of the named matchers that m sets.
func (d *decoder) matchers(m yamlfile.Map, base model.Check, names ...string) []*model.Check {
	isText := base.Subject == model.Header || base.Subject == model.BodyText
	var checks []*model.Check
	for _, name := range names {
		n := m.Lookup(name)
		// Only the equals of a JSON value gives an empty operand a meaning: null.
		if n == nil || n.IsEmpty() && (name != "equals" || isText) {
			continue
		}
		check := base
		check.Matcher, check.At = name, n.At()
		check.Want = d.operand(n, isText)
		if pattern, static := check.Want.(string); static && name == "regex" {
			check.Regex = d.regex(n, pattern)
		}
		checks = append(checks, &check)
	}
	d.warnIfIdle(m, checks, names)
	return checks
}

// operand decodes the value of a matcher. Where the subject is always text,
// what it is compared with is taken as typed.
func (d *decoder) operand(n *yamlfile.Node, isText bool) any {
	if d.isTemplate(n) {
		return d.textValue(n)
	}
	expected := d.value
	if isText {
		expected = d.textValue
	}
	switch n.Key() {
	case "exists":
		exists, _ := n.Bool()
		return exists
	case "equals":
		return expected(n)
	case "contains", "regex":
		return d.textValue(n)
	case "length":
		return d.length(n)
	case "type":
		name, _ := n.Choice("string", "number", "integer", "boolean", "null", "array", "object")
		return name
	case "oneOf":
		var choices []any
		for _, item := range n.Items() {
			choices = append(choices, expected(item))
		}
		if n.Kind() == yamlfile.List && len(choices) == 0 {
			n.Report(`"oneOf" is empty, so it can never pass`, "")
		}
		return choices
	}
	return d.number(n)
}

func (d *decoder) length(n *yamlfile.Node) any {
	if n.Kind() != yamlfile.Object {
		return d.wholeNumber(n, 0, noLimit)
	}
	m := n.Map("min", "max")
	bounds := &jsonv.Object{}
	for _, key := range []string{"min", "max"} {
		if bound := m.Get(key); bound != nil {
			bounds.Set(key, d.wholeNumber(bound, 0, noLimit))
		}
	}
	if len(bounds.Members) == 0 {
		m.OneOf("min", "max")
	}
	return bounds
}

// number decodes a number or a template.
func (d *decoder) number(n *yamlfile.Node) any {
	if d.isTemplate(n) {
		return d.textValue(n)
	}
	number, _ := n.Number()
	return number
}

// wholeNumber decodes a whole number in a range, or a template.
func (d *decoder) wholeNumber(n *yamlfile.Node, least, most int) any {
	if d.isTemplate(n) {
		return d.textValue(n)
	}
	number, _ := n.Int(least, most)
	return jsonv.Int(number)
}
