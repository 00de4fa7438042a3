package flow

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

func (d *decoder) mcp(n *yamlfile.Node) *model.MCP {
	m := n.Map("server", "tool", "arguments", "method", "params", "timeoutMs")
	call := &model.MCP{At: m.Get("server").At(), Timeout: settings.Milliseconds(m.Get("timeoutMs"), 30*time.Second)}
	call.Server, _ = m.Require("server").NonEmpty()
	switch what := m.OneOf("tool", "method"); what.Key() {
	case "tool":
		m.Get("params").ReportKey(`"params" goes with "method"`, `a tool takes "arguments"`)
		what.NonEmpty()
		params := &jsonv.Object{}
		params.Set("name", d.textValue(what))
		params.Set("arguments", &jsonv.Object{})
		if arguments := m.Get("arguments"); arguments != nil {
			params.Set("arguments", d.mapValue(arguments))
		}
		call.Method, call.Params = "tools/call", model.Body{Value: params, At: what.At()}
	case "method":
		m.Get("arguments").ReportKey(`"arguments" goes with "tool"`, `a method takes "params"`)
		call.Method, _ = what.NonEmpty()
		if mayHoldPlaceholder(call.Method) || strings.HasPrefix(call.Method, "notifications/") {
			what.Report("the method must be one that is answered, and cannot be a template", "write it out, as in tools/list")
		}
		if params := m.Get("params"); params != nil {
			call.Params = model.Body{Value: d.mapValue(params), At: params.At()}
		}
	}
	return call
}

func (d *decoder) mapValue(n *yamlfile.Node) any {
	if n.Kind() != yamlfile.Object && !d.isTemplate(n) {
		n.ReportType("a map", "")
	}
	return d.value(n)
}

// expectSuccess gives an MCP step the checks for the failures that it does not assert on.
func expectSuccess(s *model.Step) {
	asserted := func(member string) bool {
		return slices.ContainsFunc(s.Checks, func(c *model.Check) bool { return assertsOn(c, member) })
	}
	if !asserted("error") {
		s.MCP.NoError = &model.Check{Subject: model.Status, Want: jsonv.Int(http.StatusOK), At: s.At}
	}
	if !asserted("isError") {
		const flag = "$.isError"
		path, _ := jsonpath.Compile(flag)
		selector := &model.Selector{Kind: model.ByPath, Text: template.Literal(flag), Path: path}
		s.MCP.NoToolError = &model.Check{Subject: model.BodyValue, Select: selector, Matcher: "equals", Want: false, At: s.At}
	}
}

// topMember finds the members of the body that a JSONPath or an expression names.
var topMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^\$|^|\bbody\??)(?:\.?|\[["'])(error|isError)\b`)
})

func assertsOn(c *model.Check, member string) bool {
	var text string
	switch {
	case c.Subject == model.Status:
		return member == "error"
	case c.Expr != nil:
		if text = " " + c.Expr.Source(); member == "error" && slices.Contains(c.Expr.Names(), "status") {
			return true
		}
	case c.Subject == model.BodyValue && c.Select != nil && c.Select.Kind == model.ByPath:
		text = c.Select.Text.Source()
	}
	return slices.ContainsFunc(topMember().FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] == member })
}
