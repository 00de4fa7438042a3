package conform

import (
	"slices"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
)

func among(property string, values ...any) *jsonv.Object {
	return object("properties", object(property, object("enum", values)))
}

// ifHas is for a discriminator: a value may be no object, or may lack the property.
func ifHas(property string, then []any, otherwise any) []any {
	return []any{object("if", object("type", "object", "required", []any{property}), "then", object("allOf", then), "else", otherwise)}
}

// children returns schemas by which a parent holds a value to the child that it names.
// Any other name passes: it may be the parent's own, or one that the spec does not tell.
func (d *dialect) children(v variant) []any {
	property, kinds := d.spec.Kinds(v.node)
	if v.chosen || kinds == nil {
		return nil
	}
	var all []any
	for _, kind := range kinds {
		all = append(all, object("if", among(property, kind.Value), "then", d.shared(variant{node: kind.Schema, chosen: true})))
	}
	return ifHas(property, all, true)
}

// discriminated returns schemas by which a property's value chooses among the
// alternatives of v; or nil if no discriminator does.
func (d *dialect) discriminated(v variant, alternatives *openapi.Node) []any {
	discriminator := v.node.Get("discriminator")
	property := discriminator.Get("propertyName").Text()
	if property == "" && !areSiblings(alternatives.Items()) {
		return nil
	}
	either := object("anyOf", d.list(alternatives, v.chosen))
	var all, known []any
	mapping, complete := d.spec.Mapping(discriminator), true
	for _, alternative := range alternatives.Items() {
		values, sure := valuesOf(alternative, mapping, property)
		if complete = complete && sure; values != nil {
			all, known = append(all, object("if", among(property, values...), "then", d.sub(alternative, v.chosen))), append(known, values...)
		}
	}
	switch {
	case property == "" || all == nil:
		return []any{either}
	case complete:
		all = append(all, d.graph.Lazy(discriminator, func() (any, error) { return among(property, known...), nil }))
	default:
		all = append(all, object("if", among(property, known...), "else", either))
	}
	return ifHas(property, all, either)
}

// areSiblings reports whether all inherit one discriminator, and so may overlap.
func areSiblings(alternatives []*openapi.Node) bool {
	return alternatives != nil && slices.ContainsFunc(openapi.Lineage(alternatives[0]), func(parent *openapi.Node) bool {
		return parent.Get("discriminator") != nil &&
			!slices.ContainsFunc(alternatives, func(other *openapi.Node) bool { return !openapi.Lineage(other).Has(parent) })
	})
}

// valuesOf returns the values that choose an alternative: those that are mapped to it,
// or else the one that it lists itself, or else its name. It is not sure if there may be others.
func valuesOf(alternative *openapi.Node, mapping []openapi.Kind, property string) (values []any, sure bool) {
	body, _ := alternative.Resolve()
	for _, kind := range mapping {
		if (openapi.Schemas{body}).Has(kind.Schema) {
			values = append(values, kind.Value)
		}
	}
	if values != nil {
		return values, true
	}
	name, isFile := alternative.Name(), body.Parent() == nil
	for _, part := range append(body.Get("allOf").Items(), body) {
		own, _ := part.Get("properties").Get(property).Resolve()
		switch listed, _ := own.Get("enum").Value().([]any); {
		case own.Get("const") != nil:
			return []any{own.Get("const").Value()}, true
		case len(listed) == 1:
			return listed, true
		case listed != nil && !slices.Contains(own.Get("enum").Texts(), name):
			return nil, false
		}
	}
	if name == "" {
		return nil, false
	}
	return []any{name}, !isFile
}

// inherited returns the parts of v's allOf. A parent that lists v among its
// alternatives is taken without them, since the two would else form a loop.
func (d *dialect) inherited(v variant, allOf *openapi.Node) (all []any) {
	for _, part := range allOf.Items() {
		parent, _ := part.Resolve()
		if slices.ContainsFunc(append(parent.Get("oneOf").Items(), parent.Get("anyOf").Items()...), func(alternative *openapi.Node) bool {
			return alternative.Name() != "" && openapi.Lineage(alternative).Has(v.node)
		}) && part.Name() != "" {
			all = append(all, d.shared(variant{parent, true, v.chosen}))
		} else {
			all = append(all, d.sub(part, v.chosen))
		}
	}
	return all
}
