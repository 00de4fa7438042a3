package exchange

import "net/http"

// Taped is embedded in a public transport. It lets [TapeOf] find the tape
// through T, and adds no exported method.
type Taped[T interface{ Of(http.RoundTripper) Tape }] struct{}

func (Taped[T]) tape(transport http.RoundTripper) Tape {
	var tapes T
	return tapes.Of(transport)
}

// TapeOf returns the tape that transport has or is, or nil.
func TapeOf(transport http.RoundTripper) Tape {
	switch t := transport.(type) {
	case interface{ tape(http.RoundTripper) Tape }:
		return t.tape(transport)
	case Tape:
		return t
	}
	return nil
}
