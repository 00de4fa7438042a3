package generate

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
)

// encloses reports whether a value of f is being made already, further out.
func (s *sampler) encloses(f facets) bool {
	return slices.ContainsFunc(f, func(schema *openapi.Node) bool { return schema.Get("properties") != nil && s.enclosing.has(schema) })
}

// object has the required members. Where there are none, a whole body or parameter
// has those that have an example, or else its first.
func (s *sampler) object(at place, f facets) any {
	if s.encloses(f) && s.fits(f, nil) {
		return nil
	}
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
		object.Members = append(object.Members, jsonv.Member{Key: name, Value: s.value(at.inner(name), of, nil, 0)})
		for _, dependent := range f.get("dependentRequired").Get(name).Texts() {
			add(dependent)
		}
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
