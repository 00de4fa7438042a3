package conform

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/veil"
)

func load(t *testing.T, text string) (*openapi.Spec, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return openapi.Load(path)
}

func checker(t *testing.T, options Options, texts ...string) *Checker {
	t.Helper()
	var specs []*openapi.Spec
	for _, text := range texts {
		spec, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		specs = append(specs, spec)
	}
	return New(specs, options)
}

func paths(servers string, names ...string) string {
	text := "openapi: 3.1.0\nservers: " + servers + "\npaths:\n"
	for _, name := range names {
		text += "  '" + name + "': {get: {}}\n"
	}
	return text
}

func TestMatch(t *testing.T) {
	pets := []string{"/", "/pets/{id}", "/pets/mine", "/pets/{id}.json", "/pets", "/a b", "/{owner}/repos", "/diff/{a}...{b}", "/dir/", "/dir"}
	for _, tt := range []struct {
		specs   []string
		baseURL string
		want    map[string]string
	}{
		{specs: []string{paths("[{url: 'https://a.test/api/v1/'}]", pets...)}, want: map[string]string{
			"http://localhost/api/v1/pets/7?x=/": "/pets/{id}", "http://h/api/v1/pets/mine": "/pets/mine", "http://h/api/v1/pets/7.json": "/pets/{id}.json",
			"http://h/api/v1/pets/a%2Fb": "/pets/{id}", "http://h/api/v1/a%20b": "/a b", "http://h/api/v1/pets/": "/pets", "http://h/api/v1": "/",
			"http://h/api/v1/pets/repos": "/pets/{id}", "http://h/api/v1/diff/x...y": "/diff/{a}...{b}", "http://h/api/v1/diff/x": "",
			"http://h/api/v1/dir": "/dir", "http://h/api/v1/dir/": "/dir/", "http://h/pets": "", "http://h/api/v1/pets/7/8": "",
			"***B***/pets/7": "/pets/{id}", "***B***/v1/pets": "/pets", "***B***/api/v1/pets": "/pets", "***B***pets/mine": "/pets/mine",
			"https://***H***/pets": "/pets", "***B***/pets/***id***": "/pets/{id}", "***B***/pets/***id***.json": "/pets/{id}.json",
			"http://h/api/***V***/pets": "/pets", "***B***/": "/", "***B***": "", "***B***/7": "", "***B***/mine": "", "***B***/v2/pets": "",
		}},
		{specs: []string{paths("[]", "/api/pets", "/api/pets/{id}", "/health")}, want: map[string]string{
			"***B***/pets/7": "/api/pets/{id}", "***B***/health": "/health", "***B***/7": "", "http://h/pets": "",
		}},
		{specs: []string{paths(`[{url: '{s}://h/{v}', variables: {s: {default: http}, v: {default: v1, enum: [v1, v2]}}}, {url: ./rel}, {url: 'a.test/bare'}, {url: '/t/{tenant}', variables: {tenant: {default: x}}}]`, "/a")}, want: map[string]string{
			"http://h/v1/a": "/a", "http://h/v2/a": "/a", "http://h/v3/a": "", "http://h/rel/a": "/a", "http://h/bare/a": "/a", "http://h/t/y/a": "/a",
		}},
		{specs: []string{paths("[{url: 'https://a.test'}]", "/{a}"), paths("[{url: 'https://b.test'}]", "/{b}", "/x")}, want: map[string]string{
			"https://a.test/x": "/{a}", "https://b.test/1": "/{b}", "http://h/1": "", "http://h/x": "/x",
		}},
		{specs: []string{paths("[{url: /v1}]", "/a")}, baseURL: "http://H:80/x", want: map[string]string{
			"http://h/x/a": "/a", "http://h/v1/a": "", "http://other/x/a": "", "***B***/a": "/a",
		}},
	} {
		c := checker(t, Options{BaseURL: tt.baseURL}, tt.specs...)
		for url, want := range tt.want {
			got := ""
			if m := c.match("GET", newTarget(url, &veil.Veil{})); m.operation != nil {
				got = m.Path
			}
			if got != want {
				t.Errorf("%s matches %q, want %q", url, got, want)
			}
		}
	}
}

// replay returns the verdict on a recorded answer to /a, and its messages.
func replay(c *Checker, method string, answer *exchange.Answer) string {
	o := assert.NewOutcome(answer)
	o.Replayed = true
	findings := c.Check(Exchange{Method: method, ShownURL: "http://h/a", Real: o, Shown: o, Veil: &veil.Veil{}}).Findings
	text := []string{"held", "unknown", "broken"}[worst(findings)]
	for _, f := range findings {
		text += "; " + strings.TrimPrefix(f.Message, fmt.Sprintf("openapi: %s /a %d: ", method, answer.Status))
	}
	return text
}

func jsonAnswer(body string) *exchange.Answer {
	return &exchange.Answer{Status: 200, Header: http.Header{"Content-Type": {"application/json"}}, Text: body}
}

const schemas = `
components:
  schemas:
    Text: {type: string}
    Secret: {type: string, writeOnly: true}
    Tree: {type: object, properties: {kids: {type: array, items: {$ref: '#/components/schemas/Tree'}}}}
    Loop: {allOf: [{$ref: '#/components/schemas/Loop'}]}
    Pet:
      oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}]
      discriminator: {propertyName: kind, mapping: {cat: '#/components/schemas/Cat'}}
      properties: {name: {type: string}}
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {lives: {type: integer}}}]}
    Dog: {properties: {bark: {type: boolean}}}
    Shape: {required: [is], discriminator: {propertyName: is, mapping: {box: Box}}}
    Box: {allOf: [{$ref: '#/components/schemas/Shape'}, {properties: {side: {type: integer}}}]}
    Round: {allOf: [{$ref: '#/components/schemas/Shape'}]}
    Ball: {allOf: [{$ref: '#/components/schemas/Round'}, {properties: {radius: {type: integer}}}]}
    Few: {$anchor: few, maxItems: 1}
`

func withSchema(version, schema string) string {
	schema = strings.ReplaceAll(schema, "@", "#/components/schemas/")
	return "openapi: " + version + "\npaths: {/a: {get: {responses: {200: {content: {application/json: {schema: " + schema + "}}}}}}}" + schemas
}

func TestSchemas(t *testing.T) {
	for _, tt := range []struct{ version, schema, body, want string }{
		{"3.0", `{type: string, nullable: true}`, `null`, "held"},
		{"3.0", `{type: string}`, `null`, "broken; the body is null, want a string"},
		{"3.0", `{allOf: [{$ref: '@Text'}], nullable: true}`, `null`, "held"},
		{"3.0", `{allOf: [{$ref: '@Text'}], nullable: true}`, `1`, "broken; the body is a number, want a string"},
		{"3.0", `{minimum: 1, exclusiveMinimum: true}`, `1`, "broken; the body is too small, want more than 1"},
		{"3.0", `{maximum: 1, exclusiveMaximum: false}`, `1`, "held"},
		{"3.1", `{exclusiveMaximum: 1}`, `1`, "broken"},
		{"3.0", `{$ref: '@Text', maxLength: 1}`, `"ab"`, "held"},
		{"3.1", `{$ref: '@Text', maxLength: 1}`, `"ab"`, "broken"},
		{"3.1", `{type: [string, 'null'], format: uuid}`, `"x"`, "held"},
		{"3.1", `{prefixItems: [{const: 1}], items: false}`, `[1,2]`, "broken"},
		{"3.1", `{allOf: [{$ref: '@Dog'}], unevaluatedProperties: false}`, `{"bark":true}`, "held"},
		{"3.1", `{allOf: [{$ref: '@Dog'}], unevaluatedProperties: false}`, `{"bark":true,"x":1}`, "broken; $.x is not allowed"},
		{"3.1", `{propertyNames: {maxLength: 1}}`, `{"ab":1}`, "broken; the body has the property ab, whose name is not allowed"},
		{"3.1", `{not: {$ref: '@Text'}}`, `"a"`, "broken"},
		{"3.0", `{required: [a, b], properties: {a: {$ref: '@Secret'}}}`, `{}`, "broken; the body lacks the required property b"},
		{"3.0", `{allOf: [{properties: {a: {writeOnly: true}}}, {required: [a]}]}`, `{}`, "held"},
		{"3.0", `{properties: {a: {$ref: '@Secret'}}}`, `{"a":"***a***"}`, "broken; $.a is not allowed"},
		{"3.0", `{$ref: '@Tree'}`, `{"kids":[{"kids":[1]}]}`, "broken; $.kids[0].kids[0] is a number, want an object"},
		{"3.0", `{$ref: '@Pet'}`, `{"kind":"cat","bark":1}`, "held"},
		{"3.0", `{$ref: '@Pet'}`, `{"kind":"Dog","bark":1}`, "broken; $.bark is a number, want a boolean"},
		{"3.0", `{$ref: '@Pet'}`, `{"kind":"eel"}`, `broken; $.kind is not one of ["cat","Dog"]`},
		{"3.0", `{$ref: '@Pet'}`, `{"kind":"***k***"}`, "unknown"},
		{"3.0", `{oneOf: [{$ref: '@Text'}, {$ref: '@Tree'}], discriminator: {propertyName: kind}}`, `"a"`, "held"},
		{"3.0", `{oneOf: [{$ref: '@Text'}, {$ref: '@Tree'}], discriminator: {propertyName: kind}}`, `1`, "broken"},
		{"3.0", `{$ref: '@Cat'}`, `{"name":1}`, "broken; $.name is a number, want a string"},
		{"3.0", `{$ref: '@Shape'}`, `{"is":"box","side":"1"}`, "broken; $.side is a string"},
		{"3.0", `{$ref: '@Shape'}`, `{"is":"box","radius":"1"}`, "held"},
		{"3.0", `{$ref: '@Shape'}`, `{"is":"other"}`, "held"},
		{"3.0", `{allOf: [{$ref: '@Shape'}], nullable: true}`, `{"is":"Ball","radius":"1"}`, "broken; $.radius is a string"},
		{"3.0", `{$ref: '@Ball'}`, `{"is":"Ball","radius":1}`, "held"},
		{"3.0", `{oneOf: [{$ref: '@Box'}, {$ref: '@Ball'}]}`, `{"is":"box","side":1}`, "held"},
		{"3.0", `{oneOf: [{$ref: '@Box'}, {$ref: '@Ball'}]}`, `{"is":"box","side":"1"}`, "broken"},
		{"3.0", `{oneOf: [{$ref: '@Box'}, {$ref: '@Dog'}]}`, `{"is":"box"}`, "broken; the body matches alternatives 1 and 2"},
		{"3.0", `{oneOf: [{$ref: '@Dog'}, {properties: {k: {enum: [a, b]}}}], discriminator: {propertyName: k}}`, `{"k":"b","bark":1}`, "held"},
		{"3.0", `{oneOf: [{$ref: '@Dog'}, {required: [k]}], discriminator: {propertyName: k}}`, `{"k":"Dog","bark":1}`, "broken; $.bark"},
		{"3.0", `{type: string, enum: [200, 1.10, 007, true]}`, `"007"`, "held"},
		{"3.0", `{type: string, enum: [200, 1.10]}`, `"1.1"`, `broken; the body is not one of ["200","1.10"]`},
		{"3.0", `{required: [a], properties: {a: {allOf: [{$ref: '@Secret'}]}}}`, `{}`, "held"},
		{"3.1", `{$ref: '#few'}`, `[1,2]`, "broken; the body has 2 items"},
		{"3.1", `{$ref: '#many'}`, `[1,2]`, "unknown"},
		{"3.1", `{items: {$ref: '#/$defs/N'}, $defs: {N: {type: integer}}}`, `["a"]`, "broken; $[0] is a string"},
		{"3.1", `{}`, `{`, "broken; the body is not valid JSON"},

		{"3.0", `{$ref: '@Loop'}`, `1`, "unknown"},
		{"3.0", `{anyOf: [{$ref: '@Loop'}, {type: string}]}`, `1`, "unknown"},
		{"3.0", `{properties: {a: {type: file}, b: {type: string, required: true, description: 1}}}`, `{"b":"x"}`, "held"},
		{"3.0", `{properties: {a: {type: file}}}`, `{"a":1}`, "unknown; the body cannot be checked: invalid schema"},
		{"3.0", `{not: {pattern: '('}}`, `"a"`, "unknown"},

		{"3.0", `{type: string}`, `"***a***"`, "held"},
		{"3.0", `{type: integer}`, `"***a***"`, "unknown"},
		{"3.0", `{type: object}`, `"***a***"`, "broken"},
		{"3.0", `{additionalProperties: false}`, `{"***a***":1}`, "unknown"},
		{"3.0", `{additionalProperties: false}`, `{"***a***":1,"b":1}`, "broken; the body has the unexpected property b"},
		{"3.0", `{minLength: 3}`, `"***a***"`, "unknown"},
		{"3.0", `{uniqueItems: true}`, `["***a***","***a***"]`, "unknown"},
		{"3.0", `{oneOf: [{type: array}, {properties: {a: {enum: [x]}}, required: [b]}]}`, `{"a":"***a***","b":1}`, "unknown"},
		{"3.0", `{oneOf: [{type: array}, {properties: {a: {enum: [x]}}, required: [b]}]}`, `{"a":"***a***"}`, "broken"},
	} {
		if got := replay(checker(t, Options{}, withSchema(tt.version, tt.schema)), "GET", jsonAnswer(tt.body)); !strings.HasPrefix(got, tt.want) {
			t.Errorf("%s %s on %s:\ngot  %s\nwant %s", tt.version, tt.schema, tt.body, got, tt.want)
		}
	}
}

func TestAnswers(t *testing.T) {
	const object = `{content: {application/json: {schema: {type: object}}}}`
	for _, tt := range []struct {
		method, responses string
		status            int
		header, body      string
		want              string
	}{
		{"", `{200: ` + object + `, 2XX: {}}`, 201, "", "", "held"},
		{"", `{default: ` + object + `, 2XX: {}}`, 500, "Content-Type: application/problem+json; charset=utf-8", "[]", "broken; the body is an array"},
		{"", `{default: ` + object + `}`, 204, "", "", "held"},
		{"", `{default: ` + object + `}`, 304, "", "", "held"},
		{"HEAD", `{200: ` + object + `}`, 200, "", "", "held"},
		{"", `{200: ` + object + `}`, 200, "", "", "broken; the content type is missing"},
		{"", `{200: ` + object + `}`, 200, "Content-Type: Application/JSON", "{", "broken; the body is not valid JSON"},
		{"", `{200: {content: {text/plain: {schema: {type: string, enum: [pong]}}}}}`, 200, "Content-Type: text/plain", "pong\n", "held"},
		{"", `{200: {content: {text/plain: {schema: {type: string, enum: [pong]}}}}}`, 200, "Content-Type: text/plain", "ping", "broken; the body is not one of"},
		{"", `{200: {content: {text/plain: {schema: {type: integer}}}}}`, 200, "Content-Type: text/plain", "5", "held"},
		{"", `{200: {content: {text/plain: {schema: {type: integer}}}}}`, 200, "Content-Type: text/plain", "x", "broken"},
		{"", `{200: {content: {text/xml: {schema: {type: string, enum: [a]}}}}}`, 200, "Content-Type: text/xml", "<a/>", "unknown"},
		{"", `{200: {content: {text/html: {schema: {type: string}}}}}`, 200, "Content-Type: text/html", "<a/>", "held"},
		{"", `{200: {}}`, 200, "", "x", "unknown; the answer has a body"},
		{"", `{}`, 200, "", "", "unknown; the spec documents no response"},
		{"", `{200: {$ref: '#/gone'}}`, 200, "", "", "unknown; cannot follow"},
		{"", `{200: {content: {image/*: {schema: {type: string, format: binary}}}}}`, 200, "Content-Type: image/png", "x", "held"},
		{"", `{200: {content: {'*/*': {schema: {type: object}}}}}`, 200, "Content-Type: text/xml", "<a/>", "unknown; the body is not JSON"},
		{"", `{200: {content: {'application/json;v=1': {schema: false}, 'application/json; v=2': {}, '*/*': {schema: false}}}}`, 200, "Content-Type: application/json;v=2", "1", "held"},
		{"", `{200: {headers: {x-n: {schema: {type: integer, maximum: 5}}}}}`, 200, "X-N: 5", "", "held"},
		{"", `{200: {headers: {x-n: {schema: {type: integer, maximum: 5}}}}}`, 200, "X-N: 6", "", "broken; the header x-n is too large"},
		{"", `{200: {headers: {x-n: {schema: {type: string, maxLength: 1}}}}}`, 200, "X-N: 66", "", "broken; the header x-n has 2 characters"},
		{"", `{200: {headers: {x-n: {schema: {pattern: '^a'}}}}}`, 200, "X-N: b", "", "broken"},
		{"", `{200: {headers: {x-n: {schema: {type: integer}}}}}`, 200, "X-N: ***n***", "", "unknown"},
		{"", `{200: {headers: {x-n: {schema: {type: array, items: {type: integer}}}}}}`, 200, "X-N: 1, 2", "", "held"},
		{"", `{200: {headers: {x-n: {schema: {type: object, required: [a]}}}}}`, 200, "X-N: a=1,b=2", "", "held"},
		{"", `{200: {headers: {Content-Type: {required: true}, x-n: {}}}}`, 200, "", "", "held"},
	} {
		method := cmp.Or(tt.method, "GET")
		c := checker(t, Options{}, "openapi: 3.1.0\npaths: {/a: {"+strings.ToLower(method)+": {responses: "+tt.responses+"}}}")
		answer := &exchange.Answer{Status: tt.status, Header: http.Header{}, Text: tt.body}
		if name, value, ok := strings.Cut(tt.header, ": "); ok {
			answer.Header.Set(name, value)
		}
		if got := replay(c, method, answer); !strings.HasPrefix(got, tt.want) {
			t.Errorf("%+v: got %s", tt, got)
		}
	}

	omitted := jsonAnswer("")
	omitted.Omitted = true
	if got := replay(checker(t, Options{}, withSchema("3.1", "{type: object}")), "GET", omitted); got != "unknown; the body was not stored" {
		t.Errorf("got %s", got)
	}
}

func TestAlternativesInFiles(t *testing.T) {
	spec, err := load(t, withSchema("3.0", `{oneOf: [{$ref: Cow.yaml}, {$ref: '@Dog'}], discriminator: {propertyName: kind}}`))
	if err == nil {
		err = os.WriteFile(filepath.Join(filepath.Dir(spec.File), "Cow.yaml"), []byte("required: [moo]"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{`{"kind":"Cow"}`: "broken", `{"kind":"Cow","moo":1}`: "held", `{"kind":"cow","moo":1}`: "held"} {
		if got := replay(New([]*openapi.Spec{spec}, Options{}), "GET", jsonAnswer(body)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(withSchema("3.0", `{$ref: '@Pet'}`), `{"kind":"cat","lives":"***a***"}`)
	f.Add(withSchema("3.1", `{anyOf: [{$ref: '@Loop'}, {propertyNames: {$ref: '@Text'}}, {$ref: '@Tree'}]}`), `{"kids":[]}`)
	f.Add(paths(`[{url: '{s}://h/{v}', variables: {v: {enum: [a]}}}]`, "/{a}{b}", "/a"), "")
	f.Fuzz(func(t *testing.T, text, body string) {
		if spec, err := load(t, text); err == nil {
			if got := replay(New([]*openapi.Spec{spec}, Options{Strict: true}), "GET", jsonAnswer(body)); strings.HasPrefix(got, "unknown") && !strings.Contains(got, "a mask hides") || !strings.Contains(got, ";") {
				t.Errorf("a strict check gives %s", got)
			}
		}
	})
}
