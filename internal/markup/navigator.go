package markup

import (
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

const noAttr = -1

// A navigator is the XPath engine's cursor in a document.
type navigator struct {
	doc  *Document
	node *html.Node
	attr int // an index into node.Attr, or noAttr
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.attr != noAttr:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	case n.node.Type == html.CommentNode:
		return xpath.CommentNode
	}
	return xpath.RootNode
}

func (n *navigator) name() (prefix, local string) {
	var name string
	switch {
	case n.node.Type != html.ElementNode:
	case n.attr != noAttr && n.doc.isXML:
		name = n.node.Attr[n.attr].Namespace
	case n.attr != noAttr:
		name = n.node.Attr[n.attr].Key
	case n.doc.isXML:
		name = n.node.Namespace
	default:
		name = n.node.Data
	}
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}

func (n *navigator) LocalName() string {
	_, local := n.name()
	return local
}

func (n *navigator) Prefix() string {
	prefix, _ := n.name()
	return prefix
}

// NamespaceURL serves namespace-uri().
func (n *navigator) NamespaceURL() string {
	declaration := "xmlns"
	if prefix := n.Prefix(); prefix != "" {
		declaration += ":" + prefix
	} else if n.NodeType() != xpath.ElementNode {
		return ""
	}
	for node := n.node; node != nil; node = node.Parent {
		for _, a := range node.Attr {
			if a.Namespace == declaration {
				return a.Val
			}
		}
	}
	return ""
}

func (n *navigator) Value() string {
	if n.attr != noAttr {
		return n.node.Attr[n.attr].Val
	}
	return textOf(n.node)
}

func (n *navigator) Copy() xpath.NodeNavigator {
	clone := *n
	return &clone
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	if ok {
		*n = *target
	}
	return ok
}

func (n *navigator) MoveToRoot() { n.node, n.attr = n.doc.root, noAttr }

func (n *navigator) MoveToParent() bool {
	if n.attr != noAttr {
		n.attr = noAttr
		return true
	}
	return n.move(n.node.Parent)
}

// MoveToNextAttribute passes over namespace declarations, which XPath does not count.
func (n *navigator) MoveToNextAttribute() bool {
	for i := n.attr + 1; i < len(n.node.Attr); i++ {
		if prefix, _, _ := strings.Cut(n.node.Attr[i].Key, ":"); prefix != "xmlns" || !n.doc.isXML {
			n.attr = i
			return true
		}
	}
	return false
}

func (n *navigator) MoveToChild() bool    { return n.move(n.node.FirstChild) }
func (n *navigator) MoveToNext() bool     { return n.move(n.node.NextSibling) }
func (n *navigator) MoveToPrevious() bool { return n.move(n.node.PrevSibling) }

func (n *navigator) MoveToFirst() bool {
	return n.node.PrevSibling != nil && n.move(n.node.Parent.FirstChild)
}

func (n *navigator) move(node *html.Node) bool {
	if node == nil || n.attr != noAttr {
		return false
	}
	n.node = node
	return true
}
