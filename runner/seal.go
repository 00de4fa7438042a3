package runner

import (
	"slices"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/source"
)

// A seal remembers how a flow's results were masked, so that a secret learnt
// afterwards can be masked in them too.
type seal struct {
	masker *masking.Masker
	late   int
}

// reseal masks what has become secret since the results were made.
func (f *FlowResult) reseal() {
	masker := f.sealed.masker
	if masker == nil {
		return
	}
	late := masker.Late()
	for _, step := range f.Steps {
		if late != f.sealed.late {
			masker.HuntStream(step.Response.items()...)
			step.mapText(masker.Hunt)
		}
		// A source line is no text that the masker has seen, so it cannot count as late.
		step.eachLocation(func(at *flow.Location) { *at = source.Masked(*at, masker.Excerpt) })
	}
	f.sealed.late = late
}

// items returns the texts over which a stream may have split a secret.
func (r *Response) items() (items []*string) {
	if r == nil {
		return nil
	}
	if r.Body != nil && masking.HasItems(r.Body.Text) {
		items = append(items, &r.Body.Text)
	}
	for i := range r.Events {
		items = append(items, &r.Events[i].Data)
	}
	for i := range r.Messages {
		items = append(items, &r.Messages[i])
	}
	return items
}

func (s *StepResult) eachLocation(visit func(*flow.Location)) {
	for i := range s.Checks {
		if s.Checks[i].At.Text != "" {
			visit(&s.Checks[i].At)
		}
	}
	if s.Error != nil {
		visit(&s.Error.At)
	}
}

// mapText replaces every text of the step that came from a value.
func (s *StepResult) mapText(change func(string) string) {
	each := func(texts ...*string) {
		for _, text := range texts {
			*text = change(*text)
		}
	}
	list := func(texts []string) {
		for i := range texts {
			each(&texts[i])
		}
	}
	message := func(headers []Header, body *Body) {
		for i := range headers {
			each(&headers[i].Value)
		}
		if body != nil {
			each(&body.Text)
		}
	}
	list(s.Redirects)
	if r := s.Request; r != nil {
		each(&r.URL, &r.Curl)
		message(r.Headers, r.Body)
	}
	if r := s.Response; r != nil {
		message(r.Headers, r.Body)
		list(r.Messages)
		for i := range r.Events {
			each(&r.Events[i].Event, &r.Events[i].ID, &r.Events[i].Data)
		}
	}
	for i := range s.Checks {
		c := &s.Checks[i]
		each(&c.Message, &c.Want, &c.Got)
		list(c.Details)
	}
	for _, record := range hidden.In(s).Records {
		for i := range record.Fields {
			each(&record.Fields[i].JSON)
		}
	}
	if s.Error != nil {
		each(&s.Error.Message)
		list(s.Error.Details)
	}
}

func (f *FlowResult) dropPassed() {
	for _, step := range f.Steps {
		if step.Status == Passed {
			step.Request, step.Response = nil, nil
			step.Checks = slices.Clone(slices.DeleteFunc(step.Checks, func(c Check) bool { return c.Verdict == Held }))
		}
	}
	if hidden.In(f).Unmasked != nil {
		hidden.In(f).Unmasked.dropPassed()
	}
}
