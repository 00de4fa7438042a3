package template_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/template"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		`{"n":{{x}}} <<env.HOST>>`, `{{= {"a": [1.5, "}"]} }}`, `{{ let v = a?.b ?? 1e3; v == obj.a[0:1] && !yes }}`,
		`{{= reduce(sortBy(body.items, .id), #acc + .id, 0) }}`, `{{ (now() + duration("1d")).Unix() % 7 }}`,
		`{{ secret | split("t") | join() matches secret ? 1 : 2 ** 3 }}`, `{{ "{{" }}{{{名前}}} << a >> {{ é + }}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := template.Parse(text)
		if refused(t, err, text) {
			return
		}
		for _, e := range parsed.Exprs() {
			evaluate(t, e, text)
		}
	})
}

// FuzzCondition also wants a condition to hold exactly when each of its conjuncts does.
func FuzzCondition(f *testing.F) {
	for _, text := range []string{
		`steps.log-in.status == passed`, `captures.s != "a b"`, `x > 1 && yes and not (s in ["a", secret])`,
		`all(body.items, .id >= 1.0 || #.n contains "a") && long % 7 != id - huge`, `len(keys(obj)) in 1..3 && (none ?? -price) < x`,
		`date(secret) > now() || int(secret) == fromJSON(secret) || toJSON(groupBy(body.items, .n)) startsWith repeat(s, x)`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := template.CompileCondition(text)
		if refused(t, err, text) {
			return
		}
		whole, all := evaluate(t, e, text), any(true)
		for _, part := range e.Conjuncts() {
			if all == true {
				all = evaluate(t, part, text)
			}
		}
		if whole != nil && all != nil && whole != all {
			t.Fatalf("the whole is %v, but its parts are %v", whole, all)
		}
	})
}

func refused(t *testing.T, err error, text string) bool {
	if bad, ok := errors.AsType[*template.Error](err); err != nil && (!ok || bad.Offset < 0 || bad.Width < 0 || bad.Offset+bad.Width > len(text)) {
		t.Fatalf("the error %#v is not within the text", err)
	}
	return err != nil
}

func evaluate(t *testing.T, e *template.Expr, text string) any {
	s := newScope(t)
	e.Operands(s)
	e.Inspects()
	v, err := e.Eval(s)
	if err != nil && strings.Contains(err.Error(), "hunter2") && !strings.Contains(text, "hunter2") {
		t.Fatalf("the error quotes a value: %v", err)
	}
	if err != nil && strings.Contains(err.Error(), "runtime error") && !strings.Contains(text, "runtime error") {
		t.Fatalf("the error is a panic: %v", err)
	}
	if err == nil && (jsonv.TypeName(v) == "unknown" || !json.Valid(jsonv.Append(nil, v))) {
		t.Fatalf("the result is not JSON: %#v", v)
	}
	return v
}
