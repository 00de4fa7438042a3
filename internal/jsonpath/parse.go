package jsonpath

import (
	"strconv"
	"strings"
)

func (p *parser) path() *query {
	q := &query{singular: true}
	switch {
	case strings.TrimSpace(p.text) == "":
		p.fail(0, "the path is empty", "write $ for the whole body")
	case p.at(" \t\r\n"):
		p.fail(0, "the path starts with a space", "remove it")
	case p.text == "@" || strings.HasPrefix(p.text, "@.") || strings.HasPrefix(p.text, "@["):
		p.fail(0, "@ has a meaning only in a filter", "start the path with $")
	case p.eat("$"), p.at(".["):
	default:
		q.add(segment{selectors: []selector{p.dotted(true)}})
	}
	p.segments(q)
	if p.rest() != "" {
		p.unexpected(". or [")
	}
	return q
}

func (q *query) add(s segment) {
	q.segments = append(q.segments, s)
	q.singular = q.singular && s.isStep()
}

func (p *parser) segments(q *query) {
	for {
		end := p.pos
		p.skipSpace()
		switch {
		case p.eat("..["):
			q.add(segment{p.bracketed(), true})
		case p.eat(".."):
			// $..length looks for members, not for the size of everything.
			q.add(segment{[]selector{p.dotted(false)}, true})
		case p.eat("."):
			q.add(segment{selectors: []selector{p.dotted(true)}})
		case p.eat("["):
			q.add(segment{selectors: p.bracketed()})
		default:
			p.pos = end
			return
		}
	}
}

// dotted reads what follows a dot.
func (p *parser) dotted(lengthIsSize bool) selector {
	if p.eat("*") {
		return wildcard{}
	}
	start := p.pos
	m := member{name: p.name()}
	switch {
	case m.name == "" && p.at("["):
		p.fail(start-1, "a dot before [", "remove the dot, as in $.items[0]")
	case m.name == "":
		p.unexpected("a name or *")
	case p.at("("):
		p.fail(start, "a path cannot call ."+m.name+"()", methodAdvice(m.name))
	case p.depth > 0 && looksLikeSubtraction(m.name):
		p.fail(start, "a filter has no arithmetic", "if "+m.name+" is a name, write ['"+m.name+"']")
	}
	m.isLength = lengthIsSize && m.name == "length"
	if m.name != "" && strings.Trim(m.name, digits) == "" {
		n, err := strconv.ParseInt(m.name, 10, 64)
		m.index, m.isIndex = index(n), err == nil && (m.name == "0" || m.name[0] != '0')
	}
	return m
}

func looksLikeSubtraction(name string) bool {
	i := strings.LastIndexByte(name, '-')
	return i >= 0 && strings.Trim(name[i+1:], digits) == ""
}

func methodAdvice(name string) string {
	switch name {
	case "length", "size":
		return "write .length"
	case "match", "test", "includes", "indexOf":
		return "write search(@.name, 'pattern') for text, or @.list[?@ == 'item'] for a list"
	case "startsWith":
		return "write search(@.name, '^prefix')"
	case "endsWith":
		return "write search(@.name, 'suffix$')"
	}
	return functionAdvice
}

// bracketed follows a [.
func (p *parser) bracketed() []selector {
	p.skipSpace()
	selectors := []selector{p.selector()}
	for p.eatSpaced(",") {
		selectors = append(selectors, p.selector())
	}
	p.expect("]")
	return selectors
}

func (p *parser) selector() selector {
	switch start := p.pos; {
	case p.at(`'"`):
		return member{name: p.quoted()}
	case p.eat("*"):
		return wildcard{}
	case p.eat("?"):
		return filter{p.or()}
	case p.at("-:" + digits):
		return p.indexOrSlice()
	case p.at("("):
		p.fail(start, "a path cannot compute an index", "write [-1] for the last item")
	case !p.at("@$") && p.name() != "":
		p.fail(start, "a name in brackets needs quotes", "write ['"+p.text[start:p.pos]+"']")
	default:
		p.unexpected("a quoted name, an index, a slice, * or a filter")
	}
	return wildcard{}
}

func (p *parser) indexOrSlice() selector {
	start, hasStart := p.integer()
	if !p.eatSpaced(":") {
		return index(start)
	}
	end, hasEnd := p.integer()
	s := slice{start, end, 1}
	if p.eatSpaced(":") {
		if stride, ok := p.integer(); ok {
			s.stride = stride
		}
	}
	far := int64(maxInteger)
	if s.stride < 0 {
		far = -far
	}
	if !hasStart {
		s.start = -far
	}
	if !hasEnd {
		s.end = far
	}
	return s
}
