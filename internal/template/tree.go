package template

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/reprise/reprise/internal/jsonv"
)

const (
	maxNodes = 2000

	// maxIntDigits is the longest integer that always fits the parser's int64.
	maxIntDigits = 18
)

// parseTree parses src, with each number as a constant that keeps its digits.
func parseTree(src string) (ast.Node, error) {
	if strings.TrimSpace(src) == "" {
		return nil, &Error{Width: len(src), Message: "the expression is empty"}
	}
	masked, long := hideLongIntegers(src)
	tree, err := parser.Parse(masked)
	if err != nil {
		bad := &Error{Message: err.Error()}
		if cause, ok := errors.AsType[*file.Error](err); ok {
			bad = errorAt(src, cause.Location, strings.Replace(cause.Message, "unexpected token EOF", "it ends too soon", 1), "")
		}
		bad.Message = "invalid expression: " + bad.Message
		return nil, bad
	}
	f := literalFixer{src: src, runes: []rune(src), long: long}
	if err := f.fix(&tree.Node); err != nil {
		return nil, err
	}
	return tree.Node, nil
}

// hideLongIntegers zeroes the integers that the parser might refuse, and returns
// their text by position.
func hideLongIntegers(src string) (string, map[int]string) {
	tokens, _ := lexer.Lex(file.NewSource(src)) // the parser reports the same error
	runes := []rune(src)
	long := map[int]string{}
	for _, t := range tokens {
		if t.Kind == lexer.Number && len(t.Value) > maxIntDigits && strings.Trim(t.Value, "0123456789_") == "" {
			long[t.From] = t.Value
			copy(runes[t.From:], []rune(strings.Repeat("0", len(t.Value))))
		}
	}
	return string(runes), long
}

type literalFixer struct {
	src   string
	runes []rune
	long  map[int]string
	nodes int
}

func (f *literalFixer) fix(node *ast.Node) error {
	// The parser shares nodes in "a < b < c", so its own count does not bound a walk.
	if f.nodes++; f.nodes > maxNodes {
		return &Error{Width: len(f.src), Message: fmt.Sprintf("the expression has more than %d parts", maxNodes)}
	}
	at := (*node).Location()
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		if text, ok := f.long[at.From]; ok {
			return f.number(node, text)
		}
		ast.Patch(node, &ast.ConstantNode{Value: jsonv.Int(n.Value)})
	case *ast.FloatNode:
		return f.number(node, string(f.runes[at.From:at.To]))
	case *ast.BytesNode:
		ast.Patch(node, &ast.StringNode{Value: string(n.Value)})
	case *ast.StringNode:
		if text, ok := f.long[at.From]; ok { // a number as a map key
			n.Value = text
		}
	case *ast.IdentifierNode:
		if n.Value == "null" {
			ast.Patch(node, &ast.NilNode{})
		}
	}
	for _, child := range children(*node) {
		if err := f.fix(child); err != nil {
			return err
		}
	}
	return nil
}

func (f *literalFixer) number(node *ast.Node, text string) error {
	n, err := parseNumber(strings.ReplaceAll(text, "_", ""))
	if err != nil {
		return errorAt(f.src, (*node).Location(), err.Error(), "")
	}
	ast.Patch(node, &ast.ConstantNode{Value: n})
	return nil
}

// children returns the places of a node's operands; a callee is not one.
func children(node ast.Node) []*ast.Node {
	var places []*ast.Node
	var list []ast.Node
	switch n := node.(type) {
	case *ast.UnaryNode:
		places = append(places, &n.Node)
	case *ast.BinaryNode:
		places = append(places, &n.Left, &n.Right)
	case *ast.ChainNode:
		places = append(places, &n.Node)
	case *ast.MemberNode:
		places = append(places, &n.Node, &n.Property)
	case *ast.SliceNode:
		for _, place := range []*ast.Node{&n.Node, &n.From, &n.To} {
			if *place != nil {
				places = append(places, place)
			}
		}
	case *ast.PredicateNode:
		places = append(places, &n.Node)
	case *ast.ConditionalNode:
		places = append(places, &n.Cond, &n.Exp1, &n.Exp2)
	case *ast.VariableDeclaratorNode:
		places = append(places, &n.Value, &n.Expr)
	case *ast.PairNode:
		places = append(places, &n.Key, &n.Value)
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			places = append(places, &method.Node)
		}
		list = n.Arguments
	case *ast.BuiltinNode:
		list = n.Arguments
	case *ast.SequenceNode:
		list = n.Nodes
	case *ast.ArrayNode:
		list = n.Nodes
	case *ast.MapNode:
		list = n.Pairs
	}
	for i := range list {
		places = append(places, &list[i])
	}
	return places
}

func isScalar(node ast.Node) bool {
	switch node.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.StringNode, *ast.ConstantNode:
		return true
	}
	return false
}

// errorAt converts the parser's location, which counts runes.
func errorAt(src string, at file.Location, message, hint string) *Error {
	from, to := runeOffset(src, at.From), runeOffset(src, at.To)
	return &Error{Offset: from, Width: max(to-from, 0), Message: message, Hint: hint}
}

func runeOffset(s string, n int) int {
	for offset := range s {
		if n <= 0 {
			return offset
		}
		n--
	}
	return len(s)
}
