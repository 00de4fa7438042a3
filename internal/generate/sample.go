package generate

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/openapi"
)

// The bounds of one body or parameter. What a schema demands beyond them is not met.
const (
	maxAttempts = 2000 // values, with those that are thrown away
	maxDepth    = 12
	maxBytes    = 256 << 10
)

// A sampler takes values from a spec's examples, or makes them from its schemas.
type sampler struct {
	spec   *openapi.Spec
	masker *masking.Masker
	valid  func(schema *openapi.Node, v any) bool
	url    string

	attempts, bytes int
	enclosing       facets
}

// A place is where a value goes.
type place struct {
	name      string // "" for a whole body
	in        string // of a parameter
	mediaType string // of a whole body
	depth     int
	nth       int // among values that must differ
}

func (p place) inner(name string) place { return place{name: name, depth: p.depth + 1, nth: p.nth} }

// sample returns a value for a schema, and whether it is valid. The holders' examples come first.
func (s *sampler) sample(at place, schema *openapi.Node, holders ...*openapi.Node) (v any, valid bool) {
	s.attempts, s.bytes = 0, 0
	v = s.value(at, gather(schema), examplesOf(holders...), 0)
	return v, s.valid(schema, v)
}

func examplesOf(holders ...*openapi.Node) (examples []*openapi.Node) {
	for _, holder := range holders {
		examples = append(examples, holder.Get("example"))
		for _, named := range holder.Get("examples").Entries() {
			example, _ := named.Resolve() // a broken one is no example
			examples = append(examples, example.Get("value"))
		}
	}
	return examples
}

func (s *sampler) fits(f facets, v any) bool {
	return !slices.ContainsFunc(f, func(schema *openapi.Node) bool { return !s.valid(schema, v) })
}

// value returns a value for f, of whose oneOf and anyOf the first few are decided already.
func (s *sampler) value(at place, f facets, examples []*openapi.Node, decided int) any {
	if s.attempts++; s.attempts > maxAttempts || s.bytes > maxBytes || at.depth > maxDepth {
		return nil
	}
	v, found := s.given(at, f, examples)
	if choices := choicesOf(f); !found && decided < len(choices) {
		return s.choose(at, f, choices[decided], decided)
	}
	if !found {
		switch kind := f.kind(); kind {
		case "object":
			return s.object(at, f)
		case "array":
			return s.list(at, f)
		case "integer", "number":
			v = number(f, kind == "integer", at.nth)
		case "boolean":
			v = at.nth%2 == 1
		case "null":
		default:
			if v = text(f, at.nth); f.get("pattern") != nil && !s.fits(f, v) {
				v = cmp.Or(matching(f, at.nth), text(f, at.nth))
			}
		}
	}
	s.bytes += len(at.name) + len(jsonv.Compact(v))
	return v
}

// given returns a value that the spec writes out, if one is valid and holds no credential.
func (s *sampler) given(at place, f facets, examples []*openapi.Node) (any, bool) {
	listed := slices.Concat(f.all("const"), f.get("enum").Items())
	skip := at.nth
	var seen []any
	for _, candidate := range slices.Concat(examples, f.examples(), listed) {
		v := withoutReadOnly(candidate.Value(), f)
		if written, isText := v.(string); isText && f.kind() != "string" && jsonv.Valid(written) {
			v, _ = jsonv.Parse(written)
		} else if candidate.Text() != "" && f.get("type").Text() == "string" {
			v = candidate.Written()
		}
		switch {
		case v == nil || at.in == "path" && slices.Contains([]any{"", ".", ".."}, any(scalarText(v))):
		case s.holdsCredential(at, v, f, listed != nil) || len(jsonv.Compact(v)) > maxBytes || !s.fits(f, v):
		case slices.ContainsFunc(seen, func(earlier any) bool { return jsonv.Equal(earlier, v) }):
		case skip == 0:
			return v, true
		default:
			skip, seen = skip-1, append(seen, v)
		}
	}
	if listed != nil && seen != nil {
		return seen[at.nth%len(seen)], true
	}
	return nil, false
}

// holdsCredential goes by the name too, unless the value is one of a list.
func (s *sampler) holdsCredential(at place, v any, f facets, isListed bool) bool {
	switch _, isText := v.(string); {
	case isListed || at.name == "" && isText:
		return s.masker.InBody(scalarText(v), at.mediaType, "") != nil
	case s.learnPasswords(v, f):
		return true
	case at.in == "cookie":
		return s.masker.InHeader("Cookie", escape(at.name)+"="+scalarText(v)) != nil
	case at.name != "":
		v = jsonv.NewObject([]jsonv.Member{{Key: at.name, Value: v}})
	}
	return s.masker.InBody(jsonv.Compact(v), "application/json", s.url) != nil
}

// learnPasswords reports whether any part of v has the format password, and shows each to the masker.
func (s *sampler) learnPasswords(v any, f facets) (found bool) {
	f = f.usual()
	switch v := v.(type) {
	case []any:
		of := gather(f.all("items")...)
		for _, item := range v {
			found = s.learnPasswords(item, of) || found
		}
	case *jsonv.Object:
		for _, m := range v.Members {
			found = s.learnPasswords(m.Value, gather(f.property(m.Key)...)) || found
		}
	case string:
		if found = f.get("format").Text() == "password"; found {
			s.masker.Add("password", v)
		}
	}
	return found
}

func withoutReadOnly(v any, f facets) any {
	switch v := v.(type) {
	case []any:
		items, of := make([]any, len(v)), gather(f.all("items")...)
		for i, item := range v {
			items[i] = withoutReadOnly(item, of)
		}
		return items
	case *jsonv.Object:
		kept := &jsonv.Object{}
		for _, m := range v.Members {
			if of := gather(f.property(m.Key)...); !of.get("readOnly").True() {
				kept.Members = append(kept.Members, jsonv.Member{Key: m.Key, Value: withoutReadOnly(m.Value, of)})
			}
		}
		return kept
	}
	return v
}

// A choice is a oneOf or an anyOf.
type choice struct {
	branches      []*openapi.Node
	discriminator *openapi.Node
}

func choicesOf(f facets) (choices []choice) {
	for _, schema := range f {
		for _, keyword := range []string{"oneOf", "anyOf"} {
			if branches := schema.Get(keyword).Items(); branches != nil {
				choices = append(choices, choice{branches, schema.Get("discriminator")})
			}
		}
	}
	return choices
}

// choose takes the first branch that gives a valid value. Null comes late,
// and last one that leads back into an enclosing schema.
func (s *sampler) choose(at place, f facets, c choice, decided int) (first any) {
	var open, null, cyclic []*openapi.Node
	for _, branch := range c.branches {
		if of := gather(branch); of.kind() == "null" {
			null = append(null, branch)
		} else if s.encloses(of) {
			cyclic = append(cyclic, branch)
		} else {
			open = append(open, branch)
		}
	}
	for i, branch := range slices.Concat(open, null, cyclic) {
		v := s.value(at, f.with(branch), nil, decided+1)
		if tagged := s.tag(c.discriminator, branch, v); s.fits(f, tagged) {
			return tagged
		} else if s.fits(f, v) {
			return v
		} else if i == 0 {
			first = v
		}
	}
	return first
}

// tag returns v with the discriminator's name for a branch.
func (s *sampler) tag(discriminator, branch *openapi.Node, v any) any {
	object, isObject := v.(*jsonv.Object)
	property, name := discriminator.Get("propertyName").Text(), branch.Name()
	if !isObject || property == "" || name == "" {
		return v
	}
	target, _ := branch.Resolve()
	for _, kind := range slices.Backward(s.spec.Mapping(discriminator)) {
		if (facets{target}).has(kind.Schema) {
			name = kind.Value
		}
	}
	return jsonv.NewObject(append(slices.Clone(object.Members), jsonv.Member{Key: property, Value: name}))
}
