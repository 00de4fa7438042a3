package flow

import (
	"errors"
	"strings"
	"testing"
)

func TestProblems(t *testing.T) {
	request := func(keys string) string { return oneStep("request: {method: GET, url: u, " + keys + "}") }
	assert := func(keys string) string { return oneStep(get, "assert: {"+keys+"}") }
	capture := func(value string) string { return oneStep(get, "capture: {a: "+value+"}") }
	// A want that ends in ... leaves the rest of the message to another package.
	tests := []struct{ flow, want string }{
		{"", `1:1 «» the file is empty (a flow needs a name and steps)`},
		{"name: f", `1:1 «name» the file lacks the key "steps"`},
		{"name: f\nsteps: []", `2:8 «[]» a flow needs at least one step`},
		{"name: f\nstep: []", `2:1 «step» unknown key "step" (did you mean "steps"?)`},
		{"name: f\nsteps:\n-\n", `3:2 «» an item of "steps" must be a map, but it is empty...`},
		{oneStep(get) + "$schema: a", `5:1 «$schema» unknown key "$schema" (name the schema in a comment...`},
		{oneStep(get) + "- {name: s, " + get + "}", `5:10 «s» duplicate step name "s" (it is first used on line 3; rename one)`},
		{oneStep("always: true"), `3:3 «name» an item of "steps" needs one of request, ws, visit, mcp, use, call`},
		{oneStep("reqest: {}"), `4:3 «reqest» unknown key "reqest" (did you mean "request"?)`},
		{oneStep(get, "ws: {url: u}"), `5:3 «ws» "ws" cannot be used with "request" (keep one of them)`},
		{oneStep(get, "with: {a: 1}"), `5:3 «with» "with" belongs to a call step...`},
		{oneStep(get, "retry: {count: 0}"), `5:18 «0» "count" must be a whole number from 1 to 100`},
		{oneStep(get, "repeat: {while: 'true'}"), `5:3 «repeat» "repeat" lacks the key "max"`},
		{oneStep(get, "forEach: a", "repeat: {while: a, max: 1}"), `6:3 «repeat» "repeat" cannot be used with "forEach"...`},
		{oneStep(get, `forEach: ["{{a}}"]`), `5:13 «"{{a}}"» a list under forEach holds no placeholders...`},
		{oneStep(get, `forEach: "{{ a + * b }}"`), `5:20 «*» ...`},
		{oneStep(get, "if: !done"), `5:7 «!» YAML reads a leading ! as a tag...`},
		{oneStep(get) + "- {name: login, " + get + "}\n- {name: t, if: steps.logn.status==passed, " + get + "}",
			`6:23 «logn» no step named "logn" comes before step "t" (did you mean "login"?)`},
		{oneStep(get, `if: a == " steps.x.status" || steps["b c"].status == "passed"`), `5:40 «b c» no step named "b c" comes before step "s"...`},

		{oneStep("request: {url: u}"), `4:3 «request» "request" lacks the key "method"`},
		{oneStep(`request: {method: "{{m}}", url: u}`), `4:21 «"{{m}}"» "{{m}}" is not an HTTP method...`},
		{oneStep("ws: {url: 'HTTP://h'}"), `4:13 «'HTTP://h'» a WebSocket URL starts with ws:// or wss://...`},
		{oneStep("ws: {url: u, send: [[1]]}"), `4:23 «[1]» an item of "send" must be text or a map, not a list...`},
		{request("body: {{user}}"), `4:40 «{{user}}» YAML reads an unquoted {{...}} as a map (quote it: "{{user}}")`},
		{request(`body: {a: ["é {{ 1 + * 2 }}"]}`), `4:55 «*» ...`},
		{request("headers: {a b: c}"), `4:44 «a b» "a b" is not a valid header name (use letters, digits and hyphens)`},
		{request("query: {a: [1]}"), `4:45 «[1]» "a" must be text, not a list (put it in quotes)`},
		{request("body: 1, form: {}"), `4:43 «form» "form" cannot be used with "body"...`},
		{request("graphql: {query: q, variables: 1}"), `4:65 «1» "variables" must be a map, not a number`},
		{request("multipart: {a: {filename: b}}"), `4:46 «a» "a" lacks the key "file"`},
		{request("timeoutMs: 0"), `4:45 «0» "timeoutMs" must be above 0`},

		{assert("snapshot: false"), `5:22 «false» "snapshot" must be true or a map...`},
		{assert("status: '200'"), `5:20 «'200'» a status is a number, or a class from 1xx to 5xx...`},
		{assert("status: [200, 20]"), `5:26 «20» an item of "status" must be a whole number from 100 to 999`},
		{assert("status: []"), `5:20 «[]» the list of statuses is empty`},
		{assert("body: [{equals: 1}]"), `5:19 «{equals: 1}» an item of "body" needs one of path, xpath, css`},
		{assert("body: [{path: '$[', exists: true}]"), `5:29 «'» invalid JSONPath: ...`},
		{assert("body: [{xpath: '//[', exists: true}]"), `5:27 «'//['» invalid XPath: ...`},
		{assert("body: [{css: 'a[', exists: true}]"), `5:25 «'a['» invalid CSS selector: ...`},
		{assert("body: [{path: a, attr: b, exists: true}]"), `5:29 «attr» "attr" belongs with "css"...`},
		{assert("body: [{path: a, exists: yes}]"), `5:37 «yes» "exists" must be true or false, not text`},
		{assert("body: [{path: a, gt: '1'}]"), `5:33 «'1'» "gt" must be a number, not text (remove the quotes)`},
		{assert("body: [{path: a, length: {}}]"), `5:29 «length» "length" needs one of min, max`},
		{assert("body: [{path: a, type: strng}]"), `5:35 «strng» "type" must be one of string, number, integer, boolean, null, array, object (did you mean "string"?)`},
		{assert("body: [{path: a, oneOf: []}]"), `5:36 «[]» "oneOf" is empty, so it can never pass`},
		{assert("bodyText: {regex: '('}"), `5:30 «'('» invalid regex: missing closing )`},
		{assert("bodySchema: {type: 1}"), `5:24 «{type: 1}» invalid JSON Schema: #/type matches...`},
		{assert("bodySchema: '{{a}}.json'"), `5:24 «'{{a}}.json'» the name of a schema file cannot be a template...`},
		{assert("duration: {}"), `5:12 «duration» "duration" lacks the key "maxMs"`},

		{capture(""), `5:13 «a» "a" must not be empty`},
		{capture("{secret: true}"), `5:13 «a» "a" needs one of path, xpath, css, header, cookie, status, regex, expr`},
		{capture("{status: false}"), `5:25 «false» "status" must be true`},
		{capture("{regex: (a), group: 2}"), `5:36 «2» the regex has no group 2 (its last is 1, and 0 is the whole match)`},
		{capture("{path: a, group: 2}"), `5:26 «group» "group" belongs with "regex"`},
	}
	for _, tt := range tests {
		write(t, tt.flow)
		_, err := Load("flow.yaml", "")
		got := describe(err)
		start, open := strings.CutSuffix(tt.want, "...")
		if got != tt.want && (!open || !strings.HasPrefix(got, start) || strings.Contains(got, "\n")) {
			t.Errorf("%s\n got %s\nwant %s", tt.flow, got, tt.want)
		}
	}
}

func TestAllProblemsInLineOrder(t *testing.T) {
	write(t, `steps:
- retry: {count: x}
  name: s
  request:
    url: {{api}}/a
    method: G T
    method: GET
tags: smoke
name: ""
`)
	_, err := Load("flow.yaml", "")
	problems, _ := errors.AsType[Problems](err)
	var got []string
	for _, p := range problems {
		got = append(got, strings.TrimPrefix(p.String(), "flow.yaml:")+" "+p.Path)
	}
	if want := "2:18 steps.0.retry.count|5:10 |6:13 steps.0.request.method|7:5 |8:7 tags|9:7 name"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestWarnings(t *testing.T) {
	f := mustLoad(t, oneStep("use: a.yaml", "assert: {body: [{path: a, contains: }], eventCount: {}}"), "a.yaml", oneStep(get)+"vars: {a: 1}")
	want := `4:8 «a.yaml» the vars, http and replay of a file that is used are ignored (set them in this flow, or write "call")
5:19 «{path: a, contains: }» this assertion has no matcher, so it checks nothing (add one of exists, equals, contains, regex, gt, gte, lt, lte, length, type, oneOf)
5:55 «{}» this assertion has no matcher, so it checks nothing (add one of equals, min, max)`
	if got := describe(f.Warnings); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
