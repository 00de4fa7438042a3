package generate

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/openapi"
)

// generate returns the flows of a spec, each of which must load.
func generate(t *testing.T, text string) []Flow {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	spec, err := openapi.Load(write("spec.yml", "openapi: 3.1.0\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	flows, err := Flows(spec, masking.New(masking.Rules{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range flows {
		if _, err := flow.Load(write(f.Name, f.Text), dir); err != nil {
			t.Fatalf("%v in\n%s", err, f.Text)
		}
	}
	return flows
}

func TestValues(t *testing.T) {
	const others = `
Tree: {type: object, required: [kids], properties: {kids: {type: array, items: {$ref: "#/Tree"}}}}
Loop: {type: object, required: [a, b], properties: {a: {$ref: "#/Loop"}, b: {$ref: "#/Loop"}}}
Chain: {required: [next], properties: {next: {anyOf: [{$ref: "#/Chain"}, {type: "null"}]}}, type: object}
Shape: {properties: {is: {type: string}}, discriminator: {propertyName: is, mapping: {box: "#/Box"}}}
Box: {allOf: [{$ref: "#/Shape"}], required: [side], properties: {side: {type: integer}}}
components: {schemas: {Ball: {allOf: [{$ref: "#/Shape"}]}}}
Cat: {required: [kind], properties: {kind: {type: string}}}
`
	const invalid = "!"
	for schema, want := range map[string]string{
		`{type: integer, exclusiveMinimum: 10, multipleOf: 4}`:                         "12",
		`{type: integer, maximum: -3, exclusiveMaximum: true}`:                         "-4",
		`{type: number, exclusiveMinimum: 0, exclusiveMaximum: 0.05}`:                  "0.001",
		`{type: integer, minimum: 9007199254740993}`:                                   "9007199254740993",
		`{type: ["null", string], format: date}`:                                       `"2030-01-11"`,
		`{type: string, minLength: 9}`:                                                 "examplexx",
		`{type: string, pattern: '^[A-Z]{2}-\d+$', minLength: 6}`:                      "AA-111",
		`{type: string, example: 007}`:                                                 `"007"`,
		`{enum: [a, b], default: b}`:                                                   "b",
		`{type: string, example: ghp_0123456789abcdefghijklmnopqrstuvwxyz}`:            "example",
		`{type: string, format: password, example: hunter2}`:                           "Made-up-value-1",
		`{type: array, minItems: 2, uniqueItems: true, items: {type: integer}}`:        "- 1 - 2",
		`{allOf: [{type: number, minimum: 2.5}, {type: integer}]}`:                     "3",
		`{oneOf: [{type: integer}, {type: number}, {type: boolean}]}`:                  "false",
		`{oneOf: [{$ref: "#/Cat"}], discriminator: {propertyName: kind}}`:              "kind: Cat",
		`{properties: {id: {readOnly: true}}, example: {id: 1, n: 1.50}}`:              "n: 1.50",
		`{type: object, minProperties: 1, additionalProperties: {type: boolean}}`:      "key1: false",
		`{type: string, enum: [1.10, 2]}`:                                              `"1.10"`,
		`{type: string, enum: [true]}`:                                                 `"true"`,
		`{type: string, format: uuid4}`:                                                `"00000000-0000-4000-8000-000000000001"`,
		`{$ref: "#/Chain"}`:                                                            "next: null",
		`{$ref: "#/Shape"}`:                                                            "is: box side: 1",
		`{$ref: "#/components/schemas/Ball"}`:                                          "is: Ball",
		`{oneOf: [{$ref: "#/components/schemas/Ball"}, {$ref: "#/Box"}]}`:              "is: Ball",
		`{$ref: "#/Tree"}`:                                                             "kids: []",
		`{$ref: "#/Loop"}`:                                                             invalid,
		`{type: array, minItems: 1000000000, items: {type: string, minLength: 99999}}`: invalid,
	} {
		f := generate(t, `paths: {/a: {post: {requestBody: {content: {application/json: {schema: {required: [v], properties: {v: `+schema+`}}}}}}}}`+others)[0]
		got := strings.Join(strings.Fields(f.Text), " ")
		if (f.Warnings != nil) != (want == invalid) || want != invalid && !strings.Contains(got, "body: v: "+want+" assert:") || len(got) > 2*maxBytes {
			t.Errorf("%s\n got %.300s %v\nwant %s", schema, got, f.Warnings, want)
		}
	}
}

func TestOptionalFile(t *testing.T) {
	f := generate(t, `
components: {securitySchemes: {OAuth2Bearer: {type: oauth2}}}
security: [{OAuth2Bearer: []}]
paths: {/a: {post: {requestBody: {content: {multipart/form-data: {schema: {properties: {f: {anyOf: [{type: string, format: binary}, {type: "null"}]}}}}}}}}}`)[0]
	if !strings.Contains(f.Text, "filename") || !slices.Equal(f.Env, []string{"API_OAUTH2_BEARER"}) {
		t.Errorf("want a file, and API_OAUTH2_BEARER, in\n%s", f.Text)
	}
}

func TestCredentialsAreNotCopied(t *testing.T) {
	flows := generate(t, `
servers: [{url: "https://bob:s3cr3t-one@shop.test"}]
paths:
  /a: {get: {parameters: [{name: ref, in: query, required: true, example: s3cr3t-two}, {name: sid, in: cookie, required: true, example: s3cr3t}]}}
  /b/{token}:
    get:
      parameters:
        - {name: token, in: path, required: true, example: s3cr3t-two}
        - {name: X-Api-Key, in: header, required: true, example: s3cr3t-three}
  /c: {post: {requestBody: {content: {application/json: {example: {note: s3cr3t-three}}}}}}
  /d: {post: {requestBody: {content: {application/x-www-form-urlencoded: {example: "a=1&password=s3cr3t"}}}}}
  /e: {post: {requestBody: {content: {application/json: {example: [{pw: s3cr3t-four}], schema: {items: {properties: {pw: {anyOf: [{format: password}, {type: "null"}]}}}}}}}}}
`)
	for _, f := range flows {
		if strings.Contains(f.Text, "s3cr3t") || f.Server != "https://shop.test" {
			t.Errorf("a secret, or the wrong server, is in\n%s", f.Text)
		}
	}
	if !slices.Equal(flows[1].Env, []string{"API_KEY"}) {
		t.Errorf("it reads %v, want API_KEY", flows[1].Env)
	}
}

func TestFileNames(t *testing.T) {
	var operations []*openapi.Operation
	for _, id := range []string{"listHTTPRoutes", "../../x", "日本", "getPet", "GetPet", "NUL", "reprise"} {
		operations = append(operations, &openapi.Operation{ID: id, Method: "GET", Path: "/" + strings.Repeat("a", len(operations))})
	}
	names := fileNames(operations)
	want := regexp.MustCompile(`^list-http-routes.yaml x.yaml get-aa.yaml get-pet_\w{8}.yaml get-pet_\w{8}.yaml nul_\w{8}.yaml reprise_\w{8}.yaml$`)
	if !want.MatchString(strings.Join(names, " ")) || names[3] == names[4] {
		t.Errorf("got %v", names)
	}
	slices.Reverse(operations)
	if slices.Reverse(names); !slices.Equal(fileNames(operations), names) {
		t.Error("the names depend on the order")
	}
}
