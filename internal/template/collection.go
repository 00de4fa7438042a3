package template

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/jsonv"
)

var errEmpty = errors.New("the list is empty")

func length(_ *run, args []any) (any, error) {
	switch v := args[0].(type) {
	case string:
		return jsonv.Int(utf8.RuneCountInString(v)), nil
	case []any:
		return jsonv.Int(len(v)), nil
	case *jsonv.Object:
		return jsonv.Int(len(v.Members)), nil
	}
	return nil, wrongType("a list, an object or a string", args[0])
}

func itemAt(i int) operation {
	return func(_ *run, args []any) (any, error) {
		list, err := as[[]any](args[0])
		v, _ := element(list, i)
		return v, err
	}
}

func get(_ *run, args []any) (any, error) {
	if args[0] == nil {
		return nil, nil
	}
	v, _, err := member(args[0], args[1], false)
	return v, err
}

// splitter bounds a builtin that would make its whole list before counting it.
func splitter(name string) operation {
	split := borrowed(name)
	return func(r *run, args []any) (any, error) {
		s, _ := args[0].(string)
		separator, _ := args[1].(string)
		if len(s) > maxItems && strings.Count(s, separator) > maxItems {
			return nil, errTooLarge
		}
		return split(r, args)
	}
}

// join also takes numbers and booleans, so that a list of ids needs no map().
func join(_ *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	glue := ""
	if err == nil && len(args) > 1 {
		glue, err = as[string](args[1])
	}
	texts, size := make([]string, len(list)), 0
	for i := 0; i < len(list) && err == nil; i++ {
		texts[i], err = asText(list[i])
		if size += len(texts[i]) + len(glue); size > maxSize {
			err = errTooLarge
		}
	}
	if err != nil {
		return nil, err
	}
	return strings.Join(texts, glue), nil
}

func concat(_ *run, args []any) (any, error) {
	all := []any{}
	for _, arg := range args {
		list, err := as[[]any](arg)
		if err != nil {
			return nil, err
		}
		if len(all)+len(list) > maxItems {
			return nil, errTooLarge
		}
		all = append(all, list...)
	}
	return all, nil
}

func flatten(r *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	if err != nil {
		return nil, err
	}
	return r.appendFlat([]any{}, list, 0)
}

func (r *run) appendFlat(flat, list []any, depth int) ([]any, error) {
	err := r.checkClock()
	switch {
	case depth > jsonv.MaxDepth:
		err = errTooDeep
	case len(flat)+len(list) > maxItems:
		err = errTooLarge
	}
	for i := 0; i < len(list) && err == nil; i++ {
		if inner, ok := list[i].([]any); ok {
			flat, err = r.appendFlat(flat, inner, depth+1)
		} else {
			flat = append(flat, list[i])
		}
	}
	return flat, err
}

func itself(v any) any { return v }

func sortList(r *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	if err != nil {
		return nil, err
	}
	return r.sorted(list, args[1:], itself)
}

func uniq(r *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	if err != nil {
		return nil, err
	}
	kept := []any{}
	seen := map[any][]any{} // equal items share a key, so strings and ids take linear time
	for _, item := range list {
		var key any
		switch item.(type) {
		case string, jsonv.Number:
			key = native(item)
		}
		found, err := r.holds(seen[key], item, false)
		if err != nil {
			return nil, err
		}
		if !found {
			seen[key], kept = append(seen[key], item), append(kept, item)
		}
	}
	return kept, nil
}

// samples returns the arguments of max, min, mean or median as one list.
func (r *run) samples(args []any) ([]any, error) {
	list, err := r.appendFlat(nil, args, 0)
	if err == nil && len(list) == 0 {
		err = errEmpty
	}
	return list, err
}

func extreme(direction int) operation {
	return func(r *run, args []any) (any, error) {
		list, err := r.samples(args)
		if err != nil {
			return nil, err
		}
		best := list[0]
		for _, item := range list {
			c, err := order(item, best)
			if err != nil {
				return nil, err
			}
			if c*direction > 0 {
				best = item
			}
		}
		return best, nil
	}
}

func mean(r *run, args []any) (any, error) {
	list, err := r.samples(args)
	if err != nil {
		return nil, err
	}
	total, err := sum(r, []any{list})
	if err != nil {
		return nil, err
	}
	return r.binary("/", total, jsonv.Int(len(list)))
}

func median(r *run, args []any) (any, error) {
	list, err := r.samples(args)
	if err == nil {
		list, err = r.sorted(list, nil, itself)
	}
	if err != nil {
		return nil, err
	}
	return mean(r, list[(len(list)-1)/2:len(list)/2+1])
}

func onMembers(f func(jsonv.Member) any) operation {
	return func(_ *run, args []any) (any, error) {
		o, err := as[*jsonv.Object](args[0])
		if err != nil {
			return nil, err
		}
		list := make([]any, len(o.Members))
		for i, m := range o.Members {
			list[i] = f(m)
		}
		return list, nil
	}
}

func fromPairs(_ *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	if err != nil {
		return nil, err
	}
	var b objectBuilder
	for _, item := range list {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, wrongType("a [key, value] pair", item)
		}
		key, err := asText(pair[0])
		if err != nil {
			return nil, err
		}
		*b.slot(key) = pair[1]
	}
	return b.object(), nil
}

func merge(_ *run, args []any) (any, error) {
	var b objectBuilder
	for _, arg := range args {
		o, err := as[*jsonv.Object](arg)
		if err != nil {
			return nil, err
		}
		for _, m := range o.Members {
			*b.slot(m.Key) = m.Value
		}
	}
	return b.object(), nil
}

// An objectBuilder builds an object of any size in linear time.
type objectBuilder struct {
	members []jsonv.Member
	index   map[string]int
}

// slot returns the place of key's value, which is valid until the next call.
func (b *objectBuilder) slot(key string) *any {
	i, ok := b.index[key]
	if !ok {
		if b.index == nil {
			b.index = map[string]int{}
		}
		i = len(b.members)
		b.index[key], b.members = i, append(b.members, jsonv.Member{Key: key})
	}
	return &b.members[i].Value
}

func (b *objectBuilder) object() *jsonv.Object { return &jsonv.Object{Members: slices.Clip(b.members)} }
