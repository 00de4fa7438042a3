package schema

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

func mustParse(t *testing.T, text string) any {
	t.Helper()
	v, err := jsonv.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func validate(t *testing.T, schema, file, value string) []Violation {
	t.Helper()
	s, err := Compile(mustParse(t, schema), file)
	if err != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	return s.Validate(mustParse(t, value))
}

func spell(violations []Violation) string {
	lines := make([]string, len(violations))
	for i, v := range violations {
		lines[i] = v.Path + " " + v.Message
	}
	return strings.Join(lines, " | ")
}

func TestValidate(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`{"type":"string"}`, `1`, `$ is a number, want a string`},
		{`{"type":"integer"}`, `7.0`, ``},
		{`{"type":"string","nullable":true}`, `null`, ``},
		{`{"type":["integer"],"nullable":true}`, `"s"`, `$ is a string, want an integer or null`},
		{`{"properties":{"enum":{"type":"string","nullable":true}}}`, `{"enum":null}`, ``},
		{`{"const":{"type":"a","nullable":true,"format":"b"}}`, `{"type":"a","nullable":true,"format":"b"}`, ``},
		{`{"format":"email","x-unknown":1}`, `"s"`, ``},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"format":"email"}]}`, `["s"]`, ``},
		{`{"required":["id","a b"],"additionalProperties":false}`, `{"x":1}`,
			`$ has the unexpected property x | $ lacks the required property "a b" | $ lacks the required property id`},
		{`{"items":{"properties":{"0":{"minimum":1.50}}}}`, `[{},{},{"0":1},{},{},{},{},{},{},{},{"0":0}]`,
			`$[2]["0"] is too small, want at least 1.5 | $[10]["0"] is too small, want at least 1.5`},
		{`{"maximum":9007199254740992}`, `9007199254740993`, `$ is too large, want at most 9007199254740992`},
		{`{"multipleOf":0.01}`, `19.99`, ``},
		{`{"enum":["a",1]}`, `"secret"`, `$ is not one of ["a",1]`},
		{`{"pattern":"^(?!s)\\u0061","minLength":8}`, `"secret"`,
			`$ has 6 characters, want at least 8 | $ does not match the pattern "^(?!s)\\u0061"`},
		{`{"anyOf":[{"type":"null"},{"properties":{"a":{"const":2}}}]}`, `{"a":1}`,
			`$ matches no alternative of anyOf: (1) it is an object, want null; (2) a is not 2`},
		{`{"oneOf":[{},true]}`, `1`, `$ matches alternatives 1 and 2 of oneOf, want only one`},
		{`{"allOf":[{"$ref":"#/$defs/a"},{"not":{}},{"required":["id"]}],"$defs":{"a":{"required":["id"]}}}`, `{}`,
			`$ matches the schema under not | $ lacks the required property id`},
		{`{"prefixItems":[true],"items":false,"uniqueItems":true}`, `[1,1.0]`, `$ has equal items at 0 and 1 | $[1] is not allowed`},
		{`{"items":{"propertyNames":{"maxLength":1}}}`, `[{"ab":1},{}]`, `$[0] has the property ab, whose name is not allowed`},
		{`{"$ref":"#"}`, `1`, `$ cannot be checked: the schema's $refs form a loop`},
		{`{"minimum":1}`, `1e999999999`, `$ cannot be checked: it holds a number of more than 1000 digits`},
		{`{"not":{"pattern":"^(a|aa)+\\1$"}}`, `"` + strings.Repeat("a", 60) + `!"`,
			`$ cannot be checked: the regular expression ran for more than 1s; simplify it`},
	} {
		if got := spell(validate(t, c.schema, "", c.value)); got != c.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.schema, c.value, got, c.want)
		}
	}
}

func TestRepetitionIsBounded(t *testing.T) {
	const want = "$ cannot be checked: the schema repeats itself too often"
	for _, tt := range []struct{ top, level string }{
		{`"$ref":"#/definitions/0"`, `{"allOf":[@,@]}`},
		{`"not":{"$ref":"#/definitions/0"}`, `{"anyOf":[@,@],"not":@}`},
		{`"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/0"`, `{"if":@,"then":@,"else":@}`},
	} {
		levels := ""
		for i := range 60 {
			levels += fmt.Sprintf(`"%d":%s,`, i, strings.ReplaceAll(tt.level, "@", fmt.Sprintf(`{"$ref":"#/definitions/%d"}`, i+1)))
		}
		if got := spell(validate(t, `{`+tt.top+`,"definitions":{`+levels+`"60":{"type":"string"}}}`, "", `1`)); got != want {
			t.Errorf("%s: got %.200s", tt.level, got)
		}
	}
	if got := validate(t, `{"items":{"type":"integer"}}`, "", "["+strings.Repeat("1,", baseSteps)+"1]"); got != nil {
		t.Errorf("a long list gives %s", spell(got))
	}
}

func TestViolationFields(t *testing.T) {
	got := validate(t, `{"properties":{"a":{"items":{"type":"string"}}}}`, "", `{"a":[1]}`)
	if len(got) != 1 || got[0].Keyword != "type" || !slices.Equal(got[0].Pointer, []string{"a", "0"}) {
		t.Errorf("got %+v", got)
	}
}

func TestCompileErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	for schema, want := range map[string]string{
		`{"$ref":"` + server.URL + `/a.json"}`:    "never fetched",
		`{"$schema":"` + server.URL + `/a.json"}`: "never fetched",
		`{"$ref":"a.json"}`:                       "cannot load a.json: an inline schema cannot refer to a file",
		`{"$ref":"#/$defs/a"}`:                    "the $ref #/$defs/a points at nothing",
		`{"properties":{"a":{"required":true}}}`:  "#/properties/a/required is a boolean, want an array",
		`{"type":"text"}`:                         `#/type matches no alternative of anyOf: (1) it is not one of ["array",`,
		`{"pattern":"("}`:                         "#/pattern is not a valid regex: missing closing )",
		`{"patternProperties":{"(":{}}}`:          "(",
		`{"minimum":1e999999999}`:                 "more than 1000 digits",
		`7`:                                       "is a number, want",
	} {
		if _, err := Compile(mustParse(t, schema), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", schema, err, want)
		}
	}
}

func TestFileReferences(t *testing.T) {
	top := t.TempDir()
	folder := filepath.Join(top, "my schémas #1 (100%)")
	if err := os.MkdirAll(filepath.Join(folder, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"sub/a b.json":    "\ufeff{\r\n\"$ref\":\"../id.json\"}\r\n",
		"id.json":         `{"type":"integer","nullable":true}`,
		"broken.json":     "{\n?",
		"notes.txt":       `{}`,
		"../outside.json": `{}`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(folder, "main.json")
	if got := spell(validate(t, `{"items":{"$ref":"sub/a%20b.json"}}`, file, `[1,null,"s"]`)); got != "$[2] is a string, want an integer or null" {
		t.Errorf("got %s", got)
	}
	refusals := map[string]string{
		"../outside.json":     "outside the schema's folder",
		"%2e%2e/outside.json": "cannot load",
		"notes.txt":           "only name a .json file",
		"broken.json":         "cannot load broken.json: line 2 is not valid JSON",
		"absent.json":         "cannot load absent.json",
	}
	if os.Symlink(filepath.Join(top, "outside.json"), filepath.Join(folder, "link.json")) == nil {
		refusals["link.json"] = "escapes"
	}
	for ref, want := range refusals {
		if _, err := Compile(mustParse(t, `{"$ref":"`+ref+`"}`), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", ref, err, want)
		}
	}
}
