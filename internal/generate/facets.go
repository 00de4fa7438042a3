package generate

import (
	"slices"

	"github.com/reprise/reprise/internal/openapi"
)

// facets are the schemas that one value must satisfy together.
type facets openapi.Schemas

func gather(schemas ...*openapi.Node) facets { return facets(openapi.Lineage(schemas...)) }

func (f facets) with(schemas ...*openapi.Node) facets {
	return facets(openapi.Schemas(f).With(schemas...))
}

func (f facets) has(schema *openapi.Node) bool { return openapi.Schemas(f).Has(schema) }

// usual takes in the first alternative that is not null, which is how a value is made optional.
func (f facets) usual() facets {
	for _, c := range choicesOf(f) {
		if i := slices.IndexFunc(c.branches, func(branch *openapi.Node) bool { return gather(branch).kind() != "null" }); i >= 0 {
			f = f.with(c.branches[i])
		}
	}
	return f
}

// all returns each value of a keyword, the outermost first.
func (f facets) all(keyword string) (values []*openapi.Node) {
	for _, schema := range f {
		if value := schema.Get(keyword); value != nil {
			values = append(values, value)
		}
	}
	return values
}

func (f facets) get(keyword string) *openapi.Node { return append(f.all(keyword), nil)[0] }

func (f facets) examples() []*openapi.Node {
	return slices.Concat(f.all("example"), f.get("examples").Items(), f.all("default"))
}

// property returns the schemas of an object's member.
func (f facets) property(name string) []*openapi.Node {
	if declared := facets(f.all("properties")).all(name); declared != nil {
		return declared
	}
	return f.all("additionalProperties")
}

// kind returns the type of value to make: the first that all allow, or else what the keywords suggest.
func (f facets) kind() string {
	var kinds []string
	for _, types := range f.all("type") {
		allowed := append(types.Texts(), types.Text())
		if kinds == nil || slices.Contains(kinds, "number") && slices.Contains(allowed, "integer") {
			kinds = slices.Clone(allowed)
		}
		kinds = slices.DeleteFunc(kinds, func(kind string) bool {
			return kind == "" || !slices.Contains(allowed, kind) && (kind != "integer" || !slices.Contains(allowed, "number"))
		})
	}
	if i := slices.IndexFunc(kinds, func(kind string) bool { return kind != "null" }); len(kinds) > 0 {
		return kinds[max(i, 0)]
	}
	for _, hint := range [][2]string{{"properties", "object"}, {"required", "object"}, {"additionalProperties", "object"}, {"items", "array"}, {"prefixItems", "array"}, {"minimum", "number"}, {"maximum", "number"}} {
		if f.get(hint[0]) != nil {
			return hint[1]
		}
	}
	return "string"
}
