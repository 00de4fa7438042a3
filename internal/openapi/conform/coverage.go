package conform

import (
	"math"

	"github.com/reprise/reprise/internal/openapi"
)

// A Hit is what one answer has exercised. Either part may be nil.
type Hit struct {
	operation *openapi.Operation
	response  *openapi.Response
}

// Coverage is how much of the specs a run has exercised.
type Coverage struct {
	Specs                 int
	Operations, Responses Count
	Minimum               float64 // see [Options]
	Missed                []Gap   // in the specs' order
}

// A Count is a part of a whole.
type Count struct{ Covered, Total int }

// A Gap is an operation with something that no answer has exercised.
type Gap struct {
	Spec, Method, Path, ID string
	Called                 bool
	Responses              []string // the documented statuses that never came
}

// Coverage sums up the hits of a run.
func (c *Checker) Coverage(hits []Hit) *Coverage {
	called, answered := map[*openapi.Operation]bool{}, map[*openapi.Response]bool{}
	for _, hit := range hits {
		called[hit.operation], answered[hit.response] = true, true
	}
	coverage := &Coverage{Specs: c.specs, Minimum: c.Minimum}
	for _, op := range c.operations {
		gap := Gap{Spec: op.spec.File, Method: op.Method, Path: op.Path, ID: op.ID, Called: called[op.Operation]}
		coverage.Operations.add(gap.Called)
		for i := range op.Responses {
			r := &op.Responses[i]
			if coverage.Responses.add(answered[r]); !answered[r] {
				gap.Responses = append(gap.Responses, r.Status)
			}
		}
		if !gap.Called || gap.Responses != nil {
			coverage.Missed = append(coverage.Missed, gap)
		}
	}
	return coverage
}

func (c *Count) add(covered bool) {
	if c.Total++; covered {
		c.Covered++
	}
}

// Percent is the share of operations, rounded down to two decimals so that 100 means all.
func (c *Coverage) Percent() float64 {
	return math.Floor(float64(c.Operations.Covered*10000)/float64(c.Operations.Total)) / 100
}

// Short reports whether the run has covered less than it must. A nil Coverage has not.
func (c *Coverage) Short() bool {
	return c != nil && float64(c.Operations.Covered*100)/float64(c.Operations.Total) < c.Minimum
}
