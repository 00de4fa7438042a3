package jsonpath

import (
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

func TestReplace(t *testing.T) {
	const document = `{"id":1,"a":[{"id":2},{"id":3,"b":{"id":4}}],"length":5}`
	for path, want := range map[string]string{
		`$`:           `0`,
		`$.id`:        `{"id":0,"a":[{"id":2},{"id":3,"b":{"id":4}}],"length":5}`,
		`$..id`:       `{"id":0,"a":[{"id":0},{"id":0,"b":{"id":0}}],"length":5}`,
		`$..b..id`:    `{"id":1,"a":[{"id":2},{"id":3,"b":{"id":0}}],"length":5}`,
		`$.a[*].id`:   `{"id":1,"a":[{"id":0},{"id":0,"b":{"id":4}}],"length":5}`,
		`$.a[-1]`:     `{"id":1,"a":[{"id":2},0],"length":5}`,
		`a.0`:         `{"id":1,"a":[0,{"id":3,"b":{"id":4}}],"length":5}`,
		`$["id","a"]`: `{"id":0,"a":0,"length":5}`,
		`$.a.length`:  document,
		`$.absent.id`: document,
		`$.a[0:1]`:    "",
		`$.a[?@.id]`:  "",
		`$..a..b..id`: "",
	} {
		compiled, err := Compile(path)
		if err != nil {
			t.Fatal(err)
		}
		value, _ := jsonv.Parse(document)
		got := ""
		if compiled.CanReplace() {
			got = jsonv.Compact(compiled.Replace(value, jsonv.Int(0)))
		}
		if got != want || jsonv.Compact(value) != document {
			t.Errorf("%s gives %s and leaves %s, want %s", path, got, jsonv.Compact(value), want)
		}
	}
}
