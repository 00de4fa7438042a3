package editorschema

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/yamlfile"
	"github.com/reprise/reprise/report"
	"github.com/reprise/reprise/runner"
)

func parsed(t *testing.T, target string) any {
	t.Helper()
	data, _ := Get(target)
	root, err := jsonv.Parse(string(data))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func compiled(t *testing.T, target string) *schema.Schema {
	t.Helper()
	s, err := schema.Compile(parsed(t, target), "")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// load gives text to the real parser of a target.
func load(t *testing.T, target, text string) source.Problems {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, config.FileName)
	other := []byte("name: f\nsteps: [{name: s, request: {method: GET, url: u}}]")
	err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.WriteFile(filepath.Join(dir, "a.yaml"), other, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if target == "flow" {
		_, err = flow.Load(path, dir)
	} else {
		_, err = config.Load(config.Project{Root: dir}, dir)
	}
	problems, _ := errors.AsType[source.Problems](err)
	return problems
}

func member(v any, key string) any {
	if object, ok := v.(*jsonv.Object); ok {
		value, _ := object.Get(key)
		return value
	}
	return nil
}

// walk visits each schema below s that has properties, with the keys that
// lead to it: "0" for an item of a list and "*" for any key of a map.
func walk(root, s any, path []string, visit func(path []string, properties []jsonv.Member)) {
	if _, ok := s.(*jsonv.Object); !ok {
		return
	}
	walk(root, definition(root, s), path, visit)
	choices, _ := member(s, "anyOf").([]any)
	for _, choice := range choices {
		walk(root, choice, path, visit)
	}
	walk(root, member(s, "items"), append(slices.Clip(path), "0"), visit)
	walk(root, member(s, "additionalProperties"), append(slices.Clip(path), "*"), visit)
	if properties, ok := member(s, "properties").(*jsonv.Object); ok {
		visit(path, properties.Members)
		for _, property := range properties.Members {
			walk(root, property.Value, append(slices.Clip(path), property.Key), visit)
		}
	}
}

func definition(root, s any) any {
	ref, _ := member(s, "$ref").(string)
	return member(member(root, "$defs"), strings.TrimPrefix(ref, "#/$defs/"))
}

func TestSources(t *testing.T) {
	for _, name := range []string{"flow", "config", "run-report", "shared"} {
		if err := yamlfile.Read(name + ".yaml").Problems().Err(); err != nil {
			t.Error(err)
		}
		if _, ok := Get(name); ok != (name != "shared") {
			t.Errorf("Get(%q) gives %v", name, ok)
		} else if ok {
			root := parsed(t, name)
			walk(root, root, nil, func(path []string, properties []jsonv.Member) {
				for _, p := range properties {
					if member(p.Value, "description") == nil && member(definition(root, p.Value), "description") == nil {
						t.Errorf("%s: %v %s has no description", name, path, p.Key)
					}
				}
			})
		}
	}
}

// A parser answers an unknown key with the list of those that it knows.
func TestKeysAreTheParsers(t *testing.T) {
	for _, target := range []string{"flow", "config"} {
		root := parsed(t, target)
		walk(root, root, nil, func(path []string, properties []jsonv.Member) {
			text := "{zzzzzzzz: 1}"
			for _, key := range slices.Backward(path) {
				switch key {
				case "0":
					text = "[" + text + "]"
				case "sse":
					text = "{request: {}, sse: " + text + "}"
				default:
					text = "{'" + key + "': " + text + "}"
				}
			}
			var got, want []string
			for _, p := range load(t, target, text) {
				if list, ok := strings.CutPrefix(p.Hint, "the keys here are "); ok {
					want = strings.Split(list, ", ")
				}
			}
			for _, p := range properties {
				got = append(got, p.Key)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%s %v: the schema has %v, the parser %v", target, path, got, want)
			}
		})
	}
}

func TestSamplesAgree(t *testing.T) {
	step := func(keys string) string { return "name: f\nsteps: [{name: s, " + keys + "}]" }
	request := func(keys string) string { return step("request: {method: GET, url: u, " + keys + "}") }
	get := func(keys string) string { return step("request: {method: GET, url: u}, " + keys) }
	tests := []struct {
		target  string
		valid   bool
		samples []string
	}{
		{"flow", true, []string{
			step("use: a.yaml") + "\nx-a: 1\ntags: [1]\nvars: {a: [1]}\nreplay: {match: 'body, sequence'}\nhttp: {auth: none}",
			step("call: a.yaml, with: {a: 1}, forEach: [1]"), step("ws: {url: u, send: [a, {b: 1}]}"),
			step("request: {url: u, graphql: {query: q, variables: '{{= v }}'}}"),
			request("body: , query: {a: 1}"), request("multipart: {a: b, c: {file: d}}"), request("auth: {bearer: {token: t}}"),
			get("repeat: {while: a, max: 10000}, retry: {count: 1}, sse: {}, if: true"),
			get("capture: {a: $.a, b: {regex: (a), group: 1}, c: {css: a, attr: b, secret: true}}"),
			get("assert: {status: [200, 3xx, '{{= a }}'], expr: a, events: [{index: 0, contains: 1}]}"),
			get("assert: {body: [{xpath: /a, type: null, length: {min: 1}, gt: '{{= a }}'}]}"),
		}},
		{"flow", false, []string{
			"", "name: f", "name: f\nsteps: []", step("always: true"), step("use: a.yaml") + "\nhttp: {proxy: p}",
			step("use: a.yaml, sse: {}"), step("call: a.yaml, assert: {}"), step("ws: {url: 'http://h'}"), step("request: {url: u}"),
			request("body: 1, form: {}"), request("headers: {a b: c}"), request("timeoutMs: 0"), request("auth: {}"),
			get("use: a.yaml"), get("with: {}"), get("forEach: a, repeat: {while: a, max: 1}"), get("retry: {count: 101}"),
			get("capture: {a: {path: a, header: b}}"), get("capture: {a: {path: a, attr: b}}"),
			get("assert: {status: '200'}"), get("assert: {snapshot: false}"), get("assert: {body: [{equals: 1}]}"),
			get("assert: {body: [{path: a, exists: yes}]}"), get("assert: {events: [{path: a, css: b}]}"),
		}},
		{"config", true, []string{
			"", "run: {report: 'junit,tap,html,github', jobs: 32}", "http: {tls: {cert: a, key: b}, proxy: '{{env.P}}'}",
			"guard: {allowedHosts: [a.test]}", "replay: {match: [sequence]}", "mask: {keep: [a], patterns: [a+]}",
		}},
		{"config", false, []string{
			"a: 1", "run: {jobs: 33}", "run: {report: [pdf]}", "http: {tls: {cert: a}}", "guard: {allowedHosts: []}", "replay: {match: fuzzy}",
		}},
	}
	for _, tt := range tests {
		s := compiled(t, tt.target)
		for _, text := range tt.samples {
			problems, violations := load(t, tt.target, text), s.Validate(yamlfile.Parse("a.yaml", []byte(text)).Root().Value())
			if (len(problems) == 0) != tt.valid || (len(violations) == 0) != tt.valid {
				t.Errorf("%s\nparser: %v\nschema: %v", text, problems, violations)
			}
		}
	}
}

func TestRunReport(t *testing.T) {
	body, headers, lines := &runner.Body{Text: "a"}, []runner.Header{{Name: "h", Value: "v"}}, []string{"a"}
	check := runner.Check{Kind: "status", Verdict: runner.Broken, Want: "1", Got: "2", Details: lines}
	unchecked := check
	unchecked.Verdict = runner.NotChecked
	step := &runner.StepResult{
		Status: runner.Errored, StartedAt: time.Unix(1, 0), Redirects: lines, Hint: "a", Checks: []runner.Check{check, unchecked},
		Error:    &runner.StepError{Code: "a", Message: "a"},
		Request:  &runner.Request{Method: "GET", URL: "u", Headers: headers, Body: body},
		Response: &runner.Response{Status: 200, Headers: headers, Body: body, Messages: lines, Events: []runner.Event{{Event: "a", ID: "1"}}},
	}
	hidden.In(step).HistoryDate = "2030-01-02"
	result := &runner.Result{Interrupted: true, NotRun: lines, Warnings: lines, Flows: []*runner.FlowResult{{Row: 1, Steps: []*runner.StepResult{step}}}}
	hidden.In(result).Coverage = &conform.Coverage{Operations: conform.Count{Total: 1}, Missed: []conform.Gap{{ID: "a", Responses: lines}}}
	var out bytes.Buffer
	if err := report.JSON(&out, result); err != nil {
		t.Fatal(err)
	}
	written, _ := jsonv.Parse(out.String())
	if violations := compiled(t, "run-report").Validate(written); len(violations) > 0 {
		t.Errorf("the schema refuses the report: %v", violations)
	}

	root := parsed(t, "run-report")
	walk(root, root, nil, func(path []string, properties []jsonv.Member) {
		v := written
		for _, key := range path {
			if list, ok := v.([]any); ok {
				v = list[0]
			} else {
				v = member(v, key)
			}
		}
		got, _ := jsonv.ToNative(v).(map[string]any)
		var want []string
		for _, p := range properties {
			if p.Key != "ok" || !slices.Contains(path, "notChecked") {
				want = append(want, p.Key)
			}
		}
		if slices.Sort(want); !slices.Equal(slices.Sorted(maps.Keys(got)), want) {
			t.Errorf("%v: the report has %v, the schema %v", path, slices.Sorted(maps.Keys(got)), want)
		}
	})
}
