package generate

import (
	"maps"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
)

// encloses reports whether a value of f is being made already, further out.
func (s *sampler) encloses(f facets) bool {
	return slices.ContainsFunc(f, func(schema *openapi.Node) bool { return schema.Get("properties") != nil && s.enclosing.has(schema) })
}

// specialize makes a child of each parent in f, unless f is one, and returns the values of their discriminators.
func (s *sampler) specialize(f facets) (child facets, tags map[string]any) {
	child, tags = f, map[string]any{}
	for _, parent := range f {
		property, kinds := s.spec.Kinds(parent)
		if kinds == nil {
			continue
		}
		rank := func(k openapi.Kind) int {
			if i := slices.IndexFunc(f, func(own *openapi.Node) bool { return facets{own}.has(k.Schema) }); i >= 0 {
				return i // a child comes before its parents
			} else if s.enclosing.has(k.Schema) {
				return len(f) + 1
			}
			return len(f)
		}
		kind := slices.MinFunc(kinds, func(a, b openapi.Kind) int { return rank(a) - rank(b) })
		child, tags[property] = child.with(kind.Schema), kind.Value
	}
	return child, tags
}

// object has the required members. Where there are none, a whole body or parameter
// has those that have an example, or else its first.
func (s *sampler) object(at place, f facets) any {
	if s.encloses(f) && s.fits(f, nil) {
		return nil
	}
	f, tags := s.specialize(f)
	outer := s.enclosing
	s.enclosing = slices.Concat(outer, f)
	defer func() { s.enclosing = outer }()

	object, asked := &jsonv.Object{}, map[string]bool{}
	var add func(name string)
	add = func(name string) {
		of := gather(f.property(name)...)
		if asked[name] || of.get("readOnly").True() || s.attempts > maxAttempts {
			return
		}
		asked[name] = true
		value, tagged := tags[name]
		if !tagged || !s.fits(of, value) {
			value = s.value(at.inner(name), of, nil, 0)
		}
		object.Members = append(object.Members, jsonv.Member{Key: name, Value: value})
		for _, dependent := range f.get("dependentRequired").Get(name).Texts() {
			add(dependent)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		add(name)
	}
	for _, required := range f.all("required") {
		for _, name := range required.Texts() {
			add(name)
		}
	}
	least, most := f.count("minProperties", "maxProperties")
	bare := at.depth == 0 && len(object.Members) == 0
	if bare {
		least = max(least, 1)
	}
	for _, needsExample := range []bool{true, false} {
		for _, properties := range f.all("properties") {
			for _, property := range properties.Entries() {
				wanted := len(object.Members) < least || needsExample && bare
				if !wanted || len(object.Members) >= most {
					continue
				}
				if of := gather(property); !needsExample || of.get("example") != nil || of.get("examples") != nil {
					add(property.Key())
				}
			}
		}
	}
	for i := len(object.Members); i < min(least, maxAttempts) && !s.fits(f, object); i++ {
		add("key" + strconv.Itoa(i+1))
	}
	if none := (&jsonv.Object{}); bare && !s.fits(f, object) && s.fits(f, none) {
		return none
	}
	return object
}

// list has one item, unless its schema asks for more, or that would go round a cycle.
func (s *sampler) list(at place, f facets) any {
	least, most := f.count("minItems", "maxItems")
	prefix, rest := f.get("prefixItems").Items(), gather(f.all("items")...)
	if !s.encloses(rest) && at.depth < maxDepth/2 || f.get("contains") != nil {
		least = max(least, 1, len(prefix))
	}
	items := []any{}
	for i := 0; i < min(least, most) && s.attempts <= maxAttempts; i++ {
		of, inner := rest, at.inner(at.name)
		if i < len(prefix) {
			of = gather(prefix[i])
		} else if i == len(prefix) {
			of = rest.with(f.get("contains"))
		}
		if f.get("uniqueItems").True() {
			inner.nth += i
		}
		items = append(items, s.value(inner, of, nil, 0))
	}
	if none := []any{}; !s.fits(f, items) && s.fits(f, none) {
		return none
	}
	return items
}
