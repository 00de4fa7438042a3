package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A step is a model.Step and what later checks need.
type step struct {
	*model.Step
	keys      yamlfile.Map
	condition *yamlfile.Node // of If, which may be in a used file
	callee    *document
	reads     stepReads
}

// stepReads are the names that a step reads, grouped by what they can see.
type stepReads struct {
	forEach, condition, while, action, emit []read
	captures                                [][]read // for each of Captures
}

func (d *decoder) step(n *yamlfile.Node) *step {
	m := n.Map("name", "request", "ws", "visit", "mcp", "use", "call", "with", "sse", "assert", "capture", "emit",
		"if", "forEach", "repeat", "retry", "continueOnError", "always", "fresh")
	s := &step{Step: &model.Step{At: m.Get("name").At()}, keys: m}
	s.Name, _ = m.Require("name").NonEmpty()

	action := m.OneOf("request", "ws", "visit", "mcp", "use", "call")
	switch action.Key() {
	case "request":
		s.Request = d.request(action)
		s.Stream = streamLimits(m.Get("sse"), s.Request)
	case "ws":
		s.WebSocket = d.webSocket(action)
		streamLimits(m.Get("sse"), nil)
		d.warn(m.Get("sse"), `"sse" has no effect on a ws step`, "set maxMessages and maxDurationMs under ws")
	case "mcp":
		s.MCP = d.mcp(action)
		m.Get("sse").ReportKey(`"sse" cannot be used with "mcp"`, "")
	case "visit":
		s.Visit = d.visit(action)
		m.Get("sse").ReportKey(`"sse" cannot be used with "visit"`, "")
	case "use":
		m.Get("sse").ReportKey(`"sse" cannot be used with "use"`, "set it in the file that is used")
		d.use(s, action)
	case "call":
		d.call(s, action)
	}
	if action != nil && action.Key() != "call" {
		m.Get("with").ReportKey(`"with" belongs to a call step`, "for this step, set the values under the flow's vars")
	}
	s.Checks = d.assertions(s, m.Get("assert"), s.Checks)
	if s.MCP != nil {
		expectSuccess(s.Step)
	}
	s.reads.action = append(d.takeReads(), s.reads.action...)
	for _, entry := range m.Get("capture").Entries() {
		s.Captures = append(s.Captures, d.capture(entry))
		s.reads.captures = append(s.reads.captures, d.takeReads())
	}
	d.control(s)
	d.emits(s)
	return s
}

// use starts s from a copy of the one step of another file.
func (d *decoder) use(s *step, n *yamlfile.Node) {
	doc := d.target(n)
	if doc == nil || len(doc.steps) == 0 {
		return
	}
	from := doc.steps[0]
	switch {
	case len(doc.steps) > 1:
		n.Report("a file that is used must hold exactly one step", `write "call" to run a whole flow`)
		return
	case from.WebSocket != nil || from.Visit != nil || from.MCP != nil || from.Call != nil:
		n.Report("the step of a file that is used must be a request", `write "call" to run any flow`)
		return
	case doc.hasSettings:
		d.warn(n, "the vars, http and replay of a file that is used are ignored", `set them in this flow, or write "call"`)
	}
	name, at := s.Name, s.At
	*s.Step = *from.Step
	s.Name, s.At, s.Captures = name, at, nil
	s.condition, s.reads = from.condition, from.reads
	s.reads.captures = nil
}

func (d *decoder) call(s *step, n *yamlfile.Node) {
	for _, key := range []string{"assert", "capture", "retry", "repeat", "sse"} {
		s.keys.Get(key).ReportKey(yamlfile.Quote(key)+` cannot be used with "call"`, "set it on a step of the flow that is called")
	}
	s.Call = &model.Call{At: n.At()}
	for _, entry := range s.keys.Get("with").Entries() {
		s.Call.With = append(s.Call.With, d.variable(entry))
	}
	if s.callee = d.target(n); s.callee != nil {
		s.Call.Flow = s.callee.flow
		s.callee.checkConditions()
	}
}

// control decodes the keys that say whether and how often a step runs. Each
// one that is set replaces that of a used step.
func (d *decoder) control(s *step) {
	m := s.keys
	if n := m.Get("if"); n != nil {
		s.If, s.condition = d.expression(n, condition), n
		s.reads.condition = d.takeReads()
	}
	loop := m.AtMostOne("forEach", "repeat")
	if loop != nil {
		s.ForEach, s.Repeat, s.reads.forEach, s.reads.while = nil, nil, nil, nil
	}
	switch loop.Key() {
	case "forEach":
		s.ForEach = d.forEach(loop)
		s.reads.forEach = d.takeReads()
	case "repeat":
		repeat := loop.Map("while", "max")
		s.Repeat = &model.Repeat{While: d.expression(repeat.Require("while"), onAnswer)}
		s.Repeat.Max, _ = repeat.Require("max").Int(1, 10_000)
		s.reads.while = d.takeReads()
	}
	if n := m.Get("retry"); n != nil {
		retry := n.Map("count", "intervalMs")
		s.Retry = &model.Retry{Interval: time.Second}
		s.Retry.Count, _ = retry.Require("count").Int(1, 100)
		if ms, ok := retry.Get("intervalMs").Int(0, 600_000); ok {
			s.Retry.Interval = time.Duration(ms) * time.Millisecond
		}
	}
	setFlag(&s.ContinueOnError, m.Get("continueOnError"))
	setFlag(&s.Always, m.Get("always"))
	setFlag(&s.Fresh, m.Get("fresh"))
}

func setFlag(flag *bool, n *yamlfile.Node) {
	if value, ok := n.Bool(); ok {
		*flag = value
	}
}

// forEach decodes an expression, or a list of literals.
func (d *decoder) forEach(n *yamlfile.Node) *model.Expr {
	if n.Kind() != yamlfile.List {
		return d.expression(n, plain)
	}
	items := n.ValueWith(func(item *yamlfile.Node, text string) any {
		if _, static := d.template(item).Static(); !static {
			item.Report("a list under forEach holds no placeholders", `write one expression, such as "[a, b]", or put the list in vars`)
		}
		return text
	})
	// JSON text keeps every digit, which a list in an expression would not.
	expr, err := template.Compile("fromJSON(" + strconv.Quote(jsonv.Compact(items)) + ")")
	if err != nil {
		n.Report("forEach cannot hold this list: "+err.Error(), "put the list in vars, and name it here")
	}
	return &model.Expr{Expr: expr, At: n.At()}
}

// streamLimits returns the limits of a step that reads events, and nil for any other.
func streamLimits(sse *yamlfile.Node, request *model.Request) *model.Limits {
	if sse == nil && (request == nil || !slices.ContainsFunc(request.Headers, acceptsEvents)) {
		return nil
	}
	return new(limits(sse.Map("maxEvents", "maxDurationMs"), "maxEvents"))
}

func acceptsEvents(header model.Field) bool {
	return strings.EqualFold(header.Name, "Accept") && strings.Contains(header.Value.Source(), "text/event-stream")
}

func limits(m yamlfile.Map, countKey string) model.Limits {
	count, _ := m.Get(countKey).Int(1, noLimit)
	return model.Limits{MaxItems: cmp.Or(count, 100), MaxDuration: settings.Milliseconds(m.Get("maxDurationMs"), 10*time.Second)}
}
