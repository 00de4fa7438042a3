package snapshot

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/records"
)

func record(values ...string) records.Record {
	r := records.Record{Type: "T"}
	for i, value := range values {
		r.Fields = append(r.Fields, records.Field{Name: string(rune('a' + i)), JSON: value})
	}
	return r
}

func TestDiffRecords(t *testing.T) {
	var many []records.Record
	for i := range 5000 {
		many = append(many, record(strconv.Itoa(i), `"x"`))
	}
	long := strings.Repeat("é", 200)
	one := func(values ...string) []records.Record { return []records.Record{record(values...)} }
	for _, c := range []struct {
		before, after []records.Record
		want          []string
	}{
		{one("7.0"), one("7"), nil},
		{one("1", "7"), one("1", `"7"`), []string{`~ record 1 (T 1), b: was 7, is "7"`}},
		{one("1", `{"x":[1]}`), one("1", `{"x":[1,2]}`), []string{`+ record 1 (T 1), b.x[1]: new, 2`}},
		{one("1", `"a secret"`), one("1"), []string{`- record 1 (T 1), b: gone, was "a ***"`}},
		{one("1", `"`+long+`a"`), one("1", `"`+long+`b"`), []string{`~ record 1 (T 1), b: was ...` + long[:40] + `a", is ...` + long[:40] + `b"`}},
		{many, slices.Insert(slices.Clone(many[:4999]), 10, record("-1")), []string{`+ record 11: new, {"_type":"T","a":-1}`, `- record 5000: gone, was {"_type":"T","a":4999,"b":"x"}`}},
	} {
		count, got := DiffRecords(records.Values(c.before), c.after, strings.NewReplacer("secret", "***").Replace)
		if count != len(c.want) || !slices.Equal(got, c.want) {
			t.Errorf("got %d: %q, want %q", count, got, c.want)
		}
	}
	if count, got := DiffRecords(nil, many, strings.Clone); count != 5000 || len(got) != 51 || got[50] != "and 4950 more" {
		t.Errorf("5000 new records give %d differences in %d lines", count, len(got))
	}
}
