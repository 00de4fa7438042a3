package template

import "github.com/expr-lang/expr/ast"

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
