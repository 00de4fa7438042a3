package jsonpath

import (
	"iter"
	"unicode/utf16"

	"github.com/reprise/reprise/internal/jsonv"
)

type query struct {
	segments []segment
	relative bool // it starts at @
	singular bool // every segment is one step
}

type segment struct {
	selectors  []selector
	descendant bool
}

// A selector appends the children of v that it picks.
type selector interface {
	pick(e *evaluation, v any, nodes []any) []any
}

// A step is a selector that picks at most one child.
type step interface {
	child(v any) (any, bool)
}

func (s segment) isStep() bool {
	if s.descendant || len(s.selectors) != 1 {
		return false
	}
	_, ok := s.selectors[0].(step)
	return ok
}

// walk follows segments that are all steps.
func walk(segments []segment, v any) (any, bool) {
	for _, s := range segments {
		var ok bool
		if v, ok = s.selectors[0].(step).child(v); !ok {
			return nil, false
		}
	}
	return v, true
}

func (q *query) run(e *evaluation, start any) []any {
	nodes := []any{start}
	for _, s := range q.segments {
		var next []any
		for _, node := range nodes {
			next = s.pick(e, node, next)
		}
		if nodes = next; e.spent {
			return nil
		}
	}
	return nodes
}

func (s segment) pick(e *evaluation, v any, nodes []any) []any {
	for _, selector := range s.selectors {
		e.visits++
		if e.spent = e.spent || e.visits > mostVisits || len(nodes) > mostMatches; e.spent {
			return nodes
		}
		nodes = selector.pick(e, v, nodes)
	}
	if s.descendant {
		for child := range children(v) {
			nodes = s.pick(e, child, nodes)
		}
	}
	return nodes
}

func children(v any) iter.Seq[any] {
	return func(yield func(any) bool) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				if !yield(item) {
					return
				}
			}
		case *jsonv.Object:
			for _, m := range v.Members {
				if !yield(m.Value) {
					return
				}
			}
		}
	}
}

func pickChild(s step, v any, nodes []any) []any {
	if child, ok := s.child(v); ok {
		return append(nodes, child)
	}
	return nodes
}

// A member selects by name. Written after a dot, a name may also mean
// something on values that are not objects.
type member struct {
	name     string
	isLength bool // the size of an array or string
	isIndex  bool // an item of an array
	index    index
}

func (m member) pick(_ *evaluation, v any, nodes []any) []any { return pickChild(m, v, nodes) }

func (m member) child(v any) (any, bool) {
	switch value := v.(type) {
	case *jsonv.Object:
		return value.Get(m.name)
	case []any:
		if m.isLength {
			return jsonv.Int(len(value)), true
		}
		if m.isIndex {
			return m.index.child(v)
		}
	case string:
		if m.isLength {
			units := 0
			for _, r := range value {
				units += utf16.RuneLen(r)
			}
			return jsonv.Int(units), true
		}
	}
	return nil, false
}

type index int64

func (i index) pick(_ *evaluation, v any, nodes []any) []any { return pickChild(i, v, nodes) }

func (i index) child(v any) (any, bool) {
	items, _ := v.([]any)
	if i < 0 {
		i += index(len(items))
	}
	if i < 0 || i >= index(len(items)) {
		return nil, false
	}
	return items[i], true
}

type wildcard struct{}

func (wildcard) pick(_ *evaluation, v any, nodes []any) []any {
	for child := range children(v) {
		nodes = append(nodes, child)
	}
	return nodes
}

// A slice has bounds beyond any array in place of those left out.
type slice struct{ start, end, stride int64 }

func (s slice) pick(_ *evaluation, v any, nodes []any) []any {
	items, _ := v.([]any)
	n := int64(len(items))
	bound := func(i, lowest int64) int64 {
		if i < 0 {
			i += n
		}
		return max(lowest, min(i, n+lowest))
	}
	switch {
	case s.stride > 0:
		for i, end := bound(s.start, 0), bound(s.end, 0); i < end; i += s.stride {
			nodes = append(nodes, items[i])
		}
	case s.stride < 0:
		for i, end := bound(s.start, -1), bound(s.end, -1); i > end; i += s.stride {
			nodes = append(nodes, items[i])
		}
	}
	return nodes
}

type filter struct{ condition }

func (f filter) pick(e *evaluation, v any, nodes []any) []any {
	for child := range children(v) {
		if f.condition(e, child) {
			nodes = append(nodes, child)
		}
	}
	return nodes
}
