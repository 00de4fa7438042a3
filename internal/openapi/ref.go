package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/yamlfile"
)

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
	// A schema that was pasted in from a document of its own still takes itself for the root.
	if strings.HasPrefix(address, "#/$defs/") || strings.HasPrefix(address, "#/definitions/") {
		for root := n.parent; err != nil && root != nil; root = root.parent {
			if found := root.file.below(root, Unescape(address[1:])); found != nil {
				return found, nil
			}
		}
	}
	if err != nil {
		return nil, n.problem(fmt.Sprintf("cannot follow the $ref %s: %v", yamlfile.Quote(address), err), "")
	}
	return target, nil
}

func (f *file) find(address string) (*Node, error) {
	name, fragment, _ := strings.Cut(address, "#")
	if name != "" {
		if f = f.open(name); f.err != nil {
			return nil, f.err
		}
	}
	if fragment = Unescape(fragment); fragment != "" && fragment[0] != '/' {
		return f.anchor(fragment)
	}
	if n := f.below(f.root, fragment); n != nil {
		return n, nil
	}
	return nil, errors.New("it points at nothing")
}

// below returns what a JSON pointer leads to from n, or nil.
func (f *file) below(n *Node, pointer string) *Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, step := range strings.Split(pointer, "/")[1:] {
		object, _ := n.Value().(*jsonv.Object)
		var key any = n
		if object != nil {
			key = object // each way to it gives another Node
		}
		if f.targets[key] == nil {
			f.targets[key] = map[string]*Node{}
			for _, child := range append(n.Entries(), n.Items()...) {
				f.targets[key][child.key] = child
			}
		}
		n = f.targets[key][strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
	}
	return n
}

// anchor returns the first schema of the file that has the name as its $anchor.
func (f *file) anchor(name string) (*Node, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var visit func(*Node)
	visit = func(n *Node) {
		if name := n.Get("$anchor").Text(); name != "" && f.anchors[name] == nil {
			f.anchors[name] = n
		}
		for _, child := range append(n.Entries(), n.Items()...) {
			visit(child)
		}
	}
	if f.anchors == nil {
		f.anchors = map[string]*Node{}
		visit(f.root)
	}
	if f.anchors[name] == nil {
		return nil, errors.New("no $anchor has that name, and a JSON pointer starts with #/")
	}
	return f.anchors[name], nil
}

// open returns the file that a $ref in f names.
func (f *file) open(name string) *file {
	f.mu.Lock()
	defer f.mu.Unlock()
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
