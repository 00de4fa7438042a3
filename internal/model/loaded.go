package model

import (
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
)

// Of returns the model inside a *flow.Flow.
func Of(f hidden.Holder[*Flow]) *Flow { return *hidden.In(f) }

// An Environment is hidden in a flow.Environment.
type Environment struct {
	Protection guard.Protection
	Values     map[string]Text // one may read env.X and the others, but never in a circle
}
