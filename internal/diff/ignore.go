package diff

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
)

// Ignore lists the places whose differences do not count.
type Ignore []*jsonpath.Path

// IgnorePath compiles an entry of [Ignore].
func IgnorePath(text string) (*jsonpath.Path, error) {
	if strings.Contains(strings.ReplaceAll(text, " ", ""), "[?") {
		return nil, errors.New("a path to ignore cannot have a filter, since a shape has no values; use [*]")
	}
	return jsonpath.Compile(text)
}

// Strip returns v without the members that a path selects. An item, or v
// itself, that is selected becomes null.
func (paths Ignore) Strip(v any) any {
	if len(paths) == 0 {
		return v
	}
	// A query gives nodes and not their places, so it runs on a twin in which each node has an address.
	twin, selected := addressable(v), map[any]bool{}
	for _, path := range paths {
		for _, node := range path.Nodes(twin) {
			selected[address(node)] = true
		}
	}
	return strip(v, twin, selected)
}

func addressable(v any) any {
	if list, ok := v.([]any); ok {
		twin := make([]any, len(list), len(list)+1)
		for i, item := range list {
			twin[i] = addressable(item)
		}
		return twin
	}
	twin := &jsonv.Object{}
	if object, ok := v.(*jsonv.Object); ok {
		for _, m := range object.Members {
			twin.Members = append(twin.Members, jsonv.Member{Key: m.Key, Value: addressable(m.Value)})
		}
	}
	return twin
}

func address(node any) any {
	if list, ok := node.([]any); ok {
		return &list[:1][0]
	}
	return node
}

func strip(v, twin any, selected map[any]bool) any {
	if selected[address(twin)] {
		return nil
	}
	switch v := v.(type) {
	case []any:
		kept := make([]any, len(v))
		for i, item := range v {
			kept[i] = strip(item, twin.([]any)[i], selected)
		}
		return kept
	case *jsonv.Object:
		kept := &jsonv.Object{}
		for i, m := range twin.(*jsonv.Object).Members {
			if !selected[address(m.Value)] {
				kept.Members = append(kept.Members, jsonv.Member{Key: m.Key, Value: strip(v.Members[i].Value, m.Value, selected)})
			}
		}
		return kept
	}
	return v
}
