package template

import (
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/reprise/reprise/internal/jsonv"
)

// loop lowers a builtin that takes a predicate. Every predicate ends in an
// operation, so each turn of a loop looks at the clock.
func (l *lowerer) loop(n *ast.BuiltinNode) ast.Node {
	needsItem := n.Name == "reduce" && len(n.Arguments) < 3
	list := l.call(n.Arguments[0], func(_ *run, args []any) (any, error) {
		list, err := as[[]any](args[0])
		if err == nil && needsItem && len(list) == 0 {
			err = errors.New("reduce needs an initial value for an empty list")
		}
		return list, err
	}, l.lower(n.Arguments[0]))

	var body ast.Node = &ast.PointerNode{}
	var rest []ast.Node
	if len(n.Arguments) > 1 {
		body, rest = n.Arguments[1].(*ast.PredicateNode).Node, l.lowerAll(n.Arguments[2:])
	}
	l.loops = append(l.loops, n.Name)
	defer func() { l.loops = l.loops[:len(l.loops)-1] }()

	over := func(name string, body ast.Node, rest ...ast.Node) ast.Node {
		return &ast.BuiltinNode{Name: name, Arguments: append([]ast.Node{list, &ast.PredicateNode{Node: body}}, rest...)}
	}
	value := func() ast.Node {
		return l.call(n, func(_ *run, args []any) (any, error) { return args[0], nil }, l.lower(body))
	}
	keyed := func() ast.Node {
		return over("map", &ast.ArrayNode{Nodes: []ast.Node{value(), &ast.PointerNode{}}})
	}
	switch n.Name {
	case "map", "reduce":
		return l.call(n, adoptFirst, over(n.Name, value(), rest...))
	case "sum":
		return l.call(n, sum, over("map", value()))
	case "groupBy":
		return l.call(n, groupPairs, keyed())
	case "sortBy":
		return l.call(n, sortPairs, append([]ast.Node{keyed()}, rest...)...)
	}
	return l.call(n, adoptFirst, over(n.Name, l.boolean(body)))
}

func (l *lowerer) pointer(n *ast.PointerNode) ast.Node {
	loop := l.loops[len(l.loops)-1]
	switch {
	case n.Name == "":
		return n
	case n.Name == "index", n.Name == "acc" && loop == "reduce":
		return l.call(n, adoptFirst, n)
	}
	return l.fail(n, "unknown name "+n.String(), "a predicate has #, #index and, in reduce, #acc")
}

// adoptFirst converts the counts and indexes that the machine makes.
func adoptFirst(_ *run, args []any) (any, error) { return adopt(args[0]) }

func sum(r *run, args []any) (any, error) {
	list, err := as[[]any](args[0])
	var total any = jsonv.Int(0)
	for i := 0; i < len(list) && err == nil; i++ {
		if total, err = r.binary("+", total, list[i]); err == nil {
			err = r.checkClock()
		}
	}
	return total, err
}

// groupPairs groups [key, item] pairs, in order of first appearance.
func groupPairs(_ *run, args []any) (any, error) {
	var groups objectBuilder
	for _, pair := range args[0].([]any) {
		pair := pair.([]any)
		key, err := "null", error(nil)
		if pair[0] != nil {
			key, err = asText(pair[0])
		}
		if err != nil {
			return nil, err
		}
		group := groups.slot(key)
		items, _ := (*group).([]any)
		items = append(items, pair[1])
		*group = items
	}
	return groups.object(), nil
}

// sortPairs returns the items of [key, item] pairs in the order of their keys.
func sortPairs(r *run, args []any) (any, error) {
	items, err := r.sorted(args[0].([]any), args[1:], func(pair any) any { return pair.([]any)[0] })
	for i, pair := range items {
		items[i] = pair.([]any)[1]
	}
	return items, err
}

// sorted returns a sorted copy of list; options may hold "asc" or "desc".
func (r *run) sorted(list, options []any, key func(any) any) (_ []any, err error) {
	direction := 1
	if len(options) > 0 && options[0] != "asc" {
		if options[0] != "desc" {
			return nil, errors.New(`the order must be "asc" or "desc"`)
		}
		direction = -1
	}
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b any) (c int) {
		if err == nil {
			err = r.checkClock()
		}
		if err == nil {
			c, err = order(key(a), key(b))
		}
		return c * direction
	})
	return list, err
}
