package conform

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
)

// discriminated returns schemas by which a property's value chooses among the
// alternatives of n; or nil if n has no discriminator.
func (d *dialect) discriminated(n, alternatives *openapi.Node) []any {
	discriminator := n.Get("discriminator")
	property := discriminator.Get("propertyName").Text()
	if property == "" {
		return nil
	}
	among := func(values []any) *jsonv.Object {
		return object("properties", object(property, object("enum", values)))
	}
	either := object("anyOf", d.list(alternatives))
	var all, known []any
	for _, alternative := range alternatives.Items() {
		values := valuesOf(alternative, discriminator, property)
		if values == nil {
			return []any{either}
		}
		all, known = append(all, object("if", among(values), "then", d.sub(alternative))), append(known, values...)
	}
	all = append(all, schema.Lazy(discriminator, func() (any, error) { return among(known), nil }))
	// An alternative may be no object, or may leave the property optional.
	return []any{object("if", object("type", "object", "required", []any{property}), "then", object("allOf", all), "else", either)}
}

// valuesOf returns the values that choose an alternative: those that are
// mapped to it, or else those that it lists itself, or else its name.
func valuesOf(alternative, discriminator *openapi.Node, property string) (values []any) {
	target, _ := alternative.Target()
	name := target.Key()
	for _, entry := range discriminator.Get("mapping").Entries() {
		if mapped, _ := entry.Follow(); target != nil && (mapped == target || entry.Text() == name) {
			values = append(values, entry.Key())
		}
	}
	if values != nil {
		return values
	}
	body := cmp.Or(target, alternative)
	for _, part := range append(body.Get("allOf").Items(), body) {
		own, _ := part.Get("properties").Get(property).Resolve()
		if constant := own.Get("const"); constant != nil {
			return []any{constant.Value()}
		} else if listed, _ := own.Get("enum").Value().([]any); len(listed) == 1 {
			return listed
		}
	}
	if name == "" {
		return nil
	}
	return []any{name}
}

// inherited returns the parts of n's allOf. A parent that lists n among its
// alternatives is taken without them, since the two would else form a loop.
func (d *dialect) inherited(n, allOf *openapi.Node) (all []any) {
	for _, part := range allOf.Items() {
		parent, _ := part.Target()
		if slices.ContainsFunc(append(parent.Get("oneOf").Items(), parent.Get("anyOf").Items()...), func(alternative *openapi.Node) bool {
			target, _ := alternative.Target()
			return target == n
		}) {
			all = append(all, d.shared(variant{parent, true}))
		} else {
			all = append(all, d.sub(part))
		}
	}
	return all
}
