package template

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/regex"
)

// An operation is one step of an expression. It must not keep args.
type operation func(r *run, args []any) (any, error)

// A lowerer rewrites a parsed tree so that expr's machine runs the control flow,
// and calls an operation wherever a value is looked at. Left alone, the machine
// would need every body converted to Go maps and floats, which loses key order
// and digits; it would quote values in errors; and nothing could stop it.
type lowerer struct {
	src             string
	functions       conf.FunctionsTable
	locals          []string // the let variables in scope
	loops           []string // the enclosing functions that take a predicate
	names, required []string
	err             *Error // the first
}

// build compiles tree, which is src or a part of it.
func build(tree ast.Node, src string) (*Expr, error) {
	l := &lowerer{src: src, functions: conf.FunctionsTable{}}
	lowered := l.lower(tree)
	if l.err != nil {
		return nil, l.err
	}
	config := &conf.Config{ShortCircuit: true, Functions: l.functions}
	program, err := compiler.Compile(&parser.Tree{Node: lowered, Source: file.NewSource("")}, config)
	if err != nil {
		return nil, &Error{Width: len(src), Message: "the expression cannot be compiled"}
	}
	probes := sync.OnceValue(func() []probe { return findProbes(tree) })
	return &Expr{tree: tree, program: program, names: l.names, required: l.required, probes: probes}, nil
}

func (l *lowerer) fail(at ast.Node, message, hint string) ast.Node {
	l.err = cmp.Or(l.err, errorAt(l.src, at.Location(), message, hint))
	return &ast.NilNode{}
}

// call returns a node that runs op on args, which are already lowered. Errors
// are blamed on the node at.
func (l *lowerer) call(at ast.Node, op operation, args ...ast.Node) ast.Node {
	name := strconv.Itoa(len(l.functions))
	l.functions[name] = &builtin.Function{Name: name, Func: func(args ...any) (any, error) {
		r := args[0].(*run)
		v, err := op(r, args[1:])
		if err == nil {
			err = r.checkClock()
		}
		if err != nil {
			r.err = err
			if _, ok := errors.AsType[*UnresolvedError](err); !ok {
				r.err = fmt.Errorf("%s: %w", at, err)
			}
		}
		return v, err
	}}
	return &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: name},
		Arguments: append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, args...),
	}
}

func (l *lowerer) lowerAll(nodes []ast.Node) []ast.Node {
	lowered := make([]ast.Node, len(nodes))
	for i, node := range nodes {
		lowered[i] = l.lower(node)
	}
	return lowered
}

func (l *lowerer) lower(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.IdentifierNode, *ast.MemberNode, *ast.ChainNode:
		return l.selection(n, false)
	case *ast.SliceNode:
		return l.slice(n)
	case *ast.UnaryNode:
		return l.unary(n)
	case *ast.BinaryNode:
		return l.binary(n)
	case *ast.ConditionalNode:
		return &ast.ConditionalNode{Cond: l.boolean(n.Cond), Exp1: l.lower(n.Exp1), Exp2: l.lower(n.Exp2)}
	case *ast.VariableDeclaratorNode:
		value := l.lower(n.Value)
		l.locals = append(l.locals, n.Name)
		body := l.lower(n.Expr)
		l.locals = l.locals[:len(l.locals)-1]
		return &ast.VariableDeclaratorNode{Name: localName(n.Name), Value: value, Expr: body}
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: l.lowerAll(n.Nodes)}
	case *ast.ArrayNode:
		return &ast.ArrayNode{Nodes: l.lowerAll(n.Nodes)}
	case *ast.MapNode:
		pairs := &ast.ArrayNode{}
		for _, pair := range n.Pairs {
			pair := pair.(*ast.PairNode)
			pairs.Nodes = append(pairs.Nodes, &ast.ArrayNode{Nodes: []ast.Node{l.lower(pair.Key), l.lower(pair.Value)}})
		}
		return l.call(n, fromPairs, pairs)
	case *ast.PointerNode:
		return l.pointer(n)
	case *ast.BuiltinNode:
		if builtin.Builtins[builtin.Index[n.Name]].Predicate {
			return l.loop(n)
		}
		return l.function(n, n.Name, n.Arguments)
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return l.method(n, method)
		}
		return l.function(n, n.Callee.String(), n.Arguments)
	}
	return node // a scalar
}

// localName keeps a let variable apart from the names that lowering uses.
func localName(name string) string { return "let " + name }

func (l *lowerer) boolean(node ast.Node) ast.Node {
	return l.call(node, func(_ *run, args []any) (any, error) { return as[bool](args[0]) }, l.lower(node))
}

func (l *lowerer) unary(n *ast.UnaryNode) ast.Node {
	if n.Operator == "!" || n.Operator == "not" {
		return &ast.UnaryNode{Operator: "!", Node: l.boolean(n.Node)}
	}
	return l.call(n, func(_ *run, args []any) (any, error) { return sign(n.Operator, args[0]) }, l.lower(n.Node))
}

func (l *lowerer) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "&&", "and", "||", "or":
		return &ast.BinaryNode{Operator: n.Operator, Left: l.boolean(n.Left), Right: l.boolean(n.Right)}
	case "??":
		return l.selection(n, false)
	case "matches":
		var compiled *regex.Regexp
		if pattern, ok := n.Right.(*ast.StringNode); ok {
			var err error
			if compiled, err = regex.Compile(pattern.Value); err != nil {
				return l.fail(pattern, err.Error(), "a backslash needs no doubling between `backquotes`")
			}
		}
		return l.call(n, func(_ *run, args []any) (any, error) {
			return matches(args[0], args[1], compiled)
		}, l.lower(n.Left), l.lower(n.Right))
	case "in":
		anyCase := l.isVariable(n.Right, "headers")
		return l.call(n, func(r *run, args []any) (any, error) {
			return r.holds(args[1], args[0], anyCase)
		}, l.lower(n.Left), l.lower(n.Right))
	}
	return l.call(n, func(r *run, args []any) (any, error) {
		return r.binary(n.Operator, args[0], args[1])
	}, l.lower(n.Left), l.lower(n.Right))
}

func (l *lowerer) function(n ast.Node, name string, args []ast.Node) ast.Node {
	if name == matchedName {
		return l.matched(n, args)
	}
	f, ok := findFunction(name)
	if !ok {
		return l.fail(n, "unknown function "+name, functionHint(name))
	}
	if len(args) < f.min || len(args) > f.max {
		return l.fail(n, fmt.Sprintf("%s takes %s, not %d", name, f.arity(), len(args)), "")
	}
	return l.call(n, f.op, l.lowerAll(args)...)
}

func (l *lowerer) method(n *ast.CallNode, method *ast.MemberNode) ast.Node {
	name := method.Property.(*ast.StringNode).Value
	if !slices.Contains(methods(), name) {
		return l.fail(n, "unknown method "+name, "only times and durations have methods; write a function as f(x) or x | f()")
	}
	optional := isOptional(method)
	return l.call(n, func(_ *run, args []any) (any, error) {
		if args[0] == nil && optional {
			return nil, nil
		}
		return callMethod(args[0], name, args[1:])
	}, l.lowerAll(append([]ast.Node{method.Node}, n.Arguments...))...)
}

func (l *lowerer) slice(n *ast.SliceNode) ast.Node {
	bounds := []ast.Node{&ast.ConstantNode{Value: jsonv.Int(0)}, &ast.ConstantNode{Value: jsonv.Int(maxSize)}}
	for i, bound := range []ast.Node{n.From, n.To} {
		if bound != nil {
			bounds[i] = bound
		}
	}
	optional := isOptional(n)
	return l.call(n, func(_ *run, args []any) (any, error) {
		if args[0] == nil && optional {
			return nil, nil
		}
		return slice(args[0], args[1], args[2])
	}, l.lower(n.Node), l.lower(bounds[0]), l.lower(bounds[1]))
}
