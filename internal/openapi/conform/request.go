package conform

import (
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
)

// Sendable returns a function, for one goroutine, that reports whether a request
// may hold a value under one of the spec's schemas. A value that cannot be checked may not.
func Sendable(spec *openapi.Spec) func(n *openapi.Node, v any) bool {
	d := &dialect{spec: spec, requests: true}
	known := map[*jsonv.Object]*schema.Schema{} // each way to a schema gives another Node
	costly := map[*jsonv.Object]bool{}
	return func(n *openapi.Node, v any) bool {
		written, isMap := n.Value().(*jsonv.Object)
		if !isMap {
			return n.Value() != false
		}
		if known[written] == nil {
			known[written] = d.shared(variant{node: n})
		}
		if costly[written] {
			return false
		}
		faults := known[written].Validate(v)
		costly[written] = len(faults) == 1 && strings.HasSuffix(faults[0].Message, schema.ErrTooCostly.Error())
		return len(faults) == 0
	}
}
