package schema

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/reprise/reprise/internal/jsonv"
)

// describe words a fault. The validator's own messages quote the value, which
// may be a secret.
func describe(fault jsonschema.ErrorKind) (keyword, message string) {
	keyword = strings.Join(fault.KeywordPath(), "/")
	switch k := fault.(type) {
	case *kind.Type:
		return keyword, "is " + spellTypes([]string{k.Got}) + ", want " + spellTypes(k.Want)
	case *kind.Const:
		return keyword, "is not " + jsonv.Compact(k.Want)
	case *kind.Enum:
		return keyword, "is not one of " + jsonv.Compact(k.Want)
	case *kind.Pattern:
		return keyword, "does not match the pattern " + jsonv.Compact(k.Want)
	case *kind.Minimum:
		return keyword, "is too small, want at least " + spellNumber(k.Want)
	case *kind.ExclusiveMinimum:
		return keyword, "is too small, want more than " + spellNumber(k.Want)
	case *kind.Maximum:
		return keyword, "is too large, want at most " + spellNumber(k.Want)
	case *kind.ExclusiveMaximum:
		return keyword, "is too large, want less than " + spellNumber(k.Want)
	case *kind.MultipleOf:
		return keyword, "is not a multiple of " + spellNumber(k.Want)
	case *kind.MinLength:
		return keyword, size(k.Got, k.Want, "character", "characters")
	case *kind.MaxLength:
		return keyword, size(k.Got, k.Want, "character", "characters")
	case *kind.MinItems:
		return keyword, size(k.Got, k.Want, "item", "items")
	case *kind.MaxItems:
		return keyword, size(k.Got, k.Want, "item", "items")
	case *kind.MinProperties:
		return keyword, size(k.Got, k.Want, "property", "properties")
	case *kind.MaxProperties:
		return keyword, size(k.Got, k.Want, "property", "properties")
	case *kind.MinContains:
		return keyword, size(len(k.Got), k.Want, "item that matches contains", "items that match contains")
	case *kind.MaxContains:
		return keyword, size(len(k.Got), k.Want, "item that matches contains", "items that match contains")
	case *kind.Contains:
		return keyword, "has no item that matches contains"
	case *kind.AdditionalItems:
		return keyword, "has more items than the schema lists"
	case *kind.UniqueItems:
		return keyword, fmt.Sprintf("has equal items at %d and %d", k.Duplicates[0], k.Duplicates[1])
	case *kind.AnyOf:
		return keyword, "matches no alternative of anyOf"
	case *kind.OneOf:
		if len(k.Subschemas) == 2 {
			return keyword, fmt.Sprintf("matches alternatives %d and %d of oneOf, want only one", k.Subschemas[0]+1, k.Subschemas[1]+1)
		}
		return keyword, "matches no alternative of oneOf"
	case *kind.Not:
		return "not", "matches the schema under not"
	case *kind.FalseSchema:
		return "false", "is not allowed"
	case *kind.RefCycle:
		return "$ref", "cannot be checked: the schema's $refs form a loop"
	case *kind.Format: // met only in a schema's own keywords, such as pattern
		return keyword, fmt.Sprintf("is not a valid %s: %s", k.Want, strings.TrimPrefix(k.Err.Error(), "invalid regular expression: "))
	}
	return keyword, "does not fit the schema"
}

func size(got, want int, one, many string) string {
	unit, bound := many, "most"
	if got == 1 {
		unit = one
	}
	if got < want {
		bound = "least"
	}
	return fmt.Sprintf("has %d %s, want at %s %d", got, unit, bound, want)
}

func spellTypes(names []string) string {
	var spelt []string
	for _, name := range names {
		switch name {
		case "null":
		case "array", "integer", "object":
			spelt = append(spelt, "an "+name)
		default:
			spelt = append(spelt, "a "+name)
		}
	}
	if slices.Contains(names, "null") {
		spelt = append(spelt, "null")
	}
	return strings.Join(spelt, " or ")
}

func spellNumber(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}

// spellName quotes a key unless it is one plain word.
func spellName(name string) string {
	quoted := jsonv.Compact(name)
	if name == "" || len(quoted) != len(name)+2 || strings.ContainsAny(name, " .,;") {
		return quoted
	}
	return name
}
