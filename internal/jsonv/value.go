// Package jsonv holds JSON values with their key order and their digits.
//
// A value is nil, a bool, a string, a [Number], a []any or an [*Object].
package jsonv

import "slices"

// smallObject is the size up to which scanning the members beats a map.
const smallObject = 16

// A Member is one key of an object, and its value.
type Member struct {
	Key   string
	Value any
}

// An Object holds its members in order. Keys are unique.
type Object struct {
	Members []Member
}

// NewObject takes over members. A repeated key keeps its first place and its
// last value.
func NewObject(members []Member) *Object {
	o := &Object{Members: members[:0]}
	if len(members) <= smallObject {
		for _, m := range members {
			o.Set(m.Key, m.Value)
		}
		return o
	}
	places := make(map[string]int, len(members))
	for _, m := range members {
		if i, repeated := places[m.Key]; repeated {
			o.Members[i].Value = m.Value
			continue
		}
		places[m.Key] = len(o.Members)
		o.Members = append(o.Members, m)
	}
	return o
}

// Get returns the value under key. It scans the members: for many keys, use
// [Object.Index]. A nil Object is empty.
func (o *Object) Get(key string) (any, bool) {
	if o == nil {
		return nil, false
	}
	for i := range o.Members {
		if o.Members[i].Key == key {
			return o.Members[i].Value, true
		}
	}
	return nil, false
}

// Set replaces the value under key, or appends a member. It scans the members:
// for many keys, use [NewObject].
func (o *Object) Set(key string, v any) {
	for i := range o.Members {
		if o.Members[i].Key == key {
			o.Members[i].Value = v
			return
		}
	}
	o.Members = append(o.Members, Member{key, v})
}

// An Index looks up many keys of an object that does not change meanwhile.
type Index struct {
	object *Object
	values map[string]any
}

// Index returns an index of o, which costs nothing until it is used.
func (o *Object) Index() Index { return Index{object: o} }

// Get is [Object.Get] in constant time.
func (x *Index) Get(key string) (any, bool) {
	if len(x.object.Members) <= smallObject {
		return x.object.Get(key)
	}
	if x.values == nil {
		x.values = x.object.toMap(func(v any) any { return v })
	}
	v, ok := x.values[key]
	return v, ok
}

func (o *Object) toMap(convert func(any) any) map[string]any {
	values := make(map[string]any, len(o.Members))
	for _, m := range o.Members {
		values[m.Key] = convert(m.Value)
	}
	return values
}

// Equal reports whether a and b are the same JSON: keys in any order, numbers
// by exact value.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, bool, string:
		return a == b
	case Number:
		b, ok := b.(Number)
		return ok && Compare(a, b) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Object:
		b, ok := b.(*Object)
		return ok && equalObjects(a, b)
	}
	return false
}

func equalObjects(a, b *Object) bool {
	if len(a.Members) != len(b.Members) {
		return false
	}
	index := b.Index()
	for i, m := range a.Members {
		other, found := b.Members[i].Value, true
		if b.Members[i].Key != m.Key {
			other, found = index.Get(m.Key)
		}
		if !found || !Equal(m.Value, other) {
			return false
		}
	}
	return true
}

// TypeName returns null, boolean, string, number, array or object, and
// "unknown" for what is not a value.
func TypeName(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case Number:
		return "number"
	case []any:
		return "array"
	case *Object:
		return "object"
	}
	return "unknown"
}

// MapStrings returns a copy of v with f applied to every string and key, in
// document order. Keys that become the same merge as in [NewObject].
func MapStrings(v any, f func(string) string) any {
	switch v := v.(type) {
	case string:
		return f(v)
	case []any:
		return mapItems(v, func(item any) any { return MapStrings(item, f) })
	case *Object:
		members := make([]Member, len(v.Members))
		for i, m := range v.Members {
			members[i] = Member{f(m.Key), MapStrings(m.Value, f)}
		}
		return NewObject(members)
	}
	return v
}

func mapItems(items []any, f func(any) any) []any {
	mapped := make([]any, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
