// Package diff finds the differences between two JSON values.
package diff

import (
	"slices"

	"github.com/reprise/reprise/internal/jsonv"
)

// A Kind says what happened at a path.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// A Change is one difference. Old is nil if Added, and New is nil if Removed.
type Change struct {
	// Path is a JSONPath such as $.a[0]. An index is that of the new list,
	// except for the removed item itself, which has its old one.
	Path     string
	Kind     Kind
	Old, New any
}

// Options say which differences do not count. Both functions may be nil, and
// may be called many times for the same input.
type Options struct {
	// Same is asked about two unequal values, unless both are objects or both lists.
	Same func(before, after any) bool

	// SkipKey names members to leave out, at any depth.
	SkipKey func(key string) bool

	// Positional pairs the items of lists of equal length by their index.
	Positional bool
}

// Values returns the changes between two jsonv values. An object's come in the
// old key order, followed by its added members; a list's in list order. Lists
// are aligned, so that one inserted item is one change.
func Values(before, after any, opts Options) []Change {
	d := differ{Options: opts}
	d.values("$", before, after)
	return d.changes
}

type differ struct {
	Options
	changes []Change
}

func (d *differ) values(path string, before, after any) {
	switch before := before.(type) {
	case *jsonv.Object:
		if after, ok := after.(*jsonv.Object); ok {
			d.objects(path, before, after)
			return
		}
	case []any:
		if after, ok := after.([]any); ok {
			d.lists(path, before, after)
			return
		}
	}
	if !d.equal(before, after) {
		d.changes = append(d.changes, Change{path, Changed, before, after})
	}
}

func (d *differ) objects(path string, before, after *jsonv.Object) {
	inBefore, inAfter := before.Index(), after.Index()
	for _, m := range before.Members {
		if d.skips(m.Key) {
			continue
		}
		if v, ok := inAfter.Get(m.Key); ok {
			d.values(jsonv.MemberPath(path, m.Key), m.Value, v)
		} else {
			d.changes = append(d.changes, Change{jsonv.MemberPath(path, m.Key), Removed, m.Value, nil})
		}
	}
	for _, m := range after.Members {
		if _, ok := inBefore.Get(m.Key); !ok && !d.skips(m.Key) {
			d.changes = append(d.changes, Change{jsonv.MemberPath(path, m.Key), Added, nil, m.Value})
		}
	}
}

func (d *differ) lists(path string, before, after []any) {
	if d.Positional && len(before) == len(after) {
		for i := range before {
			d.values(jsonv.ItemPath(path, i), before[i], after[i])
		}
		return
	}
	a := aligner{Options: d.Options, before: before, after: after}
	a.align(pair{}, pair{len(before), len(after)}, true)
	for _, p := range a.edits {
		switch {
		case p.after == absent:
			d.changes = append(d.changes, Change{jsonv.ItemPath(path, p.before), Removed, before[p.before], nil})
		case p.before == absent:
			d.changes = append(d.changes, Change{jsonv.ItemPath(path, p.after), Added, nil, after[p.after]})
		default:
			d.values(jsonv.ItemPath(path, p.after), before[p.before], after[p.after])
		}
	}
}

func (o Options) skips(key string) bool { return o.SkipKey != nil && o.SkipKey(key) }

// equal reports whether there is no change, and stops at the first one.
func (o Options) equal(before, after any) bool {
	switch before := before.(type) {
	case *jsonv.Object:
		if after, ok := after.(*jsonv.Object); ok {
			return o.equalObjects(before, after)
		}
	case []any:
		if after, ok := after.([]any); ok {
			return slices.EqualFunc(before, after, o.equal)
		}
	}
	return jsonv.Equal(before, after) || o.Same != nil && o.Same(before, after)
}

func (o Options) equalObjects(before, after *jsonv.Object) bool {
	inAfter := after.Index()
	for _, m := range before.Members {
		if o.skips(m.Key) {
			continue
		}
		if v, ok := inAfter.Get(m.Key); !ok || !o.equal(m.Value, v) {
			return false
		}
	}
	return o.size(before) == o.size(after)
}

// size counts the members that are not skipped.
func (o Options) size(object *jsonv.Object) int {
	n := 0
	for _, m := range object.Members {
		if !o.skips(m.Key) {
			n++
		}
	}
	return n
}
