package flow

import (
	"strings"
	"testing"
)

func TestCheckNames(t *testing.T) {
	next := func(keys string) string { return "- {name: t, " + get + ", " + keys + "}\n" }
	tests := []struct{ flow, want string }{
		{oneStep(`request: {method: GET, url: "{{late}}/{{ env.A + given }}/{{ optional ?? 1 }}"}`), ""},
		{oneStep(get, "if: captures.late == word", "assert: {expr: status + len(body) + len(steps) > duration}"), ""},
		{oneStep(get, "capture: {count: $.a}") + next("if: count + cuont > 1"), `6:57 «cuont» unknown name "cuont" (did you mean "count"?)`},
		{oneStep(get, "if: status == 200"), `5:7 «status» unknown name "status" (the answer is known only in assert.expr...`},
		{oneStep(get, "assert: {expr: [stauts == 200]}"), `5:19 «stauts» unknown name "stauts" (did you mean "status"?)`},
		{oneStep(get, "assert: {expr: a > 1}", "capture: {a: $.a}"), `5:18 «a» unknown name "a" (set it under vars...`},
		{oneStep(get, "capture: {a: $.a, b: {expr: a + c}, c: $.c}"), `5:35 «c» unknown name "c"...`},
		{oneStep(get, "capture: {a: $.a}", "repeat: {while: a + status > index, max: 2}"), ""},
		{oneStep(get, "forEach: 1..item", "assert: {expr: item == index}"), `5:15 «item» unknown name "item" (it is set only in a step with forEach)`},
		{oneStep(get) + `vars: {a: "{{ b + 1 }}", b: "{{ a + 1 }}"}`, `5:15 «b» unknown name "b"...`},
		{oneStep(get, "capture: {a: $.a}") + `http: {auth: {bearer: {token: "{{ a + b }}"}}}`, `6:31 «"{{ a + b }}"» unknown name "b"...`},
		{oneStep("call: a.yaml", "with: {user: 1}") + next("if: token > 1"), ""},
		{oneStep("call: a.yaml") + "vars: {user: 1}", `a.yaml:5:7 «user» unknown name "user"...`},
		{oneStep("use: a.yaml") + "vars: {user: 1}", ""},
		{oneStep("call: a.yaml", "with: {user: 1}") + next("if: user > 1"), `6:49 «user» unknown name "user"...`},
	}
	for _, tt := range tests {
		f := mustLoad(t, tt.flow, "a.yaml", oneStep(get, "if: user == given", "capture: {token: $.token}"))
		got := describe(f.CheckNames(func(name string) bool { return name == "given" }))
		start, open := strings.CutSuffix(tt.want, "...")
		if got != tt.want && (!open || !strings.HasPrefix(got, start) || strings.Contains(got, "\n")) {
			t.Errorf("%s\n got %s\nwant %s", tt.flow, got, tt.want)
		}
	}
}
