package conform

import (
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
)

// Sendable returns a function, for one goroutine, that reports whether a request
// may hold a value under one of the spec's schemas. A value that cannot be checked may not.
func Sendable(spec *openapi.Spec) func(n *openapi.Node, v any) bool {
	d := &dialect{legacy: spec.Legacy, requests: true}
	known := map[*jsonv.Object]*schema.Schema{} // each way to a schema gives another Node
	return func(n *openapi.Node, v any) bool {
		written, isMap := n.Value().(*jsonv.Object)
		if !isMap {
			return n.Value() != false
		}
		if known[written] == nil {
			known[written] = d.shared(variant{node: n})
		}
		return len(known[written].Validate(v)) == 0
	}
}
