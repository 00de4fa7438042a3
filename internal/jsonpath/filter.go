package jsonpath

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// maxDepth is how deep filters, parentheses and calls may nest.
const maxDepth = 200

// A condition tests the current node of a filter.
type condition func(e *evaluation, current any) bool

// A term is an operand before its use is known. One of its last three fields is set.
type term struct {
	offset    int
	literal   bool
	query     *query
	value     value
	condition condition
}

// enter opens a level of nesting, which the caller closes with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.pos, fmt.Sprintf("the path nests more than %d levels deep", maxDepth), "")
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) or() condition {
	p.enter()
	defer p.leave()
	p.skipSpace()
	return p.chain("||", true, func() condition { return p.chain("&&", false, p.basic) })
}

// chain joins operands. The first of them to give decisive ends the test.
func (p *parser) chain(operator string, decisive bool, operand func() condition) condition {
	operands := []condition{operand()}
	for p.eatSpaced(operator) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return func(e *evaluation, current any) bool {
		for _, test := range operands {
			if test(e, current) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (p *parser) basic() condition {
	negated := p.eatSpaced("!")
	var test condition
	if p.eat("(") {
		test = p.or()
		p.expect(")")
	} else {
		test = p.comparisonOrTest(negated)
	}
	if negated {
		return func(e *evaluation, current any) bool { return !test(e, current) }
	}
	return test
}

func (p *parser) comparisonOrTest(negated bool) condition {
	left := p.term()
	for _, operator := range [...]string{"===", "!==", "==", "!=", "<=", ">=", "<", ">"} {
		if !p.eatSpaced(operator) {
			continue
		}
		if negated {
			p.fail(left.offset, "! cannot stand before a comparison", "write !(a == b)")
		}
		return comparison(operator, p.asValue(left), p.asValue(p.term()))
	}
	switch {
	case left.query != nil:
		return left.query.exists
	case left.condition == nil:
		p.fail(left.offset, "a value alone is not a condition", "compare it, as in length(@.tags) > 0")
	}
	return left.condition
}

func (p *parser) asValue(t term) value {
	switch {
	case t.query != nil && t.query.singular:
		return t.query.value
	case t.query != nil:
		p.fail(t.offset, "this query can match many values, where one is needed", "filter it, as in @.tags[?@ == 'a'], or use count()")
	case t.value == nil:
		p.fail(t.offset, "match() and search() are conditions, not values", "write the call alone, or with ! before it")
	}
	return t.value
}

func (p *parser) term() term {
	start := p.pos
	switch {
	case p.at("@$"):
		q := &query{relative: p.at("@"), singular: true}
		p.pos++
		if p.name() != "" {
			p.fail(start, "unknown name "+p.text[start:p.pos], "a filter knows @, the current value, and $, the root; write @.name for a member")
		}
		p.segments(q)
		return term{offset: start, query: q}
	case p.at(`'"`):
		return literal(start, p.quoted())
	case p.at("-" + digits):
		text := p.skip("-+.eE" + digits)
		if !jsonv.Valid(text) {
			p.fail(start, "not a valid number", "write it as in JSON")
		}
		return literal(start, jsonv.Number(text))
	}
	switch name := p.name(); {
	case name == "":
		p.unexpected("a value, a query or a function")
	case p.eat("("):
		return p.call(start, name)
	case name == "true", name == "false":
		return literal(start, name == "true")
	case name == "null":
	case name == "undefined":
		p.fail(start, "unknown name undefined", "write @.name to test that a member is there, and !@.name that it is not")
	default:
		p.fail(start, "unknown name "+name, "write @."+name+" for a member, or '"+name+"' for text")
	}
	return literal(start, nil)
}

func literal(offset int, v any) term {
	return term{offset: offset, literal: true, value: func(*evaluation, any) (any, bool) { return v, true }}
}

func comparison(operator string, left, right value) condition {
	if operator[0] == '>' {
		left, right = right, left
	}
	ordered := operator[0] == '<' || operator[0] == '>'
	orEqual, negated := strings.HasSuffix(operator, "="), operator[0] == '!'
	return func(e *evaluation, current any) bool {
		a, hasA := left(e, current)
		b, hasB := right(e, current)
		holds := ordered && less(a, b) || orEqual && hasA == hasB && jsonv.Equal(a, b)
		return holds != negated
	}
}

func less(a, b any) bool {
	switch a := a.(type) {
	case jsonv.Number:
		b, ok := b.(jsonv.Number)
		return ok && jsonv.Compare(a, b) < 0
	case string:
		b, ok := b.(string)
		return ok && a < b
	}
	return false
}
