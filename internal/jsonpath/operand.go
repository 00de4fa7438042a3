package jsonpath

import "github.com/reprise/reprise/internal/jsonv"

// A value gives an operand of a filter, or nil and false for RFC 9535's Nothing.
type value func(e *evaluation, current any) (any, bool)

// nodes runs a query inside a filter. One that starts at $ runs only once.
func (q *query) nodes(e *evaluation, current any) []any {
	if q.relative {
		return q.run(e, current)
	}
	nodes, ok := e.fromRoot[q]
	if !ok {
		nodes = q.run(e, e.root)
		if e.fromRoot == nil {
			e.fromRoot = map[*query][]any{}
		}
		e.fromRoot[q] = nodes
	}
	return nodes
}

// value gives the query's match, if there is exactly one.
func (q *query) value(e *evaluation, current any) (any, bool) {
	if q.relative && q.singular {
		return walk(q.segments, current)
	}
	if nodes := q.nodes(e, current); len(nodes) == 1 {
		return nodes[0], true
	}
	return nil, false
}

func (q *query) exists(e *evaluation, current any) bool {
	if !q.singular {
		return len(q.nodes(e, current)) > 0
	}
	v, found := q.value(e, current)
	if !found || v != jsonv.Number("0") || len(q.segments) == 0 {
		return found
	}
	// As in klaus, ?(@.tags.length) asks whether there are any.
	last := len(q.segments) - 1
	if m, _ := q.segments[last].selectors[0].(member); !m.isLength {
		return true
	}
	if !q.relative {
		current = e.root
	}
	parent, _ := walk(q.segments[:last], current)
	_, isMember := parent.(*jsonv.Object)
	return isMember
}
