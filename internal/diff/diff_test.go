package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/jsonv"
)

func spell(changes []Change) string {
	lines := make([]string, len(changes))
	for i, c := range changes {
		lines[i] = fmt.Sprint(c.Kind, " ", c.Path, " ", jsonv.Compact(c.Old), " ", jsonv.Compact(c.New))
	}
	return strings.Join(lines, "; ")
}

func TestValues(t *testing.T) {
	opts := Options{
		Same:    func(before, _ any) bool { return before == "***" },
		SkipKey: func(key string) bool { return key == "at" },
	}
	for _, c := range []struct{ before, after, want string }{
		{`{"a":7,"b":[]}`, `{"b":[],"a":7.0}`, ``},
		{`{"id":1}`, `{"id":"1"}`, `changed $.id 1 "1"`},
		{`[]`, `{}`, `changed $ [] {}`},
		{`{"z":null,"a b":1}`, `{"n":2,"a b":3}`, `removed $.z null null; changed $["a b"] 1 3; added $.n null 2`},
		{`[1,2,3]`, `[0,1,2,3]`, `added $[0] null 0`},
		{`[1,2,3]`, `[2,3,4]`, `removed $[0] 1 null; added $[2] null 4`},
		{`[1,2,3]`, `[1,9,3]`, `changed $[1] 2 9`},
		{`[{"id":1,"n":1}]`, `[{"id":0,"n":5},{"id":1,"n":2}]`, `added $[0] null {"id":0,"n":5}; changed $[1].n 1 2`},
		{`[{"at":1,"t":"***"}]`, `[5,{"t":{"x":1}}]`, `added $[0] null 5`},
		{`{"at":1,"name":"a"}`, `{"at":2}`, `removed $.name "a" null`},
	} {
		before, err1 := jsonv.Parse(c.before)
		after, err2 := jsonv.Parse(c.after)
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		if got := spell(Values(before, after, opts)); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}

func TestLongListsTakeLinearWork(t *testing.T) {
	const size = 50_000
	var before, inserted, unrelated []any
	for i := range size {
		if i%100 == 0 {
			inserted = append(inserted, "new")
		}
		before, inserted, unrelated = append(before, jsonv.Int(i)), append(inserted, jsonv.Int(i)), append(unrelated, jsonv.Int(-1-i))
	}
	for want, after := range map[int][]any{size / 100: inserted, size: unrelated} {
		asked := 0
		changes := Values(before, after, Options{Same: func(_, _ any) bool { asked++; return false }})
		if len(changes) != want || asked > 3*size {
			t.Errorf("%d changes after %d comparisons, want %d", len(changes), asked, want)
		}
	}
}

func TestChangesTurnOneListIntoTheOther(t *testing.T) {
	for seed := range 150 {
		lists := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 2+seed), func(n int) any { return jsonv.Int(n) }), seed, 160)
		before, after := lists.Example(seed), lists.Example(seed+1000)
		changes := Values(before, after, Options{})
		patched := slices.Clone(before)
		for _, c := range slices.Backward(changes) {
			if c.Kind == Removed {
				patched = slices.Delete(patched, indexOf(t, c), indexOf(t, c)+1)
			}
		}
		for _, c := range changes {
			switch c.Kind {
			case Added:
				patched = slices.Insert(patched, indexOf(t, c), c.New)
			case Changed:
				patched[indexOf(t, c)] = c.New
			}
		}
		if !slices.Equal(patched, after) || !slices.Equal(changes, Values(before, after, Options{})) {
			t.Fatalf("%v to %v gave %s", before, after, spell(changes))
		}
	}
}

func indexOf(t *testing.T, c Change) (i int) {
	t.Helper()
	if _, err := fmt.Sscanf(c.Path, "$[%d]", &i); err != nil {
		t.Fatal(err)
	}
	return i
}
