package markup

import (
	"regexp"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
)

// These match the outline of a path, and of a step that gives one node at most.
var (
	plainPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(/*(\.\.?|([a-z-]+::|@)?(\*|[A-Za-z][\w:-]*(\(\))?))(\[[#\d]*\])*(/|$))+$`)
	})
	hop = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.\.?|(parent|ancestor|following-sibling|preceding-sibling)::([\w:-]+(\(\))?|\*)(\[#*\])*\[\d+\])(/|$)`)
	})
)

// splitHops takes from the start of a path the steps that lead to one node each,
// such as following-sibling::td[1]. The engine would look at every other sibling
// too, for every item of a list.
func splitHops(text string) (hops []string, rest string) {
	shape := outline(text)
	if !strings.Contains(shape, "-sibling::") || !plainPath().MatchString(shape) {
		return nil, text
	}
	for at := 0; ; {
		found := hop().FindStringSubmatch(shape[at:])
		switch {
		case found == nil && hops == nil:
			return nil, text
		case found == nil && at == len(text):
			return hops, "."
		case found == nil:
			return hops, "./" + text[at:]
		}
		hops, at = append(hops, text[at:at+len(found[1])]), at+len(found[0])
	}
}

// outline writes # for each byte of a predicate, unless that is a plain position.
func outline(text string) string {
	shape := []byte(text)
	var quote byte
	depth, start := 0, 0
	for i, b := range []byte(text) {
		switch {
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == '"', b == '\'':
			quote = b
		case b == '[':
			if depth++; depth == 1 {
				start = i + 1
			}
		case b == ']':
			if depth--; depth == 0 && strings.Trim(text[start:i], "0123456789") != "" {
				copy(shape[start:], strings.Repeat("#", i-start))
			}
		}
	}
	return string(shape)
}

// evaluate gives a scalar, a []navigator, or nil if a hop leads nowhere. A compiled
// expression keeps the state of its evaluation, so it cannot be shared.
func (q *Query) evaluate(doc *Document) any {
	at := &navigator{doc, doc.root, noAttr}
	for _, step := range q.hops {
		nodes := xpath.MustCompile(step).Select(at)
		if !nodes.MoveNext() {
			return nil
		}
		at = nodes.Current().(*navigator)
	}
	if q.far != nil {
		nodes := []navigator{*at}
		for _, step := range q.far {
			nodes = step.from(nodes)
		}
		return selectFrom(nodes, q.rest)
	}
	result := xpath.MustCompile(q.rest).Evaluate(at)
	if nodes, ok := result.(*xpath.NodeIterator); ok {
		return appendNodes(nil, nodes)
	}
	return result
}
