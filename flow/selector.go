package flow

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/regex"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// selector decodes n, the entry of m that picks a value; n may be nil. parse
// turns its text into a template.
func (d *decoder) selector(m yamlfile.Map, n *yamlfile.Node, parse func(*yamlfile.Node) *template.Template) *model.Selector {
	kind := model.SelectorKind(n.Key())
	if kind != model.ByCSS && !m.Misspelt("css") {
		m.Get("attr").ReportKey(`"attr" belongs with "css"`, "in XPath, end the path with /@name")
	}
	if n == nil {
		return nil
	}
	s := &model.Selector{Kind: kind, Text: parse(n)}
	s.Attr, _ = m.Get("attr").NonEmpty()
	d.compileSelector(n, s)
	return s
}

func (d *decoder) headerSelector(n *yamlfile.Node) *model.Selector {
	s := &model.Selector{Kind: model.ByHeader, Text: d.template(n)}
	d.compileSelector(n, s)
	return s
}

func (d *decoder) compileSelector(n *yamlfile.Node, s *model.Selector) {
	text, static := s.Text.Static()
	if written, ok := n.NonEmpty(); !ok || !static || written != s.Text.Source() {
		return
	}
	var err error
	switch s.Kind {
	case model.ByPath:
		s.Path, err = d.cache.paths.get(text, jsonpath.Compile)
		reportQuery(n, "JSONPath", err)
	case model.ByXPath:
		s.Markup, err = d.cache.xpaths.get(text, markup.CompileXPath)
		reportQuery(n, "XPath", err)
	case model.ByCSS:
		s.Markup, err = d.cache.selectors.get(text+"\x00"+s.Attr, func(string) (*markup.Query, error) {
			return markup.CompileCSS(text, s.Attr)
		})
		reportQuery(n, "CSS selector", err)
	case model.ByRegex:
		s.Regex = d.regex(n, text)
	case model.ByHeader:
		checkHeaderName(n, text, n.At)
	}
}

func (d *decoder) regex(n *yamlfile.Node, pattern string) *regex.Regexp {
	compiled, err := d.cache.patterns.get(pattern, regex.Compile)
	reportQuery(n, "regex", err)
	return compiled
}

func reportQuery(n *yamlfile.Node, language string, err error) {
	if fault, ok := errors.AsType[*jsonpath.Error](err); ok {
		n.ReportAt(n.PartAt(fault.Offset, 1), "invalid "+language+": "+fault.Message, fault.Hint)
	} else if err != nil {
		n.Report(invalid(language, err), "")
	}
}

// invalid words a compiler's error, which may itself begin by calling the text invalid.
func invalid(language string, err error) string {
	reason := err.Error()
	for _, opening := range []string{"invalid regular expression: ", "invalid schema: ", "invalid " + language + ": "} {
		reason = strings.TrimPrefix(reason, opening)
	}
	return "invalid " + language + ": " + reason
}

func (d *decoder) capture(n *yamlfile.Node) *model.Capture {
	checkVariableName(n)
	secret := false
	capture := d.pick(n, func(keys ...string) yamlfile.Map {
		m := n.Map(append(keys, "secret")...)
		secret, _ = m.Get("secret").Bool()
		return m
	})
	capture.Secret = secret
	return capture
}

func selectorKeys() []string {
	return []string{"path", "xpath", "css", "header", "cookie", "status", "regex", "expr", "attr", "group"}
}

// pick decodes a JSONPath, or a map with one selector, which open reads given a selector's keys.
func (d *decoder) pick(n *yamlfile.Node, open func(keys ...string) yamlfile.Map) *model.Capture {
	capture := &model.Capture{Name: n.Key(), At: n.At()}
	if n.Kind() != yamlfile.Object {
		capture.Select = &model.Selector{Kind: model.ByPath, Text: literal(n)}
		d.compileSelector(n, capture.Select)
		return capture
	}
	m := open(selectorKeys()...)
	source := m.OneOf("path", "xpath", "css", "header", "cookie", "status", "regex", "expr")
	if source == nil {
		return capture
	}
	capture.At = source.At()
	s := d.selector(m, source, literal)
	switch s.Kind {
	case model.ByStatus:
		if s.Text = nil; source.Value() != true {
			source.Report(`"status" must be true`, "")
		}
	case model.ByExpr:
		s.Expr = d.expression(source, onAnswer).Expr
	case model.ByRegex:
		s.Group = regexGroup(m.Get("group"), s.Regex)
	}
	if s.Kind != model.ByRegex {
		m.Get("group").ReportKey(`"group" belongs with "regex"`, "")
	}
	capture.Select = s
	return capture
}

func literal(n *yamlfile.Node) *template.Template {
	text, _ := n.Text()
	return template.Literal(text)
}

func regexGroup(n *yamlfile.Node, pattern *regex.Regexp) int {
	group, ok := n.Int(0, noLimit)
	switch {
	case pattern == nil:
	case !ok:
		return min(1, pattern.Groups())
	case group > pattern.Groups():
		n.Report(fmt.Sprintf("the regex has no group %d", group), fmt.Sprintf("its last is %d, and 0 is the whole match", pattern.Groups()))
	}
	return group
}
