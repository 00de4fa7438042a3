package jsonv

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustParse(t testing.TB, text string) any {
	t.Helper()
	v, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return v
}

func TestParseAndCompact(t *testing.T) {
	for text, want := range map[string]string{
		"\t{\r\n\"b\" : 1.50 ,\t\"a\":[ ],\"2\":{ }}\n": `{"b":1.50,"a":[],"2":{}}`,
		`[12345678901234567890123,-0,1E+5,true,null]`:   `[12345678901234567890123,-0,1E+5,true,null]`,
		`{"a":1,"b":2,"\u0061":3}`:                      `{"a":3,"b":2}`,
		`"<\/>&\u00e9\u2028\u001b\b\n\"\\\u007f"`:       "\"</>&é\u2028\\u001b\\b\\n\\\"\\\\\x7f\"",
		`["\ud83d\ude00","\ud83dx","\ude00"]`:           "[\"😀\",\"\ufffdx\",\"\ufffd\"]",
		"{\"\xff\":\"a\xc3\"}":                          "{\"\ufffd\":\"a\ufffd\"}",
	} {
		if got := Compact(mustParse(t, text)); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := mustParse(t, "\"a\xff\""); got != "a\ufffd" {
		t.Errorf("invalid UTF-8 parsed as %q", got)
	}
	if got := Compact("a\xff"); got != "\"a\ufffd\"" {
		t.Errorf("invalid UTF-8 written as %q", got)
	}
}

func TestParseErrors(t *testing.T) {
	for text, offset := range map[string]int{
		``: 0, ` `: 1, `{"a":1`: 6, `[1 2]`: 3, `{} x`: 3, `{1:2}`: 1, `[1}`: 2, `"a`: 2, `01`: 1, `]`: 0, `{"a"}`: 4,
	} {
		_, err := Parse(text)
		if e, ok := errors.AsType[*SyntaxError](err); !ok || e.Offset != offset || Valid(text) {
			t.Errorf("Parse(%q): %v, want an error at byte %d", text, err, offset)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	if _, err := Parse(nested(MaxDepth)); err != nil || !Valid(nested(MaxDepth)) {
		t.Errorf("at the limit: %v", err)
	}
	for _, n := range []int{MaxDepth + 1, 1_000_000} {
		if _, err := Parse(nested(n)); !errors.Is(err, ErrTooDeep) || Valid(nested(n)) {
			t.Errorf("depth %d: %v, want ErrTooDeep", n, err)
		}
	}
}

func TestIndent(t *testing.T) {
	got := Indent(mustParse(t, `{"a":[1,{}],"b":[]}`))
	if want := "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMarshalJSON(t *testing.T) {
	const text = `[{"z":1.0,"a":null},12345678901234567890]`
	if got, err := json.Marshal(mustParse(t, text)); err != nil || string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":7,"b":[null]}`, `{"b":[null],"a":7.0}`, true},
		{`{"a":null}`, `{"b":null}`, false},
		{`[1,2]`, `[2,1]`, false},
		{`"7"`, `7`, false},
		{`null`, `[]`, false},
		{`9007199254740993`, `9007199254740992`, false},
		{`-0`, `0e5`, true},
		{`1e999999999`, `10e999999998`, true},
		{`1e999999999`, `1e999999998`, false},
	} {
		if a, b := mustParse(t, c.a), mustParse(t, c.b); Equal(a, b) != c.want || Equal(b, a) != c.want {
			t.Errorf("Equal(%s, %s) is not %v", c.a, c.b, c.want)
		}
	}
}

func TestLargeObject(t *testing.T) {
	members := make([]string, 100_000)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d":%d`, i, i)
	}
	a := mustParse(t, `{"k7":null,`+strings.Join(members, ",")+"}")
	slices.Reverse(members)
	b := mustParse(t, "{"+strings.Join(members, ",")+"}")
	if first := a.(*Object).Members[0]; first != (Member{"k7", Number("7")}) {
		t.Errorf("the repeated key gave %v", first)
	}
	if !Equal(a, MapStrings(b, strings.ToLower)) {
		t.Error("key order made the objects differ")
	}
}

func TestNumbersAgreeWithRationals(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[19][019]{0,20})(\.[01]{1,3})?([eE][+-]?[012]{1,2})?`)
	for seed := range 2000 {
		a, b := Number(numbers.Example(seed)), Number(numbers.Example(seed/2))
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		if Compare(a, b) != x.Cmp(y) || (a.Canonical() == b.Canonical()) != (x.Cmp(y) == 0) {
			t.Errorf("%s and %s compare as %d, want %d", a, b, Compare(a, b), x.Cmp(y))
		}
		n, ok := a.Int()
		if a.IsInteger() != x.IsInt() || ok != (x.IsInt() && x.Num().IsInt64()) || ok && int64(n) != x.Num().Int64() {
			t.Errorf("%s: IsInteger is %v, Int is %d, %v", a, a.IsInteger(), n, ok)
		}
	}
}

func TestNativeRoundTrip(t *testing.T) {
	for _, c := range []struct {
		text   string
		native any
		back   string
	}{
		{`7.0`, 7, `7`},
		{`1.50`, 1.5, `1.5`},
		{`1e21`, 1e21, `1e+21`},
		{`9007199254740993`, 9007199254740993, `9007199254740993`},
		{`18446744073709551615`, Number("18446744073709551615"), `18446744073709551615`},
		{`1000000000000000000000`, Number("1000000000000000000000"), `1000000000000000000000`},
		{`1e999999999`, Number("1e999999999"), `1e999999999`},
		{`1e-400`, Number("1e-400"), `1e-400`},
		{`{"b":[1],"a":null}`, map[string]any{"a": nil, "b": []any{1}}, `{"a":null,"b":[1]}`},
	} {
		native := ToNative(mustParse(t, c.text))
		back, err := FromNative(native)
		if !reflect.DeepEqual(native, c.native) || err != nil || Compact(back) != c.back {
			t.Errorf("%s became %#v, then %s, %v", c.text, native, Compact(back), err)
		}
	}
}

func TestFromNative(t *testing.T) {
	got, err := FromNative([]any{[]string{"a"}, map[int]uint8{1: 2}, 2500001.0, time.Minute, time.Unix(0, 0).UTC()})
	if want := `[["a"],{"1":2},2500001,"1m0s","1970-01-01T00:00:00Z"]`; err != nil || Compact(got) != want {
		t.Errorf("got %s, %v, want %s", Compact(got), err, want)
	}
	loop := []any{nil}
	loop[0] = loop
	for i, v := range []any{math.NaN(), math.Inf(1), func() {}, loop} {
		if _, err := FromNative(v); err == nil {
			t.Errorf("value %d was accepted", i)
		}
	}
}

func TestMapStringsCopies(t *testing.T) {
	const text = `{"a":["b",1]}`
	v := mustParse(t, text)
	if got := Compact(MapStrings(v, strings.ToUpper)); got != `{"A":["B",1]}` || Compact(v) != text {
		t.Errorf("got %s, and the original is %s", got, Compact(v))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"\u00e9\ud83d",{}],"b":null,"a":0.10E+2}`, `[1,]`, `{"a":1,}`, `[,1]`, `{:}`, `-1e5 `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse(text)
		if Valid(text) != (err == nil) || json.Valid([]byte(text)) != (err == nil) && !errors.Is(err, ErrTooDeep) {
			t.Fatalf("Parse: %v, but Valid or encoding/json disagrees", err)
		}
		if err == nil && !reflect.DeepEqual(v, mustParse(t, Indent(v))) {
			t.Fatalf("%s does not read back", Indent(v))
		}
		var want, got any
		if err == nil && json.Unmarshal([]byte(text), &want) == nil && (json.Unmarshal(Append(nil, v), &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("got %v, but encoding/json reads %v", got, want)
		}
		if n, ok := v.(Number); ok && (!Valid(string(n.Canonical())) || Compare(n, n.Canonical()) != 0) {
			t.Fatalf("%s is not %s", n, n.Canonical())
		}
	})
}

func BenchmarkParse(b *testing.B) {
	item := `{"id":12345,"name":"A wooden chair","price":49.9,"tags":["home","wood"],"inStock":true,"note":"Ships within three days"}`
	text := `{"items":[` + strings.Repeat(item+",", 7) + item + `],"next":null}`
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
