package shape

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/stream"
)

func shapeOf(t *testing.T, text string) any {
	if !jsonv.Valid(text) {
		t.Fatalf("%s is not JSON", text)
	}
	return OfMasked(&exchange.Answer{Header: http.Header{"Content-Type": {"application/json"}}, Text: text}, asItIs)
}

func asItIs(key string) string { return key }

func TestOfAnswers(t *testing.T) {
	hide := strings.NewReplacer("admin", "***env.PASSWORD***").Replace
	for _, test := range []struct {
		answer       exchange.Answer
		actual, want string // want is for the answer taken as masked, if that differs
	}{
		{exchange.Answer{Text: ` {"a":1}`}, `{"object":{"a":"number"}}`, ""},
		{exchange.Answer{Text: `[not JSON]`}, `"string"`, ""},
		{exchange.Answer{Text: `12`}, `"string"`, ""},
		{exchange.Answer{Text: `{"admin_a":1,"admin_b":1,"x_admin_y_admin":1}`}, `{"object":{"***_a":"number","***_b":"number","x_***":"number"}}`, ""},
		{exchange.Answer{Text: `["***"]`}, `{"array":"string","length":1}`, ""},
		{exchange.Answer{Text: `["***"]`, Bare: true}, `{"array":"string","length":1}`, `{"array":"masked","length":1}`},
		{exchange.Answer{Text: `["***a***"]`}, `{"array":"string","length":1}`, `{"array":"masked","length":1}`},
		{exchange.Answer{Text: `["***a***"]`, Lookalikes: []string{"a"}}, `{"array":"string","length":1}`, ""},
		{exchange.Answer{Events: []stream.Event{{Data: `{"a":1}`}}}, `{"array":{"object":{"a":"number"}},"length":1}`, ""},
		{exchange.Answer{Messages: []string{"hi", "ho"}}, `{"array":"string","length":2}`, ""},
	} {
		actual, asMasked := jsonv.Compact(OfAnswer(&test.answer, hide)), jsonv.Compact(OfMasked(&test.answer, hide))
		if actual != test.actual || asMasked != cmp.Or(test.want, test.actual) {
			t.Errorf("%+v: got %s, and masked %s", test, actual, asMasked)
		}
	}
}

func TestBodiesThatWereLeftOutAreNotTheSame(t *testing.T) {
	gone := &exchange.Answer{Status: 200, Omitted: true}
	if got := CompareValues(gone, gone, nil); len(got) != 1 || !strings.Contains(got[0].Text, "cannot be compared") {
		t.Errorf("got %v", got)
	}
}

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		`null`: `"null"`, `"a"`: `"string"`, `[]`: `{"array":null,"length":0}`, `{}`: `{"object":{}}`,
		`{"object":1.5,"length":true}`:                          `{"object":{"object":"number","length":"boolean"}}`,
		`[null,{"a":null},{"b":1,"a":"x"}]`:                     `{"array":{"object":{"a":"string","b":"number"}},"length":3}`,
		`["a",1,null]`:                                          `{"array":"number|string","length":3}`,
		`[[],[1,2],[3]]`:                                        `{"array":{"array":"number","length":2},"length":3}`,
		`[` + strings.Repeat(`{},`, 19) + `{"in":1},{"out":1}]`: `{"array":{"object":{"in":"number"}},"length":21}`,
	} {
		if got := jsonv.Compact(shapeOf(t, text)); got != want {
			t.Errorf("%s has the shape %s, want %s", text, got, want)
		}
	}
}

func TestDeepestValueGivesAReadableShape(t *testing.T) {
	deepest := strings.Repeat(`{"a":`, jsonv.MaxDepth) + "1" + strings.Repeat("}", jsonv.MaxDepth)
	if _, err := jsonv.Parse(jsonv.Compact(shapeOf(t, deepest))); err != nil {
		t.Error(err)
	}
}

func TestCompare(t *testing.T) {
	for _, test := range []struct{ before, after, ignore, want string }{
		{`{"id":1}`, `{"id":"1"}`, "", "type $.id []"},
		{`{"a":1,"b":"x"}`, `{"b":"y","a":2}`, "", ""},
		{`{"at":1,"name":"a"}`, `{"at":"b","name":"a"}`, "$.at", ""},
		{`{"at":1,"name":"a"}`, `{"at":"b"}`, "$.at", "removed $.name []"},
		{`{"l":[{"at":1}],"o":{}}`, `{"l":[{}],"o":{"at":{"x":1}}}`, "$..at", ""},
		{`{"l":[{"at":1}],"at":1}`, `{"l":[{}]}`, "$.l[*].at", "removed $.at []"},
		{`{"l":[],"m":[]}`, `{"l":[1],"m":[1]}`, "l", "length $.m []"},
		{`[]`, `[{"a":1}]`, "", "length $ []"},
		{`[{"a":1}]`, `[]`, "", "length $ []"},
		{`[{"a":1}]`, `[{"a":1,"odd key":{"b":1}}]`, "", `added $[*]["odd key"] [$[*]["odd key"]]`},
		{`{"a":"x"}`, `{"a":null}`, "", "null $.a []"},
		{`{"a":null}`, `{"a":{"b":1}}`, "", "null $.a [$.a.b]"},
		{`{"a":1}`, `[{"a":1}]`, "", "type $ [$[*].a]"},
		{`[1,2]`, `[1,"2"]`, "", "type $[*] []"},
		{`{"a":"***a***","b":"***b***"}`, `{"a":1,"b":"x"}`, "", ""},
		{`{"a":"***a***"}`, `{"a":true}`, "", "type $.a []"},
	} {
		var options Options
		if path, err := diff.IgnorePath(test.ignore); test.ignore != "" && err == nil {
			options.Ignore = diff.Ignore{path}
		}
		var got []string
		for _, d := range Compare(Answer{200, shapeOf(t, test.before)}, Answer{200, shapeOf(t, test.after)}, options) {
			got = append(got, fmt.Sprint(d.Kind, " ", d.Path, " ", d.NewFields))
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
	if got := Compare(Answer{200, "number"}, Answer{404, "string"}, Options{}); len(got) != 1 || got[0].Kind != Status {
		t.Errorf("another status gives %v", got)
	}
	if got := Compare(Answer{200, "string"}, Answer{200, nil}, Options{}); len(got) != 1 || got[0].Text != "$ was string, now no body" {
		t.Errorf("a body that is gone gives %v", got)
	}
}

// draw returns a value, and the same with other scalars and its lists reversed.
func draw(t *rapid.T, depth int) (value, varied any) {
	switch rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return nil, nil
	case 1:
		return "VALUE", "other"
	case 2:
		return jsonv.Int(4242), jsonv.Int(7)
	case 3:
		list, reversed := []any{}, []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			a, b := draw(t, depth-1)
			list, reversed = append(list, a), append([]any{b}, reversed...)
		}
		return list, reversed
	}
	first, second := &jsonv.Object{}, &jsonv.Object{}
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "object", "array", "length", "[0]"}), 0, 3).Draw(t, "keys") {
		a, b := draw(t, depth-1)
		first.Set(key, a)
		second.Set(key, b)
	}
	return first, second
}

func TestShapesHoldNoValueAndNoOrder(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		value, varied := draw(t, 4)
		text := jsonv.Compact(Of(value))
		if err := Check(Of(value)); err != nil || strings.Contains(text, "VALUE") || strings.Contains(text, "4242") {
			t.Fatalf("%s: %v", text, err)
		}
		if found := Compare(Answer{Shape: Of(value)}, Answer{Shape: Of(varied)}, Options{}); found != nil {
			t.Fatal(found)
		}
	})
}
