package conform

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
)

// A dialect turns a spec's schemas into JSON Schema 2020-12 for answers, one
// level at a time and only as far as values reach. The origin of each is its *openapi.Node.
type dialect struct {
	spec     *openapi.Spec
	graph    schema.Graph
	requests bool     // it is for requests after all
	known    sync.Map // by variant
}

// A variant is a schema, less what would lead from a child to its parent and back.
type variant struct {
	node   *openapi.Node
	bare   bool // it lacks its alternatives: it is what one of them inherits
	chosen bool // a parent has chosen the child already
}

// shared returns the one schema of a node that is reached again and again.
func (d *dialect) shared(v variant) *schema.Schema {
	s, found := d.known.Load(v)
	if !found {
		s, _ = d.known.LoadOrStore(v, d.graph.Lazy(v.node, func() (any, error) { return d.translate(v) }))
	}
	return s.(*schema.Schema)
}

// sub returns what stands for a subschema.
func (d *dialect) sub(n *openapi.Node, chosen bool) any {
	if allowed, ok := n.Value().(bool); ok {
		return allowed
	}
	if target, _ := n.Target(); target != nil && len(n.Entries()) == 1 {
		return d.shared(variant{node: target, chosen: chosen})
	}
	return d.graph.Lazy(n, func() (any, error) { return d.translate(variant{node: n, chosen: chosen}) })
}

func (d *dialect) translate(v variant) (any, error) {
	n := v.node
	if _, isMap := n.Value().(*jsonv.Object); !isMap {
		if n.Value() == nil {
			return true, nil
		}
		return n.Value(), nil
	}
	target, err := n.Target()
	if err != nil {
		return nil, err
	}
	out, all := &jsonv.Object{}, []any{}
	if target != nil {
		all = append(all, d.shared(variant{node: target, chosen: v.chosen}))
	}
	if target == nil || !d.spec.Legacy { // 3.0 ignores what stands beside a $ref
		for _, entry := range n.Entries() {
			more, err := d.keyword(out, v, entry)
			if all = append(all, more...); err != nil {
				return nil, err
			}
		}
	}
	if len(all) > 0 {
		out.Set("allOf", all)
	}
	switch {
	case !n.Get("nullable").True():
	case len(all) > 0 || n.Get("enum") != nil || n.Get("oneOf") != nil || n.Get("anyOf") != nil:
		// By the letter these would still refuse null, which no author means.
		return object("if", object("type", "null"), "else", out), nil
	default:
		out.Set("nullable", true)
	}
	return out, nil
}

// keyword adds one keyword of v to out, or returns schemas that must hold as well.
// It leaves out annotations, so that a sloppy one does no harm.
func (d *dialect) keyword(out *jsonv.Object, v variant, entry *openapi.Node) (all []any, err error) {
	n, key, value := v.node, entry.Key(), entry.Value()
	if value == nil && key != "const" {
		return nil, nil
	}
	switch key {
	case "type", "multipleOf", "minimum", "maximum", "minLength", "maxLength", "pattern", "minItems", "maxItems",
		"uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties", "dependentRequired":
		out.Set(key, value)
	case "const":
		out.Set(key, meant(n, entry))
	case "enum":
		if items := entry.Items(); items != nil {
			values := make([]any, len(items))
			for i, item := range items {
				values[i] = meant(n, item)
			}
			value = values
		}
		out.Set(key, value)
	case "discriminator":
		return d.children(v), nil
	case "exclusiveMinimum", "exclusiveMaximum":
		if bound := n.Get(strings.ToLower(strings.TrimPrefix(key, "exclusive"))); value == true && bound != nil {
			out.Set(key, bound.Value())
		} else if _, isFlag := value.(bool); !isFlag {
			out.Set(key, value)
		}
	case "items", "additionalProperties", "unevaluatedItems", "unevaluatedProperties", "contains", "propertyNames":
		out.Set(key, d.sub(entry, false))
	case "not", "if", "then", "else":
		out.Set(key, d.sub(entry, v.chosen))
	case "properties", "patternProperties", "dependentSchemas":
		out.Set(key, d.members(entry))
	case "required":
		out.Set(key, d.required(n))
	case "prefixItems":
		out.Set(key, d.list(entry, false))
	case "allOf":
		return d.inherited(v, entry), nil
	case "oneOf", "anyOf":
		if v.bare {
			break
		}
		if all = d.discriminated(v, entry); all == nil {
			out.Set(key, d.list(entry, v.chosen))
		}
	case "$dynamicRef":
		err = errors.New("$dynamicRef is not supported")
	}
	return all, err
}

// meant returns a value that a schema lists. For a string, 200 or true only lacks its quotes.
func meant(of, listed *openapi.Node) any {
	if of.Get("type").Text() == "string" && listed.Text() != "" {
		return listed.Written()
	}
	return listed.Value()
}

func object(pairs ...any) *jsonv.Object {
	o := &jsonv.Object{}
	for pair := range slices.Chunk(pairs, 2) {
		o.Set(pair[0].(string), pair[1])
	}
	return o
}

func (d *dialect) list(n *openapi.Node, chosen bool) []any {
	list := []any{}
	for _, item := range n.Items() {
		list = append(list, d.sub(item, chosen))
	}
	return list
}

func (d *dialect) members(n *openapi.Node) *jsonv.Object {
	members := &jsonv.Object{}
	for _, entry := range n.Entries() {
		member := jsonv.Member{Key: entry.Key(), Value: d.sub(entry, false)}
		if n.Key() == "properties" && d.isOneWay(entry) {
			member.Value = d.graph.Lazy(entry, func() (any, error) { return false, nil })
		}
		members.Members = append(members.Members, member)
	}
	return members
}

// isOneWay reports whether a property travels only in the other direction.
func (d *dialect) isOneWay(property *openapi.Node) bool {
	keyword := "writeOnly"
	if d.requests {
		keyword = "readOnly"
	}
	return slices.ContainsFunc(openapi.Lineage(property), func(n *openapi.Node) bool { return n.Get(keyword).True() })
}

// required returns the properties that an answer must have: not those that
// are only written, by the schema itself or by one that it is joined with.
func (d *dialect) required(n *openapi.Node) []any {
	joined, skipped := openapi.Lineage(n), map[string]bool{}
	if n.Parent().Key() == "allOf" {
		joined = joined.With(n.Parent().Parent())
	}
	for _, part := range joined {
		for _, property := range part.Get("properties").Entries() {
			skipped[property.Key()] = skipped[property.Key()] || d.isOneWay(property)
		}
	}
	names := []any{}
	for _, name := range n.Get("required").Texts() {
		if !skipped[name] {
			skipped[name], names = true, append(names, name)
		}
	}
	return names
}
