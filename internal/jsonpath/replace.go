package jsonpath

import "github.com/reprise/reprise/internal/jsonv"

// CanReplace reports whether the path has only members, indexes and wildcards,
// and at most two descendant segments, each of which is a further walk of the value.
func (p *Path) CanReplace() bool {
	descents := 0
	for _, s := range p.query.segments {
		if s.descendant {
			descents++
		}
		for _, selector := range s.selectors {
			switch selector.(type) {
			case member, index, wildcard:
			default:
				return false
			}
		}
	}
	return descents <= 2
}

// Replace returns a copy of v in which with stands for every match. It is for
// a path that [Path.CanReplace].
func (p *Path) Replace(v, with any) any { return replace(p.query.segments, v, with) }

func replace(segments []segment, v, with any) any {
	if len(segments) == 0 {
		return with
	}
	s := segments[0]
	descend := func(child any, picked bool) any {
		if s.descendant {
			child = replace(segments, child, with)
		}
		if picked {
			child = replace(segments[1:], child, with)
		}
		return child
	}
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = descend(item, s.picksItem(i, len(v)))
		}
		return items
	case *jsonv.Object:
		members := make([]jsonv.Member, len(v.Members))
		for i, m := range v.Members {
			members[i] = jsonv.Member{Key: m.Key, Value: descend(m.Value, s.picksMember(m.Key))}
		}
		return &jsonv.Object{Members: members}
	}
	return v
}

func (s segment) picksMember(key string) bool {
	for _, selector := range s.selectors {
		m, named := selector.(member)
		if _, all := selector.(wildcard); all || named && m.name == key {
			return true
		}
	}
	return false
}

func (s segment) picksItem(i, length int) bool {
	for _, selector := range s.selectors {
		at, indexed := selector.(index)
		if m, named := selector.(member); named {
			at, indexed = m.index, m.isIndex
		}
		if _, all := selector.(wildcard); all || indexed && (at == index(i) || at == index(i-length)) {
			return true
		}
	}
	return false
}
