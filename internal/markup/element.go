package markup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// Each gives every match in document order: an element as a *[Document] of its
// own, within which further queries look, and anything else as a jsonv value.
func (q *Query) Each(doc *Document) ([]any, error) {
	value, found, err := q.Select(doc)
	if !found || err != nil {
		return nil, err
	}
	matches, isList := value.([]any)
	if !isList {
		matches = []any{value}
	}
	switch {
	case q.css == nil:
		if nodes, ok := q.evaluate(doc).([]navigator); ok {
			for i, at := range inOrder(doc, nodes) {
				if at.NodeType() == xpath.ElementNode {
					matches[i] = &Document{root: at.node, isXML: doc.isXML}
				}
			}
		}
	case q.attr == "":
		for i, node := range cascadia.QueryAll(doc.root, q.css) {
			matches[i] = &Document{root: node, isXML: doc.isXML}
		}
	}
	return matches, nil
}

// Text returns the trimmed text of the document or element.
func (d *Document) Text() string { return strings.TrimSpace(textOf(d.root)) }

// Attr returns an attribute of an element.
func (d *Document) Attr(name string) (string, bool) {
	for _, a := range d.root.Attr {
		if strings.EqualFold(a.Key, name) {
			return a.Val, true
		}
	}
	return "", false
}

// inOrder gives each node once and in document order, which the engine does not.
func inOrder(doc *Document, nodes []navigator) []navigator {
	matched := map[navigator]bool{}
	var top *html.Node // the lowest node that holds them all
	for _, at := range nodes {
		matched[at], top = true, cmp.Or(top, at.node)
		for top.Parent != nil && !holds(top, at.node) {
			top = top.Parent
		}
	}
	if len(matched) <= 1 {
		return slices.Collect(maps.Keys(matched))
	}
	var ordered []navigator
	visit := func(node *html.Node) {
		for attr := noAttr; attr < len(node.Attr); attr++ {
			if at := (navigator{doc, node, attr}); matched[at] {
				ordered = append(ordered, at)
			}
		}
	}
	visit(top)
	for node := range top.Descendants() {
		if len(ordered) == len(matched) {
			break
		}
		visit(node)
	}
	return ordered
}

func holds(ancestor, node *html.Node) bool {
	for node != nil && node != ancestor {
		node = node.Parent
	}
	return node != nil
}
