package generate

import (
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/openapi"
)

// FuzzFlows wants every flow of any spec to load, under a name inside its folder.
func FuzzFlows(f *testing.F) {
	f.Add(`/a/{b}: {post: {operationId: a, summary: "{{b}}", requestBody: {content: {application/json: {schema: {$ref: "#/S"}}}}, responses: {2XX: {}}}}`,
		`{required: [a, b], properties: {a: {type: integer, minimum: 1, multipleOf: 4}, b: {type: array, minItems: 2, items: {pattern: '^[A-Z]\d+$', minLength: 3}}}}`)
	f.Add(`"/{a}": {get: {parameters: [{name: a, in: path, style: matrix, explode: true, schema: {$ref: "#/S"}}, {name: b, in: query, required: true, style: deepObject, schema: {$ref: "#/S"}}]}}`,
		`{example: {"{{a}}": "<<b>>", c: [1]}}`)
	f.Add(`/: {put: {servers: [{url: "http://u:p@{h}"}], security: [{k: []}], parameters: [{name: c, in: header, required: true, schema: {$ref: "#/S"}}], requestBody: {content: {multipart/form-data: {schema: {$ref: "#/S"}}}}}}`,
		`{oneOf: [{required: [a], properties: {a: {format: binary}}}, {allOf: [{$ref: "#/S"}], enum: [null]}]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, paths, schema string) {
		text := "openapi: 3.1.0\ncomponents: {securitySchemes: {k: {type: apiKey, in: cookie, name: k}}}\npaths:\n  " + paths + "\nS: " + schema
		spec, err := openapi.Load(fuzztest.Write(t, filepath.Join(dir, "spec.yaml"), text))
		if err != nil {
			return
		}
		flows, _ := Flows(spec, masking.New(masking.Rules{}))
		for _, written := range flows {
			_, err := flow.Load(fuzztest.Write(t, filepath.Join(dir, "flow.yaml"), written.Text), dir)
			if err != nil || !filepath.IsLocal(written.Name) || filepath.Base(written.Name) != written.Name {
				t.Fatalf("%s: %v in\n%s", written.Name, err, written.Text)
			}
		}
	})
}
