package schema

import (
	"errors"
	"sync"
)

// Schemas that each repeat the next ask for exponential work, so a validation
// may apply only so many: a fixed number, and more for each value in its input.
const (
	baseSteps     = 100_000
	stepsPerValue = 1000
)

// ErrTooCostly is why a value cannot be checked within those bounds.
var ErrTooCostly = errors.New("the schema repeats itself too often")

// stepFormat is given to every schema. A format is the validator's only hook
// that runs before a schema's subschemas do.
const stepFormat = "step"

// A Graph holds schemas that may lead to each other. The zero value is ready.
// The hook has no context, so its schemas validate one value at a time.
type Graph struct {
	mu    sync.Mutex
	steps int // that the running validation has left
}

func (g *Graph) step(any) error {
	if g.steps--; g.steps == 0 {
		panic(abort{err: ErrTooCostly})
	}
	return nil
}

func countValues(v any) int {
	n := 1
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			n += countValues(item)
		}
	case map[string]any:
		for _, member := range v {
			n += countValues(member)
		}
	}
	return n
}
