package schema

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// Lazy returns a schema that is built and compiled when a value first reaches
// it. What build returns is a jsonv object or a bool, without $ref or $defs;
// another lazy *Schema of g may stand wherever a subschema may. So a large graph
// costs only what values touch, and a bad schema stops only the values that meet it.
//
// A violation has the origin of the innermost lazy schema around it.
func (g *Graph) Lazy(origin any, build func() (any, error)) *Schema {
	s := &Schema{graph: g, origin: origin}
	s.compiled = sync.OnceValues(func() (*jsonschema.Schema, error) {
		doc, err := build()
		if err != nil {
			return nil, err
		}
		return s.compile(doc, "")
	})
	return s
}

// Faults compiles lazy schemas and all that they lead to, and yields the origin and the error of each bad one.
func Faults(roots []*Schema) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		seen := map[*Schema]bool{}
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			s := queue[0]
			if seen[s] {
				continue
			}
			if _, err := s.compiled(); err != nil && !yield(s.origin, err) {
				return
			}
			seen[s], queue = true, append(queue, s.parts...)
		}
	}
}

// detach puts a $ref to an empty stub in place of each lazy schema in doc, and
// returns those schemas in the order of their stubs.
func detach(doc any) (parts []*Schema) {
	stubs := map[string]any{}
	var visit func(v any) any
	visit = func(v any) any {
		switch v := v.(type) {
		case *Schema:
			stubs[strconv.Itoa(len(parts))], parts = map[string]any{}, append(parts, v)
			return map[string]any{"$ref": stubAddress(len(parts) - 1)}
		case []any:
			for i := range v {
				v[i] = visit(v[i])
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				v[key] = visit(v[key])
			}
		}
		return v
	}
	if top, ok := visit(doc).(map[string]any); ok && parts != nil {
		top["$defs"] = stubs
	}
	return parts
}

func stubAddress(i int) string { return "#/$defs/" + strconv.Itoa(i) }

// attach makes each stub hand its values to the schema that it stands for.
func attach(c *jsonschema.Compiler, root string, parts []*Schema) error {
	for i, part := range parts {
		stub, err := c.Compile(root + stubAddress(i))
		if err != nil {
			return err
		}
		// In wording a loop, the validator takes a parent's location to be a prefix of its child's.
		stub.Location = ""
		stub.Bool, stub.Extensions = nil, []jsonschema.SchemaExt{link{part}} // {} compiles to true
	}
	return nil
}

type link struct{ to *Schema }

// within is the fault of a value that breaks a lazy schema.
type within struct {
	*kind.Group
	origin any
}

// Validate implements the validator's SchemaExt.
func (l link) Validate(ctx *jsonschema.ValidatorContext, v any) {
	compiled, err := l.to.compiled()
	if err != nil {
		panic(abort{err, l.to.origin})
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](ctx.Validate(compiled, v, nil)); ok {
		ctx.AddErrors([]*jsonschema.ValidationError{failure}, within{&kind.Group{}, l.to.origin})
	}
}

// from gives origin to the violations that have none yet.
func from(origin any, violations []Violation) {
	for i := range violations {
		if violations[i].Origin == nil {
			violations[i].Origin = origin
		}
	}
}
