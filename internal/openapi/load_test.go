package openapi

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/yamlfile"
)

const shop = `openapi: 3.0.3
info: {title: Shop}
servers:
  - url: https://{region}.shop.test/{v}
    variables: {region: {default: eu}, v: {default: v1, enum: [v1, v2]}}
security: [{key: []}]
paths:
  x-note: {get: {}}
  /pets/{id}:
    parameters:
      - {name: id, in: path}
      - {name: X-Trace, in: header}
    get:
      operationId: getPet
      tags: [pets]
      parameters:
        - {name: x-trace, in: header, required: true}
        - $ref: '#/components/parameters/gone'
      responses:
        200: {$ref: 'parts/more.yaml#/a~1b%20c'}
        4xx: {$ref: '#/components/responses/loop'}
    put:
      security: []
      servers: [{url: /other}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
components:
  securitySchemes: {key: {type: http, scheme: Bearer}}
  responses: {loop: {$ref: '#/components/responses/loop'}}
  schemas: {Pet: {properties: {friend: {$ref: '#/components/schemas/Pet'}}}}
`

func write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLoad(t *testing.T) {
	write(t, map[string]string{"shop.yaml": shop, "parts/more.yaml": `a/b c:
  headers: {X-Rate: {required: true}}
  content: {application/json: {schema: {$ref: '../shop.yaml#/components/schemas/Pet'}}}
`})
	spec, err := Load("shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	get, put := spec.Operations[0], spec.Operations[1]
	pet, _ := get.Responses[0].Content[0].Schema.Resolve()
	friend, _ := pet.Get("properties").Get("friend").Resolve()
	for want, got := range map[string][]any{
		"[Shop true 2 bearer]":                     {spec.Title, spec.Legacy, len(spec.Operations), spec.Schemes["key"].Scheme},
		"[GET /pets/{id} getPet [pets] [[key]]]":   {get.Method, get.Path, get.ID, get.Tags, get.Security},
		"[https://eu.shop.test/v1 /other]":         {get.Servers[0].Address(), put.Servers[0].Address()},
		"[2 true x-trace true]":                    {len(get.Parameters), get.Parameters[0].Required, get.Parameters[1].Name, get.Parameters[1].Required},
		"[[] true application/json]":               {put.Security, put.Body.Required, put.Body.Content[0].Type},
		"[X-Rate parts/more.yaml:1:1 4XX]":         {get.Responses[0].Headers[0].Name, filepath.ToSlash(get.Responses[0].Node.At().String()), get.Responses[1].Status},
		"[true shop.yaml:29:13]":                   {pet == friend, pet.At()},
		"[2 shop.yaml:18:11 shop.yaml:21:15 true]": {len(spec.Warnings), spec.Warnings[0].Location, spec.Warnings[1].Location, get.Responses[1].Err != nil},
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	ref := func(address string) string { return "openapi: 3.1.0\npaths:\n  /a: {$ref: '" + address + "'}\n" }
	for text, want := range map[string]string{
		"":                                      "not an OpenAPI document",
		"swagger: '2.0'":                        "spec.yaml:1:1: Swagger 2.0 is not supported (convert it",
		"openapi: 3.10.0":                       `OpenAPI "3.10.0" is not supported`,
		"openapi: 3.1\npaths: []":               "spec.yaml:2:1: the spec has no operations",
		"openapi: 3.0.0\npaths: {/a: {get: 1}}": "spec.yaml:2:14: an operation must be a map",
		ref("https://spec.invalid/a.yaml"):      "nothing is ever fetched",
		ref("../outside.yaml"):                  "outside the spec's folder",
		ref("notes.txt"):                        "not a .yaml, .yml or .json file",
		ref("#/nope"):                           `spec.yaml:3:8: cannot follow the $ref "#/nope": it points at nothing`,
		ref("#/paths/~1a"):                      "leads back to itself",
	} {
		write(t, map[string]string{"api/spec.yaml": text, "api/notes.txt": "get: {}", "outside.yaml": "get: {}"})
		if _, err := Load("api/spec.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(shop)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := load(yamlfile.Parse(filepath.Join(folder, "spec.yaml"), []byte(text)))
		if err != nil {
			return
		}
		for _, op := range spec.Operations {
			if op.Node.At().Line == 0 || len(op.Servers) == 0 {
				t.Errorf("%s %s has no place or no server", op.Method, op.Path)
			}
		}
	})
}
