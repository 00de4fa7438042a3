package conform

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/source"
)

// Faults compiles every schema that an answer can reach, and returns what is
// wrong with the first few.
func Faults(spec *openapi.Spec, most int) (faults source.Problems) {
	d := &dialect{spec: spec}
	var roots []*schema.Schema
	for _, op := range spec.Operations {
		for _, response := range op.Responses {
			for _, header := range response.Headers {
				roots = append(roots, d.shared(variant{node: header.Schema}))
			}
			for _, media := range response.Content {
				roots = append(roots, d.shared(variant{node: media.Schema}))
			}
		}
	}
	for origin, err := range schema.Faults(roots) {
		n, _ := origin.(*openapi.Node)
		fault := source.Problem{Location: n.At(), Message: err.Error()}
		if problems, ok := errors.AsType[source.Problems](err); ok {
			fault = problems[0]
		}
		if !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
		if len(faults) == most {
			break
		}
	}
	return faults
}
