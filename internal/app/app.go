// Package app holds what all commands share: the process, the project with its
// config and masker, the loader of flows and the live transport. The packages
// below it wire those into commands, for every front end.
package app

import (
	"errors"
	"fmt"
	"io"
)

// A System is what a job may use of the process.
type System struct {
	Stdout, Stderr Stream
	LookupEnv      func(name string) (string, bool)
	Version        string

	fence *fence // nil unless confined
}

// A Stream is an output, and whether a person is looking at it.
type Stream struct {
	io.Writer
	Terminal bool
}

// Color reports whether text for stream should be coloured.
func (s System) Color(stream Stream) bool {
	if force := s.Getenv("FORCE_COLOR"); force != "" {
		return force != "0" && force != "false"
	}
	return stream.Terminal && s.Getenv("NO_COLOR") == "" && s.Getenv("TERM") != "dumb"
}

// Getenv returns an environment variable, or "".
func (s System) Getenv(name string) string {
	value, _ := s.LookupEnv(name)
	return value
}

// A UsageError is a request that makes no sense, or selects nothing.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return &UsageError{fmt.Sprintf(format, args...)} }

// ErrInvalid means that files have problems, which have been shown.
var ErrInvalid = errors.New("some files are invalid")
