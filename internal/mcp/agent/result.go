package agent

import (
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

// The caps on a result: its JSON, and each list and text in it.
const (
	maxBytes = 32 << 10
	maxItems = 100
	maxText  = 8 << 10
)

// object returns the object with these members, as names and values in turn.
func object(members ...any) *jsonv.Object {
	o := &jsonv.Object{}
	for pair := range slices.Chunk(members, 2) {
		encoded, _ := json.Marshal(pair[1], jsontext.AllowInvalidUTF8(true)) // these are our own types
		value, _ := jsonv.Parse(string(encoded))
		o.Set(pair[0].(string), value)
	}
	return o
}

// firstThose moves the items that are wanted to the front, and keeps the order otherwise.
func firstThose[T any](items []T, wanted func(T) bool) []T {
	return slices.Concat(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) }), slices.DeleteFunc(items, wanted))
}

// result returns what a tool has found, its warnings and its error, all masked already, within the caps.
func result(value any, stderr string, err error) *mcp.CallToolResult {
	whole := &jsonv.Object{}
	if err != nil {
		whole.Set("error", err.Error())
	}
	if found, ok := value.(*jsonv.Object); ok {
		whole.Members = append(whole.Members, found.Members...)
	}
	if stderr = strings.TrimSpace(stderr); stderr != "" {
		whole.Set("warnings", stderr)
	}
	var text string
	for c := (cutter{maxItems, maxText, false}); ; c.items, c.text = c.items*2/3, max(c.text*2/3, 100) {
		capped := c.cut(whole).(*jsonv.Object)
		if c.did {
			capped.Set("truncated", true)
		}
		if text = jsonv.Compact(capped); len(text) <= maxBytes {
			break
		}
	}
	return &mcp.CallToolResult{IsError: err != nil, StructuredContent: jsontext.Value(text), Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// A cutter shortens lists and texts, at any depth.
type cutter struct {
	items, text int
	did         bool
}

func (c *cutter) cut(v any) any {
	switch v := v.(type) {
	case string:
		c.did = c.did || len(v) > c.text
		return printable.Cut(v, c.text)
	case []any:
		items := make([]any, min(len(v), c.items))
		for i := range items {
			items[i] = c.cut(v[i])
		}
		c.did = c.did || len(items) < len(v)
		return items
	case *jsonv.Object:
		// Our own objects have fewer members; a recorded body may have any number.
		members := make([]jsonv.Member, min(len(v.Members), c.items*20))
		for i := range members {
			members[i] = jsonv.Member{Key: printable.Cut(v.Members[i].Key, c.text), Value: c.cut(v.Members[i].Value)}
		}
		c.did = c.did || len(members) < len(v.Members)
		return &jsonv.Object{Members: members}
	}
	return v
}

type finding struct {
	Flow     string        `json:"flow"`
	Row      int           `json:"row,omitzero"`
	Step     string        `json:"step"`
	Status   runner.Status `json:"status"`
	Code     string        `json:"code,omitempty"`
	Problems []problem     `json:"problems"`
	Hint     string        `json:"hint,omitempty"`
	Request  string        `json:"request,omitempty"`
	Answer   *answer       `json:"answer,omitzero"`
}

type problem struct {
	At      string   `json:"at,omitempty"`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty"`
}

type answer struct {
	Status int    `json:"status"`
	Body   string `json:"body,omitempty"`
}

// outcome sums up a run: its failures, then the checks that did not run. What passed is only counted.
func (t *tools) outcome(r *runner.Result, err error) (any, error) {
	if r == nil {
		return nil, err
	}
	var failures, notChecked []finding
	for _, f := range r.Flows {
		for _, step := range f.Steps {
			found := finding{Flow: f.File, Row: f.Row, Step: step.Name, Status: step.Status}
			if found.Problems = problems(step, runner.NotChecked); found.Problems != nil {
				notChecked = append(notChecked, found)
			}
			if step.Status == runner.Failed || step.Status == runner.Errored {
				failures = append(failures, t.failure(found, step))
			}
		}
	}
	s := r.Summary()
	summary := object("passed", s.Passed, "failed", s.Failed, "error", s.Errored, "skipped", s.Skipped, "notChecked", s.NotChecked)
	if c := hidden.In(r).Coverage; c != nil {
		summary.Set("openapi", object("covered", c.Operations.Covered, "operations", c.Operations.Total))
	}
	return object("status", r.Status(), "failures", failures, "summary", summary, "notChecked", notChecked, "notRun", r.NotRun, "runId", r.ID), err
}

func problems(step *runner.StepResult, verdict runner.Verdict) (found []problem) {
	for _, check := range step.Checks {
		if check.Verdict == verdict {
			found = append(found, problem{check.At.String(), check.Message, check.Details})
		}
	}
	return found
}

func (t *tools) failure(f finding, step *runner.StepResult) finding {
	f.Problems, f.Hint = problems(step, runner.Broken), step.Hint
	if e := step.Error; e != nil {
		f.Code, f.Problems = e.Code, append(f.Problems, problem{e.At.String(), e.Message, e.Details})
		if strings.HasPrefix(e.Code, "guard.") {
			f.Hint = "only the user can lift a guard"
		}
		if e.Code == guard.CodeReadOnly && !slices.Contains(t.allowed, Writes) {
			f.Hint += "; live runs are read-only unless this server is started with --allow live,writes"
		}
	}
	if r := step.Request; r != nil {
		f.Request = r.Method + " " + r.URL
	}
	if r := step.Response; r != nil {
		if f.Answer = (&answer{Status: r.Status}); r.Body != nil {
			f.Answer.Body = printable.Cut(r.Body.Text, 1000)
		}
	}
	return f
}

// A locked writer takes warnings from flows that run at once.
type locked struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *locked) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
