package markup

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/reprise/reprise/internal/jsonv"
)

// CompileXPath parses an XPath 1.0 expression.
func CompileXPath(text string) (*Query, error) {
	if err := checkXPath(text); err != nil {
		return nil, fmt.Errorf("invalid XPath: %s", oneLine(err))
	}
	q := &Query{text: text}
	q.hops, q.rest = splitHops(text)
	q.far, q.rest = splitFar(q.rest)
	return q, nil
}

func checkXPath(text string) error {
	if err := checkSize(text); err != nil {
		return err
	}
	if _, err := xpath.Compile(text); err != nil {
		return err
	}
	// The engine ignores whatever follows a whole expression, unless it waits for a bracket.
	for _, wrapped := range [...]string{"(" + text + ")", "*[" + text + "]"} {
		if _, err := xpath.Compile(wrapped); err != nil {
			return errors.New("text follows the end of the expression")
		}
	}
	if hasPrefixWildcard(text) {
		return errors.New("prefix:* is not supported; write *[starts-with(name(), 'prefix:')]")
	}
	return nil
}

// hasPrefixWildcard finds a name test that the engine accepts but never matches.
func hasPrefixWildcard(text string) bool {
	var quote rune
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"', r == '\'':
			quote = r
		case r == '*' && strings.HasSuffix(text[:i], ":") && !strings.HasSuffix(text[:i], "::"):
			return true
		}
	}
	return false
}

func (q *Query) selectXPath(doc *Document) (value any, found bool, err error) {
	defer func() {
		// This is how the engine reports an argument of the wrong type.
		if cause := recover(); cause != nil {
			value, found, err = nil, false, fmt.Errorf("the XPath cannot be evaluated: %s", oneLine(cause))
		}
	}()
	switch result := q.evaluate(doc).(type) {
	case nil:
	case []navigator:
		texts := textsInOrder(doc, result)
		return oneOrMany(texts), len(texts) > 0, nil
	case float64:
		if math.IsNaN(result) || math.IsInf(result, 0) {
			return nil, false, nil
		}
		value, err = jsonv.FromNative(result)
	default:
		value, err = jsonv.FromNative(result)
	}
	return value, value != nil, err
}

func textsInOrder(doc *Document, nodes []navigator) (texts []any) {
	for _, at := range inOrder(doc, nodes) {
		if at.attr == noAttr {
			texts = append(texts, strings.TrimSpace(at.Value()))
		} else {
			texts = append(texts, at.Value())
		}
	}
	return texts
}
