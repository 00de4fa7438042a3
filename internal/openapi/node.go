package openapi

import (
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A Node is a value in one of a spec's files. A nil *Node is an absent value,
// and every method accepts it. Nodes are safe for concurrent use.
type Node struct {
	value  any
	key    string // in a list, the index
	parent *Node
	file   *file
}

// A file is one document of a spec.
type file struct {
	*library
	yaml *yamlfile.File
	root *Node
	err  error

	anchors map[string]*Node                             // filled when a $ref first names one
	sources map[*yamlfile.Node]map[string]*yamlfile.Node // the children of what source has passed through
}

// A library holds the files of a spec, each read when a $ref first names it.
type library struct {
	folder string

	mu      sync.Mutex // also guards each yamlfile.File
	files   map[string]*file
	targets map[any]map[string]*Node // the children of what a $ref has passed through
}

func (l *library) add(yaml *yamlfile.File) *file {
	f := &file{library: l, yaml: yaml, sources: map[*yamlfile.Node]map[string]*yamlfile.Node{}}
	if yaml.Root() == nil {
		f.err = yaml.Problems()
	} else {
		f.root = &Node{value: yaml.Root().Value(), file: f}
	}
	l.files[filepath.Clean(yaml.Name)] = f
	return f
}

// Value returns the jsonv value, which must not be changed.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	return n.value
}

// Key returns the key or the index that the value stands under.
func (n *Node) Key() string {
	if n == nil {
		return ""
	}
	return n.key
}

// Parent returns the map or the list that holds the value.
func (n *Node) Parent() *Node {
	if n == nil {
		return nil
	}
	return n.parent
}

// Get returns a member of a map, even a null one. It follows no $ref.
func (n *Node) Get(key string) *Node {
	object, _ := n.Value().(*jsonv.Object)
	if value, found := object.Get(key); found {
		return &Node{value, key, n, n.file}
	}
	return nil
}

// Text returns a scalar as text, and "" for anything else.
func (n *Node) Text() string {
	switch value := n.Value().(type) {
	case string, jsonv.Number, bool:
		return jsonv.Text(value)
	}
	return ""
}

// Written is Text, but a number is spelt as in the file: 007 stays 007.
func (n *Node) Written() string {
	if _, isNumber := n.Value().(jsonv.Number); !isNumber {
		return n.Text()
	}
	n.file.mu.Lock()
	defer n.file.mu.Unlock()
	text, _ := n.source().Text()
	return text
}

// True reports whether the value is true.
func (n *Node) True() bool { return n.Value() == true }

// Entries returns the members of a map in order, and nothing for anything else.
func (n *Node) Entries() []*Node {
	var entries []*Node
	if object, ok := n.Value().(*jsonv.Object); ok {
		for _, m := range object.Members {
			entries = append(entries, &Node{m.Value, m.Key, n, n.file})
		}
	}
	return entries
}

// Items returns the items of a list, and nothing for anything else.
func (n *Node) Items() []*Node {
	var items []*Node
	list, _ := n.Value().([]any)
	for i, item := range list {
		items = append(items, &Node{item, strconv.Itoa(i), n, n.file})
	}
	return items
}

// Texts returns the Text of each item of a list.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// At returns the place of the value's key, or in a list of the value.
func (n *Node) At() source.Location {
	if n == nil {
		return source.Location{}
	}
	n.file.mu.Lock()
	defer n.file.mu.Unlock()
	return n.source().KeyAt()
}

func (n *Node) source() *yamlfile.Node {
	if n.parent == nil {
		return n.file.yaml.Root()
	}
	parent := n.parent.source()
	if n.file.sources[parent] == nil {
		children := map[string]*yamlfile.Node{}
		if parent.Kind() == yamlfile.List {
			for i, item := range parent.Items() {
				children[strconv.Itoa(i)] = item
			}
		} else {
			for _, entry := range slices.Backward(parent.Entries()) {
				children[entry.Key()] = entry
			}
		}
		n.file.sources[parent] = children
	}
	return n.file.sources[parent][n.key]
}

func (n *Node) problem(message, hint string) source.Problems {
	return source.Problems{{Location: n.At(), Message: message, Hint: hint}}
}
