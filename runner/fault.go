package runner

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
)

// The runner's own values of StepError.Code.
const (
	codeUnresolved      = "unresolved"
	codeUnsetEnv        = "unresolved.env"
	codeInvalid         = "invalid"
	codeMaskedCondition = "masked"
	codeCapture         = "capture"
	codeAuth            = "auth"
	codeFile            = "file"
	codeTooLarge        = "response-too-large"
	codeRedirects       = "too-many-redirects"
	codeInterrupted     = "interrupted"
	codeNotSent         = "not-sent"
)

// A fault is why a step could not run. Its text is masked when it is reported.
type fault struct {
	code, message string
	details       []string
	at            flow.Location
}

func (f *fault) Error() string { return f.message }

// locate returns err as a fault, placed at a location unless it has one. Nil stays nil.
func locate(err error, at flow.Location) error {
	if err == nil || errors.Is(err, exchange.ErrRedraw) {
		return err
	}
	f := &fault{code: codeInvalid, message: err.Error()}
	if own, ok := errors.AsType[*fault](err); ok {
		*f = *own
	} else if foreign, ok := errors.AsType[exchange.Fault](err); ok {
		f.code, f.message, f.details = foreign.Fault()
	}
	if f.at.File == "" {
		f.at = at
	}
	return f
}

func (x *execution) stepError(err error, reveal bool) *StepError {
	f, _ := errors.AsType[*fault](locate(err, flow.Location{File: x.result.File}))
	e := &StepError{Code: f.code, Message: f.message, Details: slices.Clone(f.details), At: f.at}
	if !reveal {
		e.Message = x.masker.Hunt(e.Message)
		for i, detail := range e.Details {
			e.Details[i] = x.masker.Hunt(detail)
		}
	}
	return e
}
