package template

import (
	"strings"

	"github.com/expr-lang/expr/ast"
)

// Item stands, among the names of [Expr.Inspects], for the items of a list themselves.
const Item = "#"

// Inspects returns the members whose values e judges or computes with in places
// that no operand reaches, as it does role in any(users, .role == "admin").
// A member that is only handed on, as in map(users, .role), is not among them.
func (e *Expr) Inspects() (names []string) {
	if e.tree != nil {
		inspect(e.tree, false, &names)
	}
	return names
}

// inspect visits node, whose value is looked into if judged.
func inspect(node ast.Node, judged bool, names *[]string) {
	inherits := false
	switch n := node.(type) {
	case *ast.PointerNode:
		if judged {
			*names = append(*names, Item)
		}
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); judged && !isChain(n) && ok {
			*names = append(*names, name.Value)
		} else if judged && !isChain(n) {
			*names = append(*names, Item)
		}
		inspect(n.Node, false, names)
		inspect(n.Property, true, names)
		return
	case *ast.BinaryNode:
		if n.Operator == "in" {
			*names = append(*names, Item)
		}
		if n.Operator != "??" {
			inspect(n.Left, useOf(n.Operator, n.Right) != Presence, names)
			inspect(n.Right, useOf(n.Operator, n.Left) != Presence, names)
			return
		}
		inherits = true
	case *ast.BuiltinNode:
		inherits = n.Name == "map"
	case *ast.ChainNode, *ast.PredicateNode, *ast.ArrayNode, *ast.MapNode, *ast.PairNode:
		inherits = true
	}
	for _, child := range children(node) {
		inspect(*child, judged || !inherits, names)
	}
}

// Searches returns the strings that are written in e, and whether it may hold
// because a pattern does not match a text that is more than one member.
func (e *Expr) Searches() (texts []string, byPattern bool) {
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		switch n := node.(type) {
		case *ast.StringNode:
			texts = append(texts, n.Value)
		case *ast.MemberNode:
			visit(n.Node)
			return
		case *ast.BinaryNode:
			_, ofMember := n.Left.(*ast.MemberNode)
			byPattern = byPattern || n.Operator == "matches" && !ofMember && (node != e.tree || LooksAround(e.source))
		}
		for _, child := range children(node) {
			visit(*child)
		}
	}
	if e.tree != nil {
		visit(e.tree)
	}
	return texts, byPattern
}

// LooksAround reports whether a pattern has a negative lookahead or lookbehind.
func LooksAround(pattern string) bool {
	return strings.Contains(pattern, "(?!") || strings.Contains(pattern, "(?<!")
}
