package markup

import (
	"errors"
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
)

// maxQueryBytes keeps both engines' recursion shallow.
const maxQueryBytes = 4096

// A Query is a compiled XPath or CSS selector. It is safe for concurrent use.
type Query struct {
	text string
	css  cascadia.SelectorGroup // nil for XPath
	attr string

	hops []string // see splitHops
	far  []farStep
	rest string
}

// CompileCSS parses a selector. If attr is not empty, the query gives that
// attribute, of the elements that have it, in place of their text.
func CompileCSS(text, attr string) (*Query, error) {
	err := checkSize(text)
	if err != nil {
		return nil, fmt.Errorf("invalid CSS selector: %w", err)
	}
	q := &Query{text: text, attr: attr}
	if q.css, err = cascadia.ParseGroup(text); err != nil {
		return nil, fmt.Errorf("invalid CSS selector: %s", oneLine(err))
	}
	return q, nil
}

func checkSize(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty")
	case len(text) > maxQueryBytes:
		return fmt.Errorf("it is longer than %d bytes", maxQueryBytes)
	}
	return nil
}

func oneLine(reason any) string { return strings.Join(strings.Fields(fmt.Sprint(reason)), " ") }

// Select gives a jsonv value. One node gives its trimmed text, or an attribute's
// value as it is; several give a list of those, in document order; none is not
// found. An XPath may also give a string, a boolean or a number; NaN and
// infinity are not found.
func (q *Query) Select(doc *Document) (value any, found bool, err error) {
	if q.css == nil {
		return q.selectXPath(doc)
	}
	var texts []any
	for _, node := range cascadia.QueryAll(doc.root, q.css) {
		if q.attr == "" {
			texts = append(texts, strings.TrimSpace(textOf(node)))
			continue
		}
		for _, a := range node.Attr {
			if strings.EqualFold(a.Key, q.attr) {
				texts = append(texts, a.Val)
				break
			}
		}
	}
	return oneOrMany(texts), len(texts) > 0, nil
}

func oneOrMany(texts []any) any {
	switch len(texts) {
	case 0:
		return nil
	case 1:
		return texts[0]
	}
	return texts
}

// String returns the query as written.
func (q *Query) String() string { return q.text }
