package yamlfile

import (
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/source"
)

// A Node is a value in a file. A decoding method reports a value of the wrong
// type to the File and returns a zero result.
type Node struct {
	file   *File
	yaml   *yaml.Node
	parent *Node
	key    *yaml.Node // in a map
	index  int        // in a list
}

// A Kind is the type of a value under the YAML 1.2 core schema.
type Kind string

// The kinds, spelt as in messages.
const (
	Absent Kind = "" // a nil Node, or one whose fault has been reported
	Null   Kind = "null"
	Bool   Kind = "a boolean"
	Number Kind = "a number"
	String Kind = "text"
	List   Kind = "a list"
	Object Kind = "a map"
)

// Kind returns the type of the value.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	switch n.yaml.Kind {
	case yaml.MappingNode:
		return Object
	case yaml.SequenceNode:
		return List
	case yaml.ScalarNode:
		return scalarKind(n.yaml)
	}
	return Absent
}

// IsEmpty reports whether nothing is written for the value, not even null.
func (n *Node) IsEmpty() bool { return n == nil || isEmpty(n.yaml) }

// Key returns the key that the value stands under, as typed; "" outside a map.
func (n *Node) Key() string {
	if n == nil || n.key == nil {
		return ""
	}
	return n.key.Value
}

// Path returns the keys that lead to the value, such as "steps.0.request.url".
func (n *Node) Path() string {
	if n == nil || n.parent == nil {
		return ""
	}
	last := n.Key()
	if n.key == nil {
		last = strconv.Itoa(n.index)
	}
	if n.parent.parent == nil {
		return last
	}
	return n.parent.Path() + "." + last
}

// Name returns how a message refers to the value: by its key, or its list's.
func (n *Node) Name() string {
	switch {
	case n == nil || n.parent == nil:
		return "the file"
	case n.key == nil:
		return "an item of " + n.parent.Name()
	}
	return Quote(n.key.Value)
}

// At returns the place of the value. For one that is empty, or is an indented
// block, that is the place of its key.
func (n *Node) At() source.Location {
	if n == nil {
		return source.Location{}
	}
	y := n.yaml
	if y.Kind != yaml.ScalarNode && y.Style&yaml.FlowStyle == 0 || isEmpty(y) {
		if n.key != nil {
			y = n.key
		} else if y.Kind == yaml.MappingNode && len(y.Content) > 0 {
			y = y.Content[0]
		}
	}
	return n.file.locateNode(y)
}

// KeyAt returns the place of the value's key, or outside a map of the value.
func (n *Node) KeyAt() source.Location {
	if n == nil || n.key == nil {
		return n.At()
	}
	return n.file.locateNode(n.key)
}

// PartAt returns the place of width bytes at a byte offset in the node's Text.
// Where escapes or folding hide that place, it returns At.
func (n *Node) PartAt(offset, width int) source.Location {
	if n != nil && offset >= 0 && offset <= len(n.yaml.Value) {
		if at, ok := n.file.locatePart(n.yaml, offset, min(offset+max(width, 0), len(n.yaml.Value))); ok {
			return at
		}
	}
	return n.At()
}

// Report records a problem with the value. The hint may be empty.
func (n *Node) Report(message, hint string) { n.ReportAt(n.At(), message, hint) }

// ReportKey records a problem with the value's key.
func (n *Node) ReportKey(message, hint string) { n.ReportAt(n.KeyAt(), message, hint) }

// ReportAt records a problem with the value at a given place.
func (n *Node) ReportAt(at source.Location, message, hint string) {
	if n.Kind() != Absent {
		n.file.problems = append(n.file.problems, source.Problem{Location: at, Path: n.Path(), Message: message, Hint: hint})
	}
}

// ReportType records that the value is not what is wanted, such as "a list".
func (n *Node) ReportType(want, hint string) {
	if n == nil {
		return
	}
	got := "not " + string(n.Kind())
	if n.IsEmpty() {
		got = "but it is empty"
	}
	n.Report(n.Name()+" must be "+want+", "+got, hint)
}

// Items decodes a list.
func (n *Node) Items() []*Node {
	if n.Kind() != List {
		n.ReportType("a list", `start each item with "- ", or write [a, b]`)
		return nil
	}
	nodes, items := make([]Node, len(n.yaml.Content)), make([]*Node, len(n.yaml.Content))
	for i, y := range n.yaml.Content {
		nodes[i] = Node{file: n.file, yaml: y, parent: n, index: i}
		items[i] = &nodes[i]
	}
	return items
}

// Entries decodes a map with any keys. It returns the values in source order,
// null ones included; each knows its Key.
func (n *Node) Entries() []*Node {
	if n.Kind() != Object {
		n.ReportType("a map", `write "key: value", with a space after the colon`)
		return nil
	}
	content := n.yaml.Content
	nodes, entries := make([]Node, len(content)/2), make([]*Node, len(content)/2)
	for i := range nodes {
		nodes[i] = Node{file: n.file, yaml: content[2*i+1], parent: n, key: content[2*i]}
		entries[i] = &nodes[i]
	}
	return entries
}
