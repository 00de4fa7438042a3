// Package hidden lets a public type carry data that this module's packages
// share, and that stays out of the frozen API. The type embeds a [Slot] under
// an unexported alias, and other packages reach the data through [In].
package hidden

// A Slot holds the hidden part of a public type.
type Slot[T any] struct{ value T }

func (s *Slot[T]) slot() *T { return &s.value }

// A Holder is a pointer to a type that embeds a Slot.
type Holder[T any] interface{ slot() *T }

// In returns the hidden part of holder.
func In[T any](holder Holder[T]) *T { return holder.slot() }
