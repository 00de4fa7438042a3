package assert

import (
	"strings"

	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/shape"
)

// shape holds if the body has no field that the wanted shape lacks.
func (m matcher) shape(o *Outcome) Result {
	if o.IsStream() {
		return Result{Verdict: Broken, Reason: "a stream has no body"}
	}
	body, _ := shape.Body(o.Answer)
	_, isText := body.(string)
	if _, scalar := m.Want.(string); !scalar && isText && !o.IsJSON() {
		return Result{Verdict: Broken, Reason: "the body is not JSON, so its fields cannot be seen"}
	}
	var r Result
	var fresh []any
	for _, path := range shape.NewFields(shape.Compare(shape.Answer{Shape: m.Want}, shape.Answer{Shape: shape.Of(body)}, shape.Options{NoLengths: true})) {
		if m.veil.Hides(path) {
			r.Verdict = max(r.Verdict, Unknown)
		} else {
			r.Verdict, fresh = Broken, append(fresh, path)
		}
	}
	r.Got, r.Found = fresh, fresh != nil
	return r.explained()
}

func describeShape(r Result, hide func(any) string) Description {
	switch {
	case r.Reason != "":
		return Description{Message: "shape: " + r.Reason}
	case r.Verdict != Broken:
		return Description{Message: "the body has no new field"}
	}
	got := hide(r.Got)
	return Description{Message: "shape: the body has new fields: " + printable.Cut(strings.Trim(got, "[]"), inReport), Got: reported(got)}
}
