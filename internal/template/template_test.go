package template_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/template"
)

const variables = `{
	"x": 7, "s": "007", "none": null, "yes": true, "user-id": "u1", "名前": "n", "1": "one", "my var": "odd",
	"a.b": {"c": "dotted"}, "a": {"b": {"c": "nested"}, "k": 1},
	"env.HOST": "h.test", "env.A-B": "ab", "env.EMPTY": "", "env": "prod",
	"long": 123456789012345678901234567890, "id": 9007199254740993123, "price": 1.10, "seven": 7.0, "huge": 1e999999999,
	"obj": {"z": 1, "a": [1.50, {"y": 2.0, "b": null}]}, "again": "{{x}}",
	"count": 2, "type": "t", "first": "f", "len": 3, "duration": 12.5, "date": "d", "max": 9,
	"headers": {"content-type": "text/plain"},
	"body": {"items": [{"id": 3, "n": "c"}, {"id": 1.0, "n": "a"}, {"id": 2, "n": "a"}], "ok": true, "next": null},
	"steps": {"log-in": {"status": "passed"}}, "captures": {"n": 7, "s": "a b", "none": null, "list": [1, 2]},
	"secret": "hunter2(%zz"
}`

type scope struct {
	*jsonv.Object
	draws []string
}

func newScope(t testing.TB) *scope {
	t.Helper()
	v, err := jsonv.Parse(variables)
	if err != nil {
		t.Fatal(err)
	}
	return &scope{Object: v.(*jsonv.Object)}
}

func (s *scope) Lookup(name string) (any, bool) { return s.Get(name) }

func (s *scope) Draw(kind string) string {
	s.draws = append(s.draws, kind)
	switch kind {
	case "newDate":
		return "2031-05-04T09:08:07.006Z"
	case "newTimestamp":
		return "1935652087006"
	case "random":
		return "0.99"
	}
	return "uuid"
}

func (s *scope) resolve(e *template.Expr) (any, error) { return e.Eval(s) }

func parse(t testing.TB, text string) *template.Template {
	t.Helper()
	parsed, err := template.Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return parsed
}

func TestRender(t *testing.T) {
	for text, want := range map[string]any{
		"{{x}}":                              "7",
		"/{{ x }}/{{s}}":                     "/7/007",
		`{"n":{{x}}}`:                        `{"n":7}`,
		"{{none}} {{yes}}":                   "null true",
		"{{obj}}":                            `{"z":1,"a":[1.50,{"y":2.0,"b":null}]}`,
		"{{user-id}}{{名前}}{{1}}":             "u1none",
		"{{a.b.c}} {{a.k}}":                  "dotted 1",
		"{{body.items.1.n}}":                 "a",
		"{{headers.Content-Type}}":           "text/plain",
		"{{again}}":                          "{{x}}",
		"{{env.EMPTY}}{{env.A-B}}":           "ab",
		"<<env.HOST>>/<<x>>":                 "h.test/7",
		"<< env.HOST >><<<x>>>":              "h.test<7>",
		"{{newUuid}} {{newDate}}":            "uuid 2031-05-04T09:08:07.006Z",
		"{{newTimestamp}}":                   "1935652087006",
		`{{ "{{" }}x{{ "}}" }}`:              "{{x}}",
		`{{ {"a": {"b": x}}.a.b }}}`:         "7}",
		`{{ "a\"}" + '}' + ` + "`\\}` }}":    `a"}}\}`,
		`{{ $env["my var"] }}`:               "odd",
		"{{ x + 1 }}":                        "8",
		"{{= x }} ":                          "7 ",
		"{{= x }}{{= x }}":                   "77",
		"{{= x }}":                           jsonv.Number("7"),
		"{{=s}}":                             "007",
		"{{= none }}":                        nil,
		"{{= null }}":                        nil,
		"{{= true }}":                        true,
		"{{= 1.10 }}":                        jsonv.Number("1.10"),
		"{{= newTimestamp }}":                jsonv.Number("1935652087006"),
		`{{= {"a": {"b": long}}["a"]["b"]}}`: jsonv.Number("123456789012345678901234567890"),
	} {
		got, err := template.Render(parse(t, text), newScope(t).resolve)
		if err != nil || got != want {
			t.Errorf("%s gives %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{
		"", "{{}}", "{{a}b}}", "{{x", "{{x}", "}}", "{{a{b}c}}", `{{"a":1},{"b":2}}`, `{"a":{"b":1}}`,
		"<<>>", "<<a b>>", "1 << x >> 2", "<<1>>", "<<x + 1>>", "cat <<EOF", "<<x>",
		strings.Repeat("{", 1<<20), strings.Repeat(`{{"\"`, 1<<18), strings.Repeat("<<a", 1<<18),
	} {
		if got, ok := parse(t, text).Static(); !ok || got != text {
			t.Errorf("%.40q is not static", text)
		}
	}
	if got, _ := template.Literal("{{x}}").String(nil); got != "{{x}}" {
		t.Errorf("a literal gives %q", got)
	}
}

func TestParseErrors(t *testing.T) {
	for _, tt := range []struct{ text, at, message string }{
		{"a{{ }}", " ", "empty"},
		{"{{{x}}}", "x", "invalid expression"},
		{`é {{ "é" + ) }}`, ")", "unexpected token"},
		{"{{= urlEncod(x) }}", "urlEncod", "unknown function"},
		{`{{= {"a": nope(1)} }}`, "nope", "unknown function"},
		{"{{ env[name] }}", "[", "cannot be computed"},
		{"{{ sha256() }}", "sha256", "takes 1 argument"},
		{"{{ split(s) }}", "split", "takes 2 to 3 arguments"},
		{"{{ s.trim() }}", "trim", "unknown method"},
		{`{{ s matches "(" }}`, `"("`, ""},
		{"{{ map(x, #acc) }}", "#", "unknown name"},
	} {
		_, err := template.Parse(tt.text)
		bad, ok := errors.AsType[*template.Error](err)
		if !ok {
			t.Errorf("%s: got %v, want an *Error", tt.text, err)
			continue
		}
		if at := tt.text[bad.Offset : bad.Offset+bad.Width]; at != tt.at || !strings.Contains(bad.Message, tt.message) {
			t.Errorf("%s: %q at %q, want %q at %q", tt.text, bad.Message, at, tt.message, tt.at)
		}
	}
}

func TestNullExpressionIsNoText(t *testing.T) {
	_, err := parse(t, `/{{ body["next"] }}`).String(newScope(t).resolve)
	if err == nil || !strings.Contains(err.Error(), "null or missing") {
		t.Errorf("got %v", err)
	}
}

func TestRenderWalksInOrder(t *testing.T) {
	v := &jsonv.Object{Members: []jsonv.Member{
		{Key: "{{x}}", Value: parse(t, "{{x}}{{x}}")},
		{Key: "a", Value: []any{parse(t, "{{= obj }}"), "{{x}}"}},
	}}
	s := newScope(t)
	var seen []*template.Expr
	got, err := template.Render(v, func(e *template.Expr) (any, error) {
		seen = append(seen, e)
		return e.Eval(s)
	})
	const want = `{"{{x}}":"77","a":[{"z":1,"a":[1.50,{"y":2.0,"b":null}]},"{{x}}"]}`
	if err != nil || jsonv.Compact(got) != want {
		t.Errorf("got %s, %v", jsonv.Compact(got), err)
	}
	if !slices.Equal(seen, template.Exprs(v)) || len(seen) != 3 || seen[0] == seen[1] {
		t.Errorf("resolved %v, but Exprs gives %v", seen, template.Exprs(v))
	}
}

func BenchmarkString(b *testing.B) {
	for name, text := range map[string]string{"name": "http://h.test/u/{{x}}", "expression": "?page={{ x + 1 }}"} {
		b.Run(name, func(b *testing.B) {
			parsed, s := parse(b, text), newScope(b)
			for b.Loop() {
				if _, err := parsed.String(s.resolve); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
