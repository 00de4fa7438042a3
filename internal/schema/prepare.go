package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// maxDigits bounds a number's length and its exponent. The validator writes
// numbers out in full, so 1e999999999 would stop it.
const maxDigits = 1000

// plain copies a jsonv value into the types that the validator takes.
func plain(v any) (any, error) {
	var err error
	switch v := v.(type) {
	case jsonv.Number:
		if tooLong(string(v)) {
			return nil, fmt.Errorf("it holds a number of more than %d digits", maxDigits)
		}
		return json.Number(v), nil
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = plain(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case *jsonv.Object:
		members := make(map[string]any, len(v.Members))
		for _, m := range v.Members {
			if members[m.Key], err = plain(m.Value); err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return v, nil
}

func tooLong(number string) bool {
	exponent := 0
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(number[i+1:]) // saturates when out of range
	}
	return len(number) > maxDigits || exponent > maxDigits || exponent < -maxDigits
}

// prepare returns a schema document as the compiler should see it.
func prepare(doc any) (any, error) {
	doc, err := plain(doc)
	adapt(doc)
	return doc, err
}

// adapt rewrites every schema in v. A $ref may point below any unknown keyword,
// so all is taken for a schema but data and the maps of names.
func adapt(v any) {
	if items, ok := v.([]any); ok {
		for _, item := range items {
			adapt(item)
		}
	}
	schema, ok := v.(map[string]any)
	if !ok {
		return
	}
	for keyword, operand := range schema {
		switch keyword {
		case "const", "enum", "default", "example", "examples", "dependentRequired", "$vocabulary":
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions", "schemas", "responses":
			named, _ := operand.(map[string]any)
			for _, subschema := range named {
				adapt(subschema)
			}
		default:
			adapt(operand)
		}
	}
	if _, isText := schema["format"].(string); isText || schema["format"] == nil && len(schema) > 0 {
		schema["format"] = stepFormat
	}
	allowNull(schema)
	wrapPropertyNames(schema)
}

func allowNull(schema map[string]any) {
	if schema["nullable"] != true {
		return
	}
	types, _ := schema["type"].([]any)
	if name, ok := schema["type"].(string); ok {
		types = []any{name}
	}
	if types != nil && !slices.Contains(types, "null") {
		schema["type"] = append(types, "null")
	}
}

// wrapPropertyNames moves that keyword into allOf. The validator overwrites the
// location in its errors, but not in those of the allOf around it.
func wrapPropertyNames(schema map[string]any) {
	names, ok := schema["propertyNames"]
	if all, isList := schema["allOf"].([]any); ok && (isList || schema["allOf"] == nil) {
		delete(schema, "propertyNames")
		schema["allOf"] = append(all, map[string]any{"propertyNames": names})
	}
}
