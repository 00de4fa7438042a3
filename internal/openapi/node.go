package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/project"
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
}

// A library holds the files of a spec, each read when a $ref first names it.
type library struct {
	folder string

	mu      sync.Mutex // also guards each yamlfile.File
	files   map[string]*file
	targets map[*Node]map[string]*Node // the children of what a $ref has passed through
}

func (l *library) add(yaml *yamlfile.File) *file {
	f := &file{library: l, yaml: yaml}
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
	if parent.Kind() == yamlfile.List {
		i, _ := strconv.Atoi(n.key)
		return parent.Items()[i]
	}
	entries := parent.Entries()
	return entries[slices.IndexFunc(entries, func(e *yamlfile.Node) bool { return e.Key() == n.key })]
}

func (n *Node) problem(message, hint string) source.Problems {
	return source.Problems{{Location: n.At(), Message: message, Hint: hint}}
}

// maxHops bounds a chain of $refs, and so ends one that is a loop.
const maxHops = 64

// Resolve follows $ref until it reaches a value that has none, and so drops
// what stands beside each. Whatever is reached through a $ref is always the same
// *Node, by which a walker can tell a cycle. An error is a source.Problems.
func (n *Node) Resolve() (*Node, error) {
	at := n
	for range maxHops {
		next, err := at.Target()
		if err != nil {
			return nil, err
		} else if next == nil {
			return at, nil
		}
		at = next
	}
	return nil, n.Get("$ref").problem("this $ref leads back to itself", "")
}

// Target is one step of Resolve. It returns nil for a value with no $ref.
func (n *Node) Target() (*Node, error) {
	ref := n.Get("$ref")
	if _, ok := ref.Value().(string); !ok {
		return nil, nil
	}
	return ref.Follow()
}

// Follow returns what the address means that is n's text. n must not be nil.
func (n *Node) Follow() (*Node, error) {
	address := n.Text()
	target, err := n.file.find(address)
	if err != nil {
		return nil, n.problem(fmt.Sprintf("cannot follow the $ref %s: %v", yamlfile.Quote(address), err), "")
	}
	return target, nil
}

func (f *file) find(address string) (*Node, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name, pointer, _ := strings.Cut(address, "#")
	if name != "" {
		if f = f.open(name); f.err != nil {
			return nil, f.err
		}
	}
	steps := strings.Split(Unescape(pointer), "/")
	if steps[0] != "" {
		return nil, errors.New("only a JSON pointer, such as #/components/schemas/Pet, can follow the #")
	}
	n := f.root
	for _, step := range steps[1:] {
		if f.targets[n] == nil {
			f.targets[n] = map[string]*Node{}
			for _, child := range append(n.Entries(), n.Items()...) {
				f.targets[n][child.key] = child
			}
		}
		if n = f.targets[n][strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]; n == nil {
			return nil, errors.New("it points at nothing")
		}
	}
	return n, nil
}

// open returns the file that a $ref in f names.
func (f *file) open(name string) *file {
	if strings.Contains(name, ":") || strings.HasPrefix(name, "/") {
		return &file{err: errors.New("nothing is ever fetched; save it beside the spec and name it by a relative path")}
	}
	path := filepath.Join(filepath.Dir(f.yaml.Name), filepath.FromSlash(Unescape(name)))
	if known := f.files[path]; known != nil {
		return known
	}
	info, err := os.Stat(path)
	switch {
	case !project.Contains(f.folder, path):
		return &file{err: errors.New("it is outside the spec's folder")}
	case err != nil:
		return &file{err: project.Reason(err)}
	case !info.Mode().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
		return &file{err: errors.New("it is not a .yaml, .yml or .json file")}
	}
	return f.add(yamlfile.Read(path))
}

// Unescape undoes percent-encoding, and leaves text with a stray % as it is.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
