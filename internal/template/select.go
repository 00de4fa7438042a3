package template

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/reprise/reprise/internal/jsonv"
)

// selection lowers variables, member access and "??". Left of "??" they are
// guarded: whatever is missing gives nil.
func (l *lowerer) selection(node ast.Node, guarded bool) ast.Node {
	switch n := node.(type) {
	case *ast.ChainNode:
		return l.selection(n.Node, guarded)
	case *ast.MemberNode:
		return l.member(n, guarded)
	case *ast.IdentifierNode:
		switch {
		case slices.Contains(l.locals, n.Value):
			return &ast.IdentifierNode{Value: localName(n.Value)}
		case isDrawn(n.Value):
			return l.call(n, func(r *run, _ []any) (any, error) { return r.draw(n.Value) })
		}
		return l.variable(n, n.Value, guarded)
	case *ast.BinaryNode:
		if n.Operator == "??" {
			// The machine's own "??" would dereference a *jsonv.Object.
			left := &ast.IdentifierNode{Value: "left"}
			return &ast.VariableDeclaratorNode{Name: left.Value, Value: l.selection(n.Left, true), Expr: &ast.ConditionalNode{
				Cond: l.call(n, func(_ *run, args []any) (any, error) { return args[0] == nil, nil }, left),
				Exp1: l.selection(n.Right, guarded),
				Exp2: left,
			}}
		}
	}
	return l.lower(node)
}

func (l *lowerer) variable(at ast.Node, name string, guarded bool) ast.Node {
	if !slices.Contains(l.names, name) {
		l.names = append(l.names, name)
	}
	if !guarded && !slices.Contains(l.required, name) {
		l.required = append(l.required, name)
	}
	return l.call(at, func(r *run, _ []any) (any, error) {
		v, ok := r.scope.Lookup(name)
		if !ok && !guarded {
			return nil, &UnresolvedError{Name: name}
		}
		if !ok {
			return nil, nil
		}
		return v, nil
	})
}

func (l *lowerer) isVariable(node ast.Node, name string) bool {
	n, ok := node.(*ast.IdentifierNode)
	return ok && n.Value == name && !slices.Contains(l.locals, name)
}

func (l *lowerer) member(n *ast.MemberNode, guarded bool) ast.Node {
	if os := l.isVariable(n.Node, "env"); os || l.isVariable(n.Node, "$env") {
		key, ok := n.Property.(*ast.StringNode)
		switch {
		case !ok:
			return l.fail(n, "the name of a variable cannot be computed", `write env.NAME or env["NAME"], so that secrets are known before the run`)
		case os:
			return l.variable(n, envPrefix+key.Value, guarded)
		}
		return l.variable(n, key.Value, guarded)
	}
	anyCase := l.isVariable(n.Node, "headers")
	isName := l.isVariable(n.Node, "captures") || l.isVariable(n.Node, "steps")
	lenient := guarded || isOptional(n)
	return l.call(n, func(_ *run, args []any) (any, error) {
		v, found, err := member(args[0], args[1], anyCase)
		_, inObject := args[0].(*jsonv.Object)
		switch {
		case found || guarded || lenient && (err == nil || args[0] == nil):
			return v, nil
		case args[0] == nil:
			return nil, fmt.Errorf("%s is null or missing; ?. and ?? allow for that", n.Node)
		case err != nil:
			return nil, err
		case isName:
			return nil, &UnresolvedError{Name: n.String()}
		case inObject:
			return nil, nil
		}
		return nil, errors.New("the list has no such item")
	}, l.selection(n.Node, guarded), l.lower(n.Property))
}

// isOptional reports whether a chain has a "?." at or before this link.
func isOptional(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.MemberNode:
		return n.Optional || isOptional(n.Node)
	case *ast.SliceNode:
		return n.Optional || isOptional(n.Node)
	case *ast.ChainNode:
		return true
	case *ast.CallNode:
		return isOptional(n.Callee)
	}
	return false
}

func member(parent, key any, anyCase bool) (v any, found bool, err error) {
	switch parent := parent.(type) {
	case *jsonv.Object:
		name, err := asText(key)
		if err != nil {
			return nil, false, err
		}
		v, found = field(parent, name, anyCase)
		return v, found, nil
	case []any:
		if _, ok := key.(string); ok {
			return nil, false, errors.New("a list has no named members; use an index, len() or map()")
		}
		i, err := asInt(key)
		if err != nil {
			return nil, false, err
		}
		v, found = element(parent, i)
		return v, found, nil
	}
	return nil, false, fmt.Errorf("%s has no members", describe(parent))
}

// slice cuts a list, or a string by characters. A negative bound counts from the end.
func slice(v, from, to any) (any, error) {
	i, err := asInt(from)
	if err != nil {
		return nil, err
	}
	j, err := asInt(to)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case []any:
		return cut(v, i, j), nil
	case string:
		return string(cut([]rune(v), i, j)), nil
	}
	return nil, wrongType("a list or a string", v)
}

func cut[T any](s []T, from, to int) []T {
	clamp := func(i int) int {
		if i < 0 {
			i += len(s)
		}
		return min(max(i, 0), len(s))
	}
	return s[min(clamp(from), clamp(to)):clamp(to)]
}
