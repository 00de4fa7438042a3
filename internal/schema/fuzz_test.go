package schema

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
)

// FuzzValidate checks any value against any schema. A violation points into the value, and an error is one line.
func FuzzValidate(f *testing.F) {
	f.Add(`{"type":"object","nullable":true,"required":["c"],"properties":{"a":{"items":{"$ref":"#"},"uniqueItems":true},"b":{"pattern":"^a","enum":[1]}}}`, `{"a":[null,1,1.0],"b":"b"}`)
	f.Add(`{"oneOf":[{"multipleOf":0.1,"maximum":1e3},{"not":{"const":1}}],"additionalProperties":false,"propertyNames":{"maxLength":1}}`, `1e9`)
	f.Fuzz(func(t *testing.T, schemaText, text string) {
		doc, err := jsonv.Parse(schemaText)
		value, invalid := jsonv.Parse(text)
		if err != nil || invalid != nil {
			return
		}
		compiled, err := Compile(doc, "")
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error is not one line: %q", err)
			}
			return
		}
		for _, v := range compiled.Validate(value) {
			path, err := jsonpath.Compile(v.Path)
			if err != nil || v.Message == "" || len(path.Nodes(value)) != 1 {
				t.Fatalf("got %+v: %v", v, err)
			}
		}
	})
}
