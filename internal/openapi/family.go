package openapi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// maxLineage bounds what $ref and allOf can gather.
const maxLineage = 64

// Schemas are those that one value must satisfy together.
type Schemas []*Node

// Lineage returns the schemas with all that they take in by $ref and allOf, each once.
func Lineage(schemas ...*Node) Schemas { return Schemas{}.With(schemas...) }

// With returns s and the lineage of further schemas.
func (s Schemas) With(schemas ...*Node) Schemas {
	s = slices.Clone(s)
	var add func(*Node)
	add = func(schema *Node) {
		if schema == nil || len(s) == maxLineage || s.Has(schema) {
			return
		}
		s = append(s, schema)
		target, _ := schema.Target() // a broken one shows when a value is checked
		add(target)
		for _, part := range schema.Get("allOf").Items() {
			add(part)
		}
	}
	for _, schema := range schemas {
		add(schema)
	}
	return s
}

// Has compares the maps themselves, since each way to one gives another Node.
func (s Schemas) Has(schema *Node) bool {
	object, isMap := schema.Value().(*jsonv.Object)
	return isMap && slices.ContainsFunc(s, func(known *Node) bool { return known.Value() == object })
}

// Name returns what a discriminator calls a schema that no mapping names: the
// key or the file that its $ref ends in. It is "" for one that is no $ref.
func (n *Node) Name() string {
	file, pointer, _ := strings.Cut(Unescape(n.Get("$ref").Text()), "#")
	name := cmp.Or(pointer, strings.TrimSuffix(file, path.Ext(file)))
	return name[strings.LastIndexByte(name, '/')+1:]
}

// A Kind is a value of a discriminator, and the schema that it chooses.
type Kind struct {
	Value  string
	Schema *Node // resolved
}

// Mapping returns the kinds that a discriminator lists, without those that lead nowhere.
func (s *Spec) Mapping(discriminator *Node) (kinds []Kind) {
	for _, entry := range discriminator.Get("mapping").Entries() {
		target := s.Root.Get("components").Get("schemas").Get(entry.Text())
		if target == nil && entry.Text() != "" {
			target, _ = entry.Follow()
		}
		if target, _ = target.Resolve(); target != nil {
			kinds = append(kinds, Kind{entry.key, target})
		}
	}
	return kinds
}

// Kinds returns the property by which a schema without alternatives tells its
// children apart, if it does, and those: the mapped, then other components by their names.
func (s *Spec) Kinds(parent *Node) (property string, kinds []Kind) {
	property = parent.Get("discriminator").Get("propertyName").Text()
	if property == "" || parent.Get("oneOf") != nil || parent.Get("anyOf") != nil {
		return "", nil
	}
	kinds = s.Mapping(parent.Get("discriminator"))
	mapped := kinds
	for _, child := range s.children()[parent.Value()] {
		if !slices.ContainsFunc(mapped, func(k Kind) bool { return k.Value == child.Value || k.Schema.Value() == child.Schema.Value() }) {
			kinds = append(kinds, child)
		}
	}
	return property, kinds
}

// children returns the components that inherit from each schema with a discriminator.
func children(root *Node) map[any][]Kind {
	byParent := map[any][]Kind{}
	for _, entry := range root.Get("components").Get("schemas").Entries() {
		child, _ := entry.Resolve()
		for _, parent := range Lineage(child) {
			if parent != child && parent.Get("discriminator") != nil {
				byParent[parent.Value()] = append(byParent[parent.Value()], Kind{entry.key, child})
			}
		}
	}
	return byParent
}
