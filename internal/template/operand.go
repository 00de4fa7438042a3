package template

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// A Use says how much of an operand's value an expression depends on.
type Use int

// The uses, from the one that depends most on the value.
const (
	Other    Use = iota
	Equality     // a direct side of == or in
	Presence     // compared with nil or ""
)

// An Operand is a part of an expression, and its value.
type Operand struct {
	Text  string
	Value any
	Use   Use

	// Computed marks a side of a false comparison that is not a variable, such as
	// len(body.items). Its value may be derived from a secret.
	Computed bool
}

// Operands returns the variables and member chains that e reads, once each, and
// then the computed sides of its false comparisons. It leaves out what fails to
// evaluate, and never draws.
func (e *Expr) Operands(scope Scope) []Operand {
	switch {
	case e.klaus != nil:
		if v, err := e.klaus.read(scope); err == nil {
			return []Operand{{Text: e.klaus.subject, Value: v, Use: e.klaus.use()}}
		}
		return nil
	case e.IsName():
		if !isDrawn(e.source) {
			if v, err := lookupName(scope, e.source); err == nil {
				return []Operand{{Text: e.source, Value: v}}
			}
		}
		return nil
	}
	var operands []Operand
	r := newRun(scope)
	r.noDraw = true
	for _, p := range e.probes() {
		if p.comparison != nil {
			if outcome, err := r.eval(p.comparison); err != nil || outcome != false {
				continue
			}
		}
		if v, err := r.eval(p.expr); err == nil {
			operands = append(operands, Operand{Text: p.text, Value: v, Use: p.use, Computed: p.comparison != nil})
		}
	}
	return operands
}

// A probe is a part of an expression that can be evaluated alone.
type probe struct {
	text       string
	expr       *Expr
	use        Use
	comparison *Expr // of which a computed probe is a side
}

type prober struct {
	chains, computed []probe
	locals           []string
}

func findProbes(tree ast.Node) []probe {
	var p prober
	p.visit(tree, Other, nil)
	return append(p.chains, p.computed...)
}

// visit looks for probes in node. comparison is the one that node is a side of, or nil.
func (p *prober) visit(node ast.Node, use Use, comparison ast.Node) {
	if isChain(node) && p.standsAlone(node, false) {
		p.chains = addProbe(p.chains, node, use, nil)
		p.visitIndexes(node)
		return
	}
	if comparison != nil && !isConstant(node) && p.standsAlone(comparison, false) {
		if whole, err := build(comparison, ""); err == nil {
			p.computed = addProbe(p.computed, node, use, whole)
		}
	}
	compared := node
	if n, ok := node.(*ast.UnaryNode); ok && (n.Operator == "not" || n.Operator == "!") {
		compared = n.Node
	}
	if n, ok := compared.(*ast.BinaryNode); ok && isComparison(n.Operator) {
		p.visit(n.Left, useOf(n.Operator, n.Right), node)
		p.visit(n.Right, useOf(n.Operator, n.Left), node)
		return
	}
	if n, ok := node.(*ast.VariableDeclaratorNode); ok {
		p.visit(n.Value, Other, nil)
		p.locals = append(p.locals, n.Name)
		p.visit(n.Expr, Other, nil)
		p.locals = p.locals[:len(p.locals)-1]
		return
	}
	for _, child := range children(node) {
		p.visit(*child, Other, nil)
	}
}

func (p *prober) visitIndexes(chain ast.Node) {
	switch n := chain.(type) {
	case *ast.ChainNode:
		p.visitIndexes(n.Node)
	case *ast.MemberNode:
		p.visitIndexes(n.Node)
		p.visit(n.Property, Other, nil)
	}
}

func addProbe(probes []probe, node ast.Node, use Use, comparison *Expr) []probe {
	text := node.String()
	if i := slices.IndexFunc(probes, func(p probe) bool { return p.text == text }); i >= 0 {
		probes[i].use = min(probes[i].use, use)
		return probes
	}
	if e, err := build(node, ""); err == nil {
		probes = append(probes, probe{text: text, expr: e, use: use, comparison: comparison})
	}
	return probes
}

// standsAlone reports whether node needs no let variable and no item of a loop around it.
func (p *prober) standsAlone(node ast.Node, inLoop bool) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return !slices.Contains(p.locals, n.Value)
	case *ast.PointerNode:
		return inLoop
	case *ast.PredicateNode:
		inLoop = true
	}
	return !slices.ContainsFunc(children(node), func(child *ast.Node) bool { return !p.standsAlone(*child, inLoop) })
}

func isChain(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return true
	case *ast.ChainNode:
		return isChain(n.Node)
	case *ast.MemberNode:
		return isChain(n.Node)
	case *ast.CallNode:
		return n.Callee.String() == matchedName
	}
	return false
}

func isConstant(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.ArrayNode, *ast.MapNode, *ast.PairNode, *ast.UnaryNode:
	case *ast.BinaryNode:
		if n.Operator != ".." {
			return false
		}
	default:
		return isScalar(node)
	}
	return !slices.ContainsFunc(children(node), func(child *ast.Node) bool { return !isConstant(*child) })
}

func isComparison(op string) bool {
	return slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith", "matches"}, op)
}

func useOf(op string, otherSide ast.Node) Use {
	_, isNil := otherSide.(*ast.NilNode)
	s, isString := otherSide.(*ast.StringNode)
	switch {
	case (op == "==" || op == "!=") && (isNil || isString && s.Value == ""):
		return Presence
	case op == "==" || op == "in":
		return Equality
	}
	return Other
}
