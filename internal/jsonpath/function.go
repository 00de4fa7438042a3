package jsonpath

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/jsonv"
)

const functionAdvice = "the functions are length(), count(), match(), search() and value()"

// call follows the ( after a function's name.
func (p *parser) call(offset int, name string) term {
	p.enter()
	defer p.leave()
	p.skipSpace()
	t := term{offset: offset}
	switch name {
	case "length":
		t.value = length(p.asValue(p.term()))
	case "count":
		q := p.queryArgument(name)
		t.value = func(e *evaluation, current any) (any, bool) { return jsonv.Int(len(q.nodes(e, current))), true }
	case "value":
		t.value = p.queryArgument(name).value
	case "match", "search":
		t.condition = p.match(name == "match")
	default:
		p.fail(offset, "unknown function "+name+"()", functionAdvice)
	}
	p.expect(")")
	return t
}

func (p *parser) queryArgument(function string) *query {
	t := p.term()
	if t.query == nil {
		p.fail(t.offset, function+"() takes a query", "write "+function+"(@.items[*])")
	}
	return t.query
}

func length(argument value) value {
	return func(e *evaluation, current any) (any, bool) {
		v, _ := argument(e, current)
		switch v := v.(type) {
		case string:
			return jsonv.Int(utf8.RuneCountInString(v)), true
		case []any:
			return jsonv.Int(len(v)), true
		case *jsonv.Object:
			return jsonv.Int(len(v.Members)), true
		}
		return nil, false
	}
}

// match reads the arguments of match() or search().
func (p *parser) match(whole bool) condition {
	subject := p.asValue(p.term())
	p.expect(",")
	p.skipSpace()
	argument := p.term()
	source := p.asValue(argument)
	var fixed *regexp.Regexp
	if argument.literal {
		// RFC 9535 has a bad pattern match nothing, which would hide the mistake.
		v, _ := source(nil, nil)
		if text, ok := v.(string); ok {
			if fixed = (pattern{text, whole}).compile(); fixed == nil {
				p.fail(argument.offset, "not a valid pattern", "a filter takes RE2 syntax, without lookaround or backreferences")
			}
		}
	}
	return func(e *evaluation, current any) bool {
		v, _ := subject(e, current)
		text, ok := v.(string)
		re := fixed
		if ok && re == nil {
			v, _ = source(e, current)
			re = e.regexp(v, whole)
		}
		return ok && re != nil && re.MatchString(text)
	}
}

// regexp compiles a pattern taken from the document. It is nil if that is not one.
func (e *evaluation) regexp(v any, whole bool) *regexp.Regexp {
	const maxKept = 64
	text, ok := v.(string)
	if !ok {
		return nil
	}
	key := pattern{text, whole}
	re, ok := e.patterns[key]
	if !ok {
		if e.patterns == nil || len(e.patterns) == maxKept {
			e.patterns = map[pattern]*regexp.Regexp{}
		}
		re = key.compile()
		e.patterns[key] = re
	}
	return re
}

// A pattern is an I-Regexp (RFC 9485): a part of RE2, but for a dot that also excludes CR.
type pattern struct {
	text  string
	whole bool
}

// compile returns nil for an invalid pattern.
func (p pattern) compile() *regexp.Regexp {
	var source strings.Builder
	escaped, inClass := false, false
	for _, r := range p.text {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '[', r == ']':
			inClass = r == '['
		case r == '.' && !inClass:
			source.WriteString(`[^\n\r]`)
			continue
		}
		source.WriteRune(r)
	}
	re, _ := regexp.Compile(source.String())
	if re != nil && p.whole {
		re, _ = regexp.Compile(`\A(?:` + source.String() + `)\z`)
	}
	return re
}
