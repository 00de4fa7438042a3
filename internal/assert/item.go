package assert

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/model"
)

// An Item is what one record is made from: a whole body, a JSON value, or an element.
type Item struct {
	*document
	element bool
}

// NewItems returns an item for each member of a list, none for null, and one for any other value.
func NewItems(value any) []Item {
	values, isList := value.([]any)
	if !isList && value != nil {
		values = []any{value}
	}
	items := make([]Item, len(values))
	for i, v := range values {
		if element, ok := v.(*markup.Document); ok {
			text := element.Text()
			items[i] = Item{&document{text: text, parsed: true, value: text, markup: element}, true}
		} else {
			items[i] = Item{document: &document{text: jsonv.Text(v), parsed: true, isJSON: true, value: v}}
		}
	}
	return items
}

// Items returns what a selector other than an expression picks, in the body or
// in every event or message. Nil picks those themselves.
func (o *Outcome) Items(each *model.Selector) ([]Item, error) {
	if each != nil && !looksAtBody(each) {
		value, found, err := o.Select(each)
		if !found {
			return nil, err
		}
		return NewItems(value), nil
	}
	if o.Omitted {
		return nil, errors.New(reasonOmitted)
	}
	documents := o.items
	if !o.IsStream() {
		documents = []*document{&o.body}
		// An error page in place of JSON must not pass for an empty list.
		if o.body.Value(); each != nil && each.Kind == model.ByPath && !o.body.isJSON && o.body.text != "" && !o.body.tooDeep {
			return nil, errors.New("a JSONPath needs a JSON body")
		}
	}
	var items []Item
	for _, d := range documents {
		more, err := d.each(each)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

func looksAtBody(s *model.Selector) bool {
	return s.Kind != model.ByStatus && s.Kind != model.ByHeader && s.Kind != model.ByCookie
}

func (d *document) each(s *model.Selector) ([]Item, error) {
	switch {
	case s == nil:
		return []Item{{document: d}}, nil
	case s.Kind == model.ByPath:
		value, found, err := d.pick(s)
		if !found {
			return nil, err
		}
		return NewItems(value), nil
	case s.Kind == model.ByRegex:
		matches, err := s.Regex.FindAll(d.text)
		texts := []any{}
		for _, at := range matches {
			if at[2*s.Group] >= 0 {
				texts = append(texts, d.text[at[2*s.Group]:at[2*s.Group+1]])
			}
		}
		return NewItems(texts), err
	}
	if err := d.parseMarkup(); err != nil {
		return nil, err
	}
	matches, err := s.Markup.Each(d.markup)
	return NewItems(matches), err
}

// Field returns what a selector other than an expression picks in an item of o, or nil.
func (o *Outcome) Field(item Item, s *model.Selector) (value any, err error) {
	found := true
	switch {
	case !looksAtBody(s):
		value, found, err = o.Select(s)
	case s.Kind == model.ByPath && item.text == "" && item.isJSON:
		value, found, err = s.Path.Select(item.value)
	case s.Kind != model.ByText:
		value, found, err = item.pick(s)
	case s.Attr == "":
		value = strings.TrimSpace(item.text)
	case item.element:
		value, found = item.markup.Attr(s.Attr)
	default:
		err = errors.New("attr alone needs an element; select one with css or xpath under each")
	}
	if !found || err != nil {
		return nil, err
	}
	return value, nil
}

// matched returns a visit's exchanges as expressions see them.
func (o *Outcome) matched() []any {
	if o.exchanges != nil {
		return o.exchanges
	}
	o.exchanges = make([]any, len(o.Matched))
	for i, m := range o.Matched {
		body, err := jsonv.Parse(strings.TrimPrefix(m.Body, "\uFEFF"))
		if err != nil {
			body = m.Body
		}
		o.exchanges[i] = &jsonv.Object{Members: []jsonv.Member{
			{Key: "url", Value: m.URL}, {Key: "method", Value: m.Method}, {Key: "status", Value: jsonv.Int(m.Status)}, {Key: "body", Value: body},
		}}
	}
	return o.exchanges
}
