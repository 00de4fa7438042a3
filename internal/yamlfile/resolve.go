package yamlfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// reported is the kind given to a node whose fault has been reported.
const reported yaml.Kind = 0

// A size measures a node with its aliases expanded.
type size struct{ nodes, bytes, depth int }

// A resolver does what yaml.v3 leaves undone in a tree of nodes. Afterwards
// there are no aliases or merge keys, and the keys of a map are distinct scalars.
type resolver struct {
	file    *File
	anchors map[*yaml.Node]size // those read to their end
	total   size
}

// resolve reports whether the tree is safe to walk.
func (f *File) resolve(root *yaml.Node) bool {
	r := resolver{file: f, anchors: map[*yaml.Node]size{}}
	_, ok := r.visit(root, 0)
	return ok
}

// visit returns how many levels y holds.
func (r *resolver) visit(y *yaml.Node, level int) (depth int, ok bool) {
	before, own := r.total, size{nodes: 1, bytes: len(y.Value)}
	switch y.Kind {
	case yaml.AliasNode:
		if own, ok = r.anchors[y.Alias]; !ok {
			return 0, r.refuse(y, fmt.Sprintf("the alias *%s is inside the value that it repeats", y.Value))
		}
	case yaml.MappingNode, yaml.SequenceNode:
		own.depth = 1
	}
	r.total.nodes += own.nodes
	r.total.bytes += own.bytes
	switch {
	case level+own.depth > MaxDepth:
		return 0, r.refuse(y, depthMessage)
	case r.total.nodes > MaxNodes:
		return 0, r.refuse(y, nodesMessage)
	case r.total.bytes > maxExpandedBytes:
		return 0, r.refuse(y, "aliases expand the file beyond the limit of 64 MiB")
	}

	unquoted := isPlaceholder(y)
	for i, child := range y.Content {
		if depth, ok = r.visit(child, level+1); !ok {
			return 0, false
		}
		own.depth = max(own.depth, depth+1)
		if child.Kind == yaml.AliasNode {
			y.Content[i] = child.Alias
		}
	}
	if unquoted {
		r.reportPlaceholder(y)
	} else if y.Kind == yaml.MappingNode {
		r.checkKeys(y)
	}
	r.checkTag(y)
	if y.Anchor != "" {
		r.anchors[y] = size{r.total.nodes - before.nodes, r.total.bytes - before.bytes, own.depth}
	}
	return own.depth, true
}

func (r *resolver) refuse(y *yaml.Node, message string) bool {
	r.file.report(r.file.locateNode(y), message, "")
	return false
}

// isPlaceholder reports whether y is what YAML makes of {{x}}: a map whose one key is a map.
func isPlaceholder(y *yaml.Node) bool {
	return y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle != 0 &&
		len(y.Content) == 2 && y.Content[0].Kind == yaml.MappingNode && isEmpty(y.Content[1])
}

func (r *resolver) reportPlaceholder(y *yaml.Node) {
	at, text := r.file.locateNode(y), ""
	_, rest := r.file.start(y)
	if end := strings.Index(rest[:min(len(rest), shortLine)], "}}"); end >= 0 {
		text = rest[:end+2]
		at.Width = utf8.RuneCountInString(text)
	}
	r.file.reportUnquoted(at, text)
	y.Kind = reported
}

// checkTag refuses tags beyond the core schema's. Most are a negation such as
// "if: !done", which YAML would otherwise drop without a word.
func (r *resolver) checkTag(y *yaml.Node) {
	if y.Style&yaml.TaggedStyle != 0 {
		if slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}, y.Tag) {
			return
		}
	} else if y.Kind != yaml.ScalarNode || y.Value == "" || !strings.HasPrefix(r.file.rest(y.Line, y.Column), "!") {
		return
	}
	r.file.report(r.file.locate(y.Line, y.Column, 1), "YAML reads a leading ! as a tag, and this one is not supported", "put the whole value in quotes")
	y.Kind = reported
}

// checkKeys drops the keys that are repeated or are not scalars, and merges.
func (r *resolver) checkKeys(y *yaml.Node) {
	lines := make(map[string]int, len(y.Content)/2)
	kept, merges := y.Content[:0], false
	for i := 0; i < len(y.Content); i += 2 {
		key, value := y.Content[i], y.Content[i+1]
		first, repeated := lines[key.Value]
		switch {
		case key.Kind == reported:
		case key.Kind != yaml.ScalarNode:
			r.file.report(r.file.locateNode(key), "a key must be text, not a map or a list", "put it in quotes")
		case isMerge(key):
			kept, merges = append(kept, key, value), true
		case repeated:
			r.file.report(r.file.locateNode(key), "duplicate key "+Quote(key.Value), fmt.Sprintf("it is first set on line %d; keep one", first))
		default:
			lines[key.Value] = key.Line
			kept = append(kept, key, value)
		}
	}
	y.Content = kept
	if merges {
		r.merge(y, lines)
	}
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// merge replaces each << with the entries it names. The map's own keys win,
// and then the earlier source.
func (r *resolver) merge(y *yaml.Node, taken map[string]int) {
	var merged []*yaml.Node
	for pair := range slices.Chunk(y.Content, 2) {
		if !isMerge(pair[0]) {
			merged = append(merged, pair...)
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, from := range sources {
			if from.Kind != yaml.MappingNode {
				r.file.report(r.file.locateNode(pair[0]), "<< merges a map or a list of maps", `write "<<" in quotes for an ordinary key`)
				continue
			}
			for entry := range slices.Chunk(from.Content, 2) {
				if _, ok := taken[entry[0].Value]; !ok {
					taken[entry[0].Value] = entry[0].Line
					merged = append(merged, entry...)
				}
			}
		}
	}
	y.Content = merged
}
