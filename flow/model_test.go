package flow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
)

const everything = `name: 2024
description: every key
env: local
tags: [a, 1.10]
x-get: &get {method: get, url: "{{url}}"}
vars: {size: 010, next: "{{= size + 1 }}"}
http: {cookies: true, auth: {bearer: {token: "{{token}}"}}}
replay: {match: "sequence, body"}
steps:
- name: plain
  request: *get
  assert:
- name: full
  if: "{{ go }}"
  repeat: {while: more, max: 3}
  retry: {count: 2}
  always: true
  request:
    <<: *get
    query: {zip: 02134, q: "{{query}}"}
    headers: {accept: "text/event-stream, {{header}}"}
    body: {b: 1.50, a: ["{{= body }}"]}
    auth: {basic: {username: "{{user}}", password: 007}}
    timeoutMs: 1.5
  assert:
    expr: check
    messages: [{contains: 5}]
    events: [{index: 0, path: a, equals: }]
    eventCount: {max: 3, min: "{{= least }}"}
    duration: {maxMs: 50}
    bodyText: {equals: 1.10}
    bodySchema: {type: object}
    body:
    - {path: "{{path}}", oneOf: [1, a], type: null, length: {min: 1}, gt: 1, regex: ^a, exists: true}
    - {css: a, attr: href, equals: "{{want}}"}
    headers: [{name: X-Count, equals: 5}]
    status: [200, 3XX]
  capture:
    id: $.id
    code: {regex: "c=(.)", secret: true}
    all: {regex: "{{x"}
    state: {status: true}
    sum: {expr: captured}
- {name: graph, request: {url: u, graphql: {query: q, variables: {n: 1}}}, sse: {maxEvents: 2}}
- {name: bare, request: {<<: *get, body: }, forEach: [12345678901234567890, {b: "é\"\n", a: null}]}
- {name: form, request: {<<: *get, form: {a: "{{form}}"}}, forEach: "{{ list }}"}
- {name: parts, request: {<<: *get, multipart: {a: "{{part}}", b: {file: "{{file}}"}}}}
- {name: file, request: {<<: *get, bodyFile: "{{bodyFile}}"}}
- {name: socket, ws: {url: "{{ws}}", send: [1, {a: "{{sent}}"}], maxDurationMs: 20}}
`

// show writes a value as JSON, with each placeholder as <source>.
func show(v any) string {
	rendered, _ := template.Render(v, func(e *template.Expr) (any, error) { return "<" + e.Source() + ">", nil })
	return jsonv.Compact(rendered)
}

func showChecks(s *model.Step) string {
	var lines []string
	for _, c := range s.Checks {
		lines = append(lines, fmt.Sprintf("%s %s %s:%d", c.Kind(), show(c.Want), c.At.File, c.At.Line))
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, want string, values ...any) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprintln(values...)); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestModel(t *testing.T) {
	f := mustLoad(t, everything)
	m := model.Of(f)
	expect(t, "2024 local [a 1.10] 0", f.Name, f.Env, f.Tags, len(f.Warnings))
	expect(t, `10 "<size + 1>" true bearer [sequence body]`, show(m.Vars[0].Value), show(m.Vars[1].Value), *m.HTTP.Cookies, m.HTTP.Auth.Kind, m.Replay.Match)

	plain, full, graph, bare, form, parts, socket := m.Steps[0], m.Steps[1], m.Steps[2], m.Steps[3], m.Steps[4], m.Steps[5], m.Steps[7]
	expect(t, "GET 30s <nil> <nil> []", plain.Request.Method, plain.Request.Timeout, plain.Request.Body, plain.Stream, plain.Checks)
	expect(t, "go more 3 {2 1s} true {100 10s}", full.If.Source(), full.Repeat.While.Source(), full.Repeat.Max, *full.Retry, full.Always, *full.Stream)
	expect(t, `02134 {"b":1.50,"a":["<body>"]} 1.5ms`, full.Request.Query[0].Value.Source(), show(full.Request.Body.Value), full.Request.Timeout)
	expect(t, `status [200,"3xx"] flow.yaml:37
header.equals "5" flow.yaml:36
body.exists true flow.yaml:34
body.regex "^a" flow.yaml:34
body.gt 1 flow.yaml:34
body.length {"min":1} flow.yaml:34
body.type "null" flow.yaml:34
body.oneOf [1,"a"] flow.yaml:34
body.equals "<want>" flow.yaml:35
bodySchema {"type":"object"} flow.yaml:32
bodyText.equals "1.10" flow.yaml:31
duration 50 flow.yaml:30
eventCount.min "<least>" flow.yaml:29
eventCount.max 3 flow.yaml:29
event.equals null flow.yaml:28
message.contains "5" flow.yaml:27
expr null flow.yaml:26`, showChecks(full))
	c := full.Checks
	expect(t, "true ^a href true true 0 <nil>", c[2].Select.Path == nil, c[3].Regex, c[8].Select.Attr, c[8].Select.Markup != nil, c[9].Schema != nil, *c[14].Index, c[15].Select)
	var captures []string
	for _, capture := range full.Captures {
		captures = append(captures, fmt.Sprint(capture.Name, ":", capture.Select.Kind, ":", capture.Select.Group, capture.Secret))
	}
	expect(t, "[id:path:0 false code:regex:1 true all:regex:0 false state:status:0 false sum:expr:0 false]", captures)

	expect(t, `POST {"query":"q","variables":{"n":1}} {2 10s}`, graph.Request.Method, show(graph.Request.Body.Value), *graph.Stream)
	items, err := bare.ForEach.Eval(nil)
	expect(t, `null [12345678901234567890,{"b":"é\"\n","a":null}] <nil>`, show(bare.Request.Body.Value), show(items), err)
	expect(t, "list {{file}} <nil>", form.ForEach.Source(), parts.Request.Multipart[1].File.Source(), parts.Request.Multipart[1].Filename)
	expect(t, `"1" {"a":"<sent>"} {100 20ms}`, show(socket.WebSocket.Send[0].Value), show(socket.WebSocket.Send[1].Value), socket.WebSocket.Limits)
}

func TestExprs(t *testing.T) {
	var got []string
	for _, s := range model.Of(mustLoad(t, everything)).Steps {
		for _, e := range s.Exprs() {
			if s.Name == "plain" || s.Name != "bare" && e.Source() != "url" {
				got = append(got, e.Source())
			}
		}
	}
	expect(t, "[url go more query header user body path path path path path path want least check captured list form part file bodyFile ws sent]", got)
}

func TestUse(t *testing.T) {
	steps := model.Of(mustLoad(t, oneStep("use: d/a.yaml", "continueOnError: false", "if: mine", "capture: {b: $.b}",
		"assert: {status: 200, body: [{path: $.a, equals: 3}]}")+"- {name: t, use: d/a.yaml}",
		"d/a.yaml", oneStep("use: b.yaml", "assert: {body: [{path: $.a, equals: 2}], bodySchema: s.yaml}"),
		"d/b.yaml", oneStep(get, "sse: {}", "if: theirs", "retry: {count: 1}", "continueOnError: true", "capture: {a: $.a}",
			"assert: {body: [{path: $.a, equals: 1}]}"),
		"d/s.yaml", "type: object")).Steps
	s, other := steps[0], steps[1]
	expect(t, "s flow.yaml:3:9 mine false 1 true 1 b", s.Name, s.At, s.If.Source(), s.ContinueOnError, s.Retry.Count, s.Stream != nil, len(s.Captures), s.Captures[0].Name)
	expect(t, "t theirs true 0 3", other.Name, other.If.Source(), other.ContinueOnError, len(other.Captures), len(other.Checks))
	expect(t, `status 200 flow.yaml:8
body.equals 1 d/b.yaml:10
body.equals 2 d/a.yaml:5
body.equals 3 flow.yaml:8
bodySchema {"type":"object"} d/a.yaml:5`, strings.ReplaceAll(showChecks(s), `d\`, "d/"))
	if s.Checks[1].Select.Path != s.Checks[3].Select.Path {
		t.Error("one path was compiled twice")
	}
}

func TestCall(t *testing.T) {
	m := model.Of(mustLoad(t, oneStep("call: a.yaml", `with: {n: 7, who: "{{user}}"}`)+"- {name: t, call: ./b.yaml}",
		"a.yaml", oneStep("call: b.yaml"), "b.yaml", oneStep(get)))
	var files []string
	m.Walk(func(f *model.Flow) { files = append(files, f.File) })
	call := m.Steps[0].Call
	expect(t, "[flow.yaml a.yaml b.yaml] n 7 user", files, call.With[0].Name, call.With[0].Value, m.Steps[0].Exprs()[0].Source())
}
