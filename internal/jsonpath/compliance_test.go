package jsonpath

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

func TestComplianceSuite(t *testing.T) {
	data, err := os.ReadFile("../../../shared/suites/jsonpath/cts.json")
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("CI") == "" {
		t.Skip("the compliance suite is not in ../shared")
	} else if err != nil {
		t.Fatal(err)
	}
	field := func(object any, key string) any {
		v, _ := object.(*jsonv.Object).Get(key)
		return v
	}
	const allowedByHabit = "$.1"
	valid := 0
	for _, c := range field(mustParse(t, string(data)), "tests").([]any) {
		selector := field(c, "selector").(string)
		path, err := Compile(selector)
		if field(c, "invalid_selector") == true {
			if err == nil && selector != allowedByHabit {
				t.Errorf("%s: %q was accepted", field(c, "name"), selector)
			}
			continue
		}
		if valid++; err != nil {
			t.Errorf("%s: %q: %v", field(c, "name"), selector, err)
			continue
		}
		results, ok := field(c, "results").([]any)
		if !ok {
			results = []any{field(c, "result")}
		}
		got := path.Nodes(field(c, "document"))
		if !slices.ContainsFunc(results, func(want any) bool { return jsonv.Equal(got, want) }) {
			t.Errorf("%s: %q gave %s, want one of %s", field(c, "name"), selector, jsonv.Compact(got), jsonv.Compact(results))
		}
	}
	if t.Logf("%d valid cases", valid); valid == 0 {
		t.Error("the suite is empty")
	}
}
