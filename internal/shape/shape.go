// Package shape describes the structure of an answer without its values, and
// says how two answers differ.
//
// A shape is a jsonv value: the name of a scalar's type, {"object": {key: shape}},
// or {"array": shape or null, "length": n}. An answer without a body has the shape nil.
package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
)

const (
	sampled = 20 // items of a list

	// maxDepth keeps a shape, which nests twice as deep as its value, readable from a file.
	maxDepth = 90

	// masked is the type of a value that a mask stands for: a string or a number.
	masked = "masked"
)

// Body returns an answer's JSON value, or else its text. It is not present if it is empty.
// An object or a list counts under any media type, as many servers declare none.
func Body(a *exchange.Answer) (body any, present bool) {
	text := strings.TrimPrefix(a.Text, "\uFEFF")
	if start := strings.TrimSpace(text); content.IsJSON(a.ContentType()) || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if value, err := jsonv.Parse(text); err == nil {
			return value, true
		}
	}
	return text, text != "" || len(a.Binary) > 0 || a.Omitted
}

// Of returns the shape of a jsonv value.
func Of(v any) any { return typer(jsonv.TypeName).ofAll([]any{v}, 0) }

// OfAnswer returns the shape of an answer as it came. Keys may be data, so each passes through hide.
func OfAnswer(a *exchange.Answer, hide func(string) string) any {
	return HideKeys(typer(jsonv.TypeName).ofAnswer(a), hide)
}

// OfMasked is [OfAnswer] for an answer in which masks stand for values.
func OfMasked(a *exchange.Answer, hide func(string) string) any {
	typeOf := func(scalar any) string {
		text, _ := scalar.(string)
		if name, isMask := masktext.Is(text); isMask && (name != "" || a.Bare) && !slices.Contains(a.Lookalikes, name) {
			return masked
		}
		return jsonv.TypeName(scalar)
	}
	return HideKeys(typer(typeOf).ofAnswer(a), hide)
}

// A typer names the type of a scalar.
type typer func(scalar any) string

// ofAnswer takes a stream for the list of its items.
func (typeOf typer) ofAnswer(a *exchange.Answer) any {
	body, present := Body(a)
	if a.Events != nil || a.Messages != nil {
		body, present = streamItems(a), true
	} else if a.Matched != nil {
		body, present = visit(body, a.Matched), true
	}
	if !present {
		return nil
	}
	return typeOf.ofAll([]any{body}, 0)
}

// visit returns a page's document together with what the page fetched.
func visit(document any, fetches []exchange.Fetch) any {
	matched := make([]any, len(fetches))
	for i, fetch := range fetches {
		body, _ := Body(&exchange.Answer{Text: fetch.Body})
		matched[i] = &jsonv.Object{Members: []jsonv.Member{
			{Key: "method", Value: fetch.Method}, {Key: "url", Value: fetch.URL}, {Key: "status", Value: jsonv.Int(fetch.Status)}, {Key: "body", Value: body},
		}}
	}
	return &jsonv.Object{Members: []jsonv.Member{{Key: "document", Value: document}, {Key: "matched", Value: matched}}}
}

func streamItems(a *exchange.Answer) []any {
	texts := slices.Clone(a.Messages)
	for _, e := range a.Events {
		texts = append(texts, e.Data)
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i], _ = Body(&exchange.Answer{Text: text})
	}
	return items
}

// ofAll returns one shape for the values that stand at one place. Their order
// does not count: objects beat lists, those beat scalars, and any beats null.
func (typeOf typer) ofAll(values []any, depth int) any {
	var keys, types []string
	var members map[string][]any
	var items []any
	length := -1
	for _, v := range values {
		switch v := v.(type) {
		case nil:
		case *jsonv.Object:
			if members == nil {
				members = map[string][]any{}
			}
			for _, m := range v.Members {
				if members[m.Key] == nil {
					keys = append(keys, m.Key)
				}
				members[m.Key] = append(members[m.Key], m.Value)
			}
		case []any:
			items, length = append(items, v[:min(len(v), sampled)]...), max(length, len(v))
		default:
			types = append(types, typeOf(v))
		}
	}
	switch {
	case depth == maxDepth && (members != nil || length >= 0):
		return object(&jsonv.Object{})
	case members != nil:
		fields := &jsonv.Object{}
		for _, key := range keys {
			fields.Members = append(fields.Members, jsonv.Member{Key: key, Value: typeOf.ofAll(members[key], depth+1)})
		}
		return object(fields)
	case length == 0:
		return array(nil, jsonv.Int(0))
	case length > 0:
		return array(typeOf.ofAll(items, depth+1), jsonv.Int(length))
	case types == nil:
		return "null"
	}
	slices.Sort(types)
	return strings.Join(slices.Compact(types), "|")
}

func object(fields *jsonv.Object) any {
	return &jsonv.Object{Members: []jsonv.Member{{Key: "object", Value: fields}}}
}

func array(item, length any) any {
	list := &jsonv.Object{Members: []jsonv.Member{{Key: "array", Value: item}}}
	if length != nil {
		list.Set("length", length)
	}
	return list
}

// parts takes a shape apart. An object has fields; a list may lack its item and its length.
func parts(s any) (fields *jsonv.Object, item, length any, isList bool) {
	wrapper, _ := s.(*jsonv.Object)
	inner, _ := wrapper.Get("object")
	fields, _ = inner.(*jsonv.Object)
	item, isList = wrapper.Get("array")
	length, _ = wrapper.Get("length")
	return fields, item, length, isList
}

// HideKeys passes each key through hide. Masks become bare ones, as their names and
// numbers differ from run to run. The rest of a key stays, to tell it from others.
func HideKeys(s any, hide func(string) string) any {
	fields, item, length, isList := parts(s)
	switch {
	case isList:
		return array(HideKeys(item, hide), length)
	case fields == nil:
		return s
	}
	hidden := make([]jsonv.Member, len(fields.Members))
	for i, m := range fields.Members {
		hidden[i] = jsonv.Member{Key: withBareMasks(hide(m.Key)), Value: HideKeys(m.Value, hide)}
	}
	return object(jsonv.NewObject(hidden))
}

// withBareMasks keeps what stands before a key's first mask and after its last.
// Text between two bare masks would read as the name of one.
func withBareMasks(key string) string {
	spans := masktext.Find(key)
	if len(spans) == 0 {
		return key
	}
	return key[:spans[0].Start] + masktext.Bare + key[spans[len(spans)-1].End:]
}

// Check reports what is wrong with a shape that was read from a file.
func Check(s any) error { return check(s, "$") }

func check(s any, path string) error {
	fields, item, length, isList := parts(s)
	wrapper, _ := s.(*jsonv.Object)
	_, counted := length.(jsonv.Number)
	switch {
	case fields != nil && len(wrapper.Members) == 1:
		for _, m := range fields.Members {
			if err := check(m.Value, jsonv.MemberPath(path, m.Key)); err != nil {
				return err
			}
		}
		return nil
	case isList && (len(wrapper.Members) == 1 || len(wrapper.Members) == 2 && counted):
		if item == nil {
			return nil
		}
		return check(item, path+"[*]")
	}
	names, _ := s.(string)
	for name := range strings.SplitSeq(names, "|") {
		if !slices.Contains([]string{"string", "number", "boolean", "null", masked}, name) {
			return fmt.Errorf(`the shape at %s must be string, number, boolean, "null", {object: {...}} or {array: ...}`, path)
		}
	}
	return nil
}
