// Package assert selects values from the outcome of a step and checks them.
// Every kind of step yields the same [Outcome], so this is written once.
package assert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/model"
)

// An Outcome is an answer with its readings, each made once and only when asked for.
type Outcome struct {
	*exchange.Answer
	Duration time.Duration
	Replayed bool
	Cookie   func(name string) (string, bool)

	body      document
	items     []*document
	exchanges []any // of a visit
}

// A document is text that selectors look into.
type document struct {
	text, contentType string
	parsed, isJSON    bool
	tooDeep           bool
	value             any
	markup            *markup.Document
}

// NewOutcome returns the outcome that has answer.
func NewOutcome(answer *exchange.Answer) *Outcome {
	o := &Outcome{Answer: answer, body: document{text: strings.TrimPrefix(answer.Text, "\uFEFF"), contentType: answer.ContentType()}}
	for _, e := range answer.Events {
		o.items = append(o.items, &document{text: e.Data, contentType: "application/json"})
	}
	for _, text := range answer.Messages {
		o.items = append(o.items, &document{text: text, contentType: "application/json"})
	}
	return o
}

// IsStream reports whether the outcome has events or messages in place of a body.
func (o *Outcome) IsStream() bool { return o.Events != nil || o.Messages != nil }

// BodyText returns the body as text.
func (o *Outcome) BodyText() string { return o.body.text }

// IsJSON reports whether the body's value is parsed JSON.
func (o *Outcome) IsJSON() bool {
	if o.body.parsed {
		return o.body.isJSON
	}
	return content.IsJSON(o.body.contentType) && jsonv.Valid(o.body.text)
}

// Value returns the parsed JSON if the text is declared as JSON and parses, and else the text.
func (d *document) Value() any {
	if !d.parsed {
		d.parsed, d.value = true, d.text
		if content.IsJSON(d.contentType) {
			value, err := jsonv.Parse(d.text)
			if d.isJSON, d.tooDeep = err == nil, errors.Is(err, jsonv.ErrTooDeep); d.isJSON {
				d.value = value
			}
		}
	}
	return d.value
}

var errTooDeep = fmt.Errorf("the body is %w", jsonv.ErrTooDeep)

func (d *document) pick(s *model.Selector) (any, bool, error) {
	switch s.Kind {
	case model.ByPath:
		value := d.Value()
		if d.tooDeep {
			return nil, false, errTooDeep
		}
		value, found, err := s.Path.Select(value)
		return value, found && d.text != "", err // in an empty body, even $ is missing
	case model.ByRegex:
		at, err := s.Regex.Find(d.text)
		if at == nil || at[2*s.Group] < 0 {
			return nil, false, err
		}
		return d.text[at[2*s.Group]:at[2*s.Group+1]], true, nil
	}
	if err := d.parseMarkup(); err != nil {
		return nil, false, err
	}
	return s.Markup.Select(d.markup)
}

func (d *document) parseMarkup() (err error) {
	if d.markup == nil {
		d.markup, err = markup.Parse(d.text, d.contentType)
	}
	return err
}

// pickItem is pick for an event or a message, where a path needs JSON.
func (d *document) pickItem(s *model.Selector) (any, bool, error) {
	if s == nil {
		return d.text, true, nil
	}
	if d.Value(); s.Kind == model.ByPath && !d.isJSON {
		return nil, false, nil
	}
	return d.pick(s)
}

// Select returns what a selector other than an expression picks. In a stream,
// that is the value in the first event or message that has one.
func (o *Outcome) Select(s *model.Selector) (value any, found bool, err error) {
	switch s.Kind {
	case model.ByStatus:
		return jsonv.Int(o.Status), true, nil
	case model.ByHeader:
		values := o.Header.Values(s.Text.Source())
		return strings.Join(values, ", "), values != nil, nil
	case model.ByCookie:
		value, found = o.Cookie(s.Text.Source())
		return value, found, nil
	}
	if !o.IsStream() {
		return o.body.pick(s)
	}
	for _, item := range o.items {
		if value, found, err = item.pickItem(s); found || err != nil {
			break
		}
	}
	return value, found, err
}

// Variable returns one of the names by which expressions see the outcome.
func (o *Outcome) Variable(name string) (any, bool) {
	switch name {
	case "status":
		return jsonv.Int(o.Status), true
	case "duration":
		return o.milliseconds(), true
	case "text":
		return o.body.text, true
	case "body":
		return o.body.Value(), true
	case "headers":
		headers := &jsonv.Object{}
		for _, name := range slices.Sorted(maps.Keys(o.Header)) {
			headers.Members = append(headers.Members, jsonv.Member{Key: strings.ToLower(name), Value: strings.Join(o.Header[name], ", ")})
		}
		return headers, true
	case "matched":
		return o.matched(), o.Matched != nil
	case "events":
		events := []any{}
		for i, e := range o.Events {
			events = append(events, &jsonv.Object{Members: []jsonv.Member{{Key: "event", Value: e.Event}, {Key: "id", Value: e.ID}, {Key: "data", Value: o.items[i].Value()}}})
		}
		return events, true
	case "messages":
		messages := []any{}
		for i := range o.Messages {
			messages = append(messages, o.items[i].Value())
		}
		return messages, true
	}
	return nil, false
}

func (o *Outcome) milliseconds() jsonv.Number {
	return jsonv.Number(strconv.FormatFloat(float64(o.Duration.Microseconds())/1000, 'f', -1, 64))
}
