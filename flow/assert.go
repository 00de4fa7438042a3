package flow

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

// An assertKey is a key of assert.
type assertKey struct {
	name    string
	subject model.Subject
	list    bool // a use step may add to its target's
	decode  func(*decoder, *yamlfile.Node, model.Subject) []*model.Check
}

// assertKeys returns the keys in evaluation order.
func assertKeys() [12]assertKey {
	return [...]assertKey{
		{"status", model.Status, false, (*decoder).status},
		{"headers", model.Header, true, (*decoder).valueChecks},
		{"body", model.BodyValue, true, (*decoder).valueChecks},
		{"bodySchema", model.BodySchema, false, (*decoder).bodySchema},
		{"shape", model.Shape, false, (*decoder).shape},
		{"bodyText", model.BodyText, false, (*decoder).bodyText},
		{"duration", model.Duration, false, (*decoder).duration},
		{"eventCount", model.EventCount, false, (*decoder).count},
		{"events", model.Event, true, (*decoder).valueChecks},
		{"messageCount", model.MessageCount, false, (*decoder).count},
		{"messages", model.Message, true, (*decoder).valueChecks},
		{"expr", model.Expression, true, (*decoder).conditions},
	}
}

// assertions returns the checks of n merged with those of a used step.
func (d *decoder) assertions(s *step, n *yamlfile.Node, used []*model.Check) []*model.Check {
	if n == nil {
		return used
	}
	keys := assertKeys()
	var names [len(keys)]string
	for i, key := range keys {
		names[i] = key.name
	}
	m := n.Map(append(names[:], "snapshot")...)
	d.snapshot(s, m.Get("snapshot"))

	var checks []*model.Check
	for _, key := range keys {
		first := len(checks)
		for len(used) > 0 && used[0].Subject == key.subject {
			checks, used = append(checks, used[0]), used[1:]
		}
		own := m.Get(key.name)
		if own == nil {
			continue
		}
		if len(checks) > first && !key.list {
			own.ReportKey(own.Name()+" is also asserted by the step that is used", "keep this one, or the one at "+checks[first].At.String())
		}
		checks = append(checks, key.decode(d, own, key.subject)...)
	}
	return checks
}

func (d *decoder) status(n *yamlfile.Node, subject model.Subject) []*model.Check {
	check := &model.Check{Subject: subject, At: n.At()}
	if n.Kind() != yamlfile.List {
		check.Want = d.statusCode(n)
		return []*model.Check{check}
	}
	var codes []any
	for _, item := range n.Items() {
		codes = append(codes, d.statusCode(item))
	}
	if len(codes) == 0 {
		n.Report("the list of statuses is empty", "")
	}
	check.Want = codes
	return []*model.Check{check}
}

func (d *decoder) statusCode(n *yamlfile.Node) any {
	if n.Kind() == yamlfile.Number || d.isTemplate(n) {
		return d.wholeNumber(n, 100, 999)
	}
	class, _ := n.Value().(string)
	class = strings.ToLower(class)
	if !slices.Contains([]string{"1xx", "2xx", "3xx", "4xx", "5xx"}, class) {
		n.Report("a status is a number, or a class from 1xx to 5xx", "for example 200 (without quotes), 2xx or [200, 204]")
	}
	return class
}

// valueChecks decodes the list under headers, body, events or messages.
func (d *decoder) valueChecks(list *yamlfile.Node, subject model.Subject) []*model.Check {
	keys := []string{"index", "path", "xpath", "css", "attr",
		"exists", "equals", "contains", "regex", "gt", "gte", "lt", "lte", "length", "type", "oneOf"}
	matchers := keys[5:]
	switch subject {
	case model.Header:
		keys = append([]string{"name"}, matchers...)
	case model.BodyValue:
		keys = keys[1:]
	}
	var checks []*model.Check
	for _, item := range list.Items() {
		m := item.Map(keys...)
		base := model.Check{Subject: subject}
		switch subject {
		case model.Header:
			base.Select = d.headerSelector(m.Require("name"))
		case model.BodyValue:
			base.Select = d.selector(m, m.OneOf("path", "xpath", "css"), d.template)
		default:
			base.Select = d.selector(m, m.AtMostOne("path", "xpath", "css"), d.template)
			if index, ok := m.Get("index").Int(-1<<31, 1<<31-1); ok {
				base.Index = &index
			}
		}
		checks = append(checks, d.matchers(m, base, matchers...)...)
	}
	return checks
}

func (d *decoder) bodyText(n *yamlfile.Node, subject model.Subject) []*model.Check {
	matchers := []string{"equals", "contains", "regex"}
	return d.matchers(n.Map(matchers...), model.Check{Subject: subject}, matchers...)
}

func (d *decoder) duration(n *yamlfile.Node, subject model.Subject) []*model.Check {
	limit := n.Map("maxMs").Require("maxMs")
	return []*model.Check{{Subject: subject, Want: d.number(limit), At: limit.At()}}
}

func (d *decoder) count(n *yamlfile.Node, subject model.Subject) []*model.Check {
	bounds := []string{"equals", "min", "max"}
	m := n.Map(bounds...)
	var checks []*model.Check
	for _, key := range bounds {
		if bound := m.Get(key); bound != nil {
			checks = append(checks, &model.Check{Subject: subject, Matcher: key, Want: d.wholeNumber(bound, 0, noLimit), At: bound.At()})
		}
	}
	d.warnIfIdle(m, checks, bounds)
	return checks
}

func (d *decoder) conditions(n *yamlfile.Node, subject model.Subject) []*model.Check {
	items := []*yamlfile.Node{n}
	if n.Kind() == yamlfile.List {
		items = n.Items()
	}
	var checks []*model.Check
	for _, item := range items {
		checks = append(checks, &model.Check{Subject: subject, Expr: d.expression(item, onAnswer).Expr, At: item.At()})
	}
	return checks
}

func (d *decoder) warnIfIdle(m yamlfile.Map, checks []*model.Check, matchers []string) {
	if len(checks) == 0 {
		d.warn(m.Node, "this assertion has no matcher, so it checks nothing", "add one of "+strings.Join(matchers, ", "))
	}
}
