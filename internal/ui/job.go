package ui

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
)

const maxInput = 1 << 20

// A job answers a request with a value, which is sent as JSON.
type job func(*http.Request) (any, error)

func (j job) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := j(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		value = newFailure(err)
	}
	_ = json.NewEncoder(w).Encode(value) // the page has gone
}

// A failure is an error of package app, which has masked it.
type failure struct {
	Error    string    `json:"error"`
	Problems []finding `json:"problems,omitempty"`
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Error: err.Error()}
	problems, _ := errors.AsType[source.Problems](err)
	for _, p := range problems {
		f.Problems = append(f.Problems, finding{Verdict: "error", Message: p.Message, Hint: p.Hint, At: newPlace(p.Location)})
	}
	return f
}

// input reads a request's body. An unknown key is an error, so that no option is ever silently dropped.
func input[T any](r *http.Request) (in T, err error) {
	decoder := json.NewDecoder(io.LimitReader(r.Body, maxInput))
	decoder.DisallowUnknownFields()
	return in, decoder.Decode(&in)
}

// number returns a query parameter, and 0 if it is no whole number.
func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return n
}

// writingTo returns the system for a job that prints what the page needs.
func (s *server) writingTo(stdout io.Writer) app.System {
	system := s.system
	system.Stdout = app.Stream{Writer: stdout}
	return system
}

func (s *server) admitCassette(name string) error {
	if name == "" {
		return app.Usagef("choose a cassette")
	}
	return s.system.Admit(name, tape.Path(name))
}
