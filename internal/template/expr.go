package template

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"
)

// A Scope gives expressions their variables, their clock and their randomness.
type Scope interface {
	// Lookup returns a variable as a jsonv value. OS variables are named "env.X".
	Lookup(name string) (any, bool)

	// Draw returns a fresh value of a kind: "newUuid", "newDate" (RFC 3339),
	// "newTimestamp" (epoch milliseconds) or "random" (a decimal in [0,1)).
	Draw(kind string) string
}

// An Error is a mistake in the text of a template or an expression.
type Error struct {
	Offset, Width int // in bytes of the text given
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// An UnresolvedError reports a variable that the Scope does not have.
type UnresolvedError struct {
	Name string
}

func (e *UnresolvedError) Error() string { return e.Name + " is not set" }

// An Expr is a plain name, a condition in klaus's form or a compiled expression.
type Expr struct {
	source          string
	names, required []string
	condition       bool // the result must be a boolean

	klaus *klausCondition

	tree      ast.Node // as parsed
	program   *vm.Program
	conjuncts []*Expr
	probes    func() []probe
}

// Compile compiles a plain name or an expression. Its errors are of type *[Error].
func Compile(src string) (*Expr, error) { return compile(src, false) }

// CompileCondition is like [Compile] for an expression that must give a
// boolean. Text that has one of klaus's forms for "if" means what it does there.
func CompileCondition(src string) (*Expr, error) {
	if c := parseKlausCondition(src); c != nil {
		return &Expr{source: strings.TrimSpace(src), names: []string{c.object}, condition: true, klaus: c}, nil
	}
	return compile(src, true)
}

func compile(src string, condition bool) (*Expr, error) {
	source := strings.TrimSpace(src)
	if isName(source) && !isLiteral(source) {
		e := nameExpr(source)
		e.condition = condition
		return e, nil
	}
	tree, err := parseTree(src)
	if err != nil {
		return nil, err
	}
	e, err := build(tree, src)
	if err != nil {
		return nil, err
	}
	e.source, e.condition = source, condition
	if parts := splitAnd(nil, tree); len(parts) > 1 {
		for _, part := range parts {
			conjunct, err := build(part, src)
			if err != nil {
				return nil, err
			}
			conjunct.source, conjunct.condition = part.String(), true
			e.conjuncts = append(e.conjuncts, conjunct)
		}
	}
	return e, nil
}

func splitAnd(parts []ast.Node, node ast.Node) []ast.Node {
	if n, ok := node.(*ast.BinaryNode); ok && (n.Operator == "&&" || n.Operator == "and") {
		return splitAnd(splitAnd(parts, n.Left), n.Right)
	}
	return append(parts, node)
}

// Eval returns the value of e as a jsonv value; a time is text like newDate's.
// A variable that is not set gives an *[UnresolvedError], except left of "??".
func (e *Expr) Eval(scope Scope) (v any, err error) {
	switch {
	case e.klaus != nil:
		return e.klaus.eval(scope)
	case e.program != nil:
		v, err = newRun(scope).eval(e)
	default:
		v, err = lookupName(scope, e.source)
	}
	if err != nil {
		return nil, err
	}
	if _, ok := v.(bool); e.condition && !ok {
		return nil, fmt.Errorf("%s gives %s, but a condition must give true or false", e.source, describe(v))
	}
	return v, nil
}

// Source returns the text of e, without the space around it.
func (e *Expr) Source() string { return e.source }

// Names returns the variables that e may read, "env.X" included. For a dotted
// plain name they are the whole name and its first segment.
func (e *Expr) Names() []string { return e.names }

// Required returns those of Names that must exist for e to make sense: not the
// ones left of "??", and none for a plain name or a condition in klaus's form.
func (e *Expr) Required() []string { return e.required }

// IsName reports whether e is a plain name, which is checked only at run time.
func (e *Expr) IsName() bool { return e.tree == nil && e.klaus == nil }

// IsSelection reports whether e only picks a value and computes nothing: it has
// just names, member access, literals and "??".
func (e *Expr) IsSelection() bool { return e.IsName() || isSelection(e.tree) }

func isSelection(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return true
	case *ast.ChainNode:
		return isSelection(n.Node)
	case *ast.MemberNode:
		return isSelection(n.Node) && isSelection(n.Property)
	case *ast.BinaryNode:
		return n.Operator == "??" && isSelection(n.Left) && isSelection(n.Right)
	}
	return isScalar(node)
}

// Conjuncts returns the parts of e that "&&" joins at the top level, or e itself.
func (e *Expr) Conjuncts() []*Expr {
	if e.conjuncts == nil {
		return []*Expr{e}
	}
	return e.conjuncts
}
