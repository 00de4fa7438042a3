package template_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/template"
)

func condition(t *testing.T, src string) *template.Expr {
	t.Helper()
	e, err := template.CompileCondition(src)
	if err != nil {
		t.Fatalf("CompileCondition(%q): %v", src, err)
	}
	return e
}

func TestConditions(t *testing.T) {
	for src, want := range map[string]string{
		`steps.log-in.status == passed`:                        "true",
		` steps.log-in.status!="passed" `:                      "false",
		`captures.n=='7'`:                                      "true",
		`captures.n == 7.0`:                                    "false",
		`captures.s == "a b"`:                                  "true",
		`captures.none == null`:                                "true",
		`captures.list == [1,2]`:                               "true",
		`captures.s != a==b`:                                   "true",
		`captures.n==1||captures.n==7`:                         "true",
		`captures.n > 6 && steps["log-in"].status == "passed"`: "true",
		`body.ok`:                      "true",
		`false`:                        "false",
		`steps.later.status == passed`: `no step named "later" has finished yet`,
		`captures.nope != ""`:          "captures.nope is not set",
		`secret`:                       "secret gives a string, but a condition must give true or false",
		`x + 1`:                        "x + 1 gives a number, but a condition must give true or false",
	} {
		got, err := condition(t, src).Eval(newScope(t))
		if err != nil {
			got = err
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, want %s", src, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, tt := range []struct {
		src, names, required string
		name, selection      bool
	}{
		{"user-id", "user-id", "", true, true},
		{"a.b.c", "a.b.c a", "", true, true},
		{"env.X", "env.X", "", true, true},
		{"newUuid", "", "", true, true},
		{"captures.n == 1", "captures", "", false, false},
		{`env.X ?? env["Y"] ?? a.b[i]`, "env.X env.Y a i", "a i", false, true},
		{"(a ?? 1) + a + newTimestamp", "a", "a", false, false},
		{"let v = count; all(list, # > v + max)", "count list max", "count list max", false, false},
		{"a[upper(k)]", "a k", "a k", false, false},
	} {
		e := condition(t, tt.src)
		names, required := strings.Join(e.Names(), " "), strings.Join(e.Required(), " ")
		if names != tt.names || required != tt.required || e.IsName() != tt.name || e.IsSelection() != tt.selection {
			t.Errorf("%s: names %q, required %q, name %t, selection %t", tt.src, names, required, e.IsName(), e.IsSelection())
		}
	}
}

func TestConjuncts(t *testing.T) {
	for src, want := range map[string]string{
		"price==1.10 && (yes || x > 1) and len(s) < 1": "price == 1.10: true; yes || x > 1: true; len(s) < 1: false",
		"yes || x>1 && false":                          "yes || x>1 && false: true",
	} {
		var got []string
		for _, part := range condition(t, src).Conjuncts() {
			v, err := part.Eval(newScope(t))
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%s: %v", part.Source(), v))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q", src, got)
		}
	}
}

func TestOperands(t *testing.T) {
	uses := map[template.Use]string{template.Other: "other", template.Equality: "equality", template.Presence: "presence"}
	for src, want := range map[string]string{
		`body.ok`:                         `body.ok true other`,
		`captures.n == 8`:                 `captures.n 7 equality`,
		`captures.n != ""`:                `captures.n 7 presence`,
		`s != "" && nil == body.next`:     `s "007" presence; body.next null presence`,
		`x in [1, -2] || s != "a"`:        `x 7 equality; s "007" other`,
		`s != "" && s startsWith "0"`:     `s "007" other`,
		`len(s) == 2`:                     `s "007" other; computed len(s) 3 equality`,
		`len(s) == 3`:                     `s "007" other`,
		`x + 1 not in [8]`:                `x 7 other; computed x + 1 8 equality`,
		`body.items[count].id == nope.a`:  `body.items[count].id 2 equality; count 2 other`,
		`all([0], obj.a[#] > x + .a)`:     `obj.a [1.50,{"y":2.0,"b":null}] other; x 7 other`,
		`let s = x; s + 1 == 1`:           `x 7 other`,
		`unix(now()) < x || newUuid == s`: `x 7 other; s "007" equality`,
	} {
		s := newScope(t)
		var got []string
		for _, o := range condition(t, src).Operands(s) {
			if o.Computed {
				o.Text = "computed " + o.Text
			}
			got = append(got, o.Text+" "+jsonv.Compact(o.Value)+" "+uses[o.Use])
		}
		if strings.Join(got, "; ") != want || len(s.draws) > 0 {
			t.Errorf("%s: got %s with draws %v, want %s", src, strings.Join(got, "; "), s.draws, want)
		}
	}
}
