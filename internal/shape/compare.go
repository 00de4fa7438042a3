package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
)

// A Kind says how two answers differ at one place.
type Kind string

// The kinds of difference. Value comes only from [CompareValues].
const (
	Status  Kind = "status"
	Added   Kind = "added"
	Removed Kind = "removed"
	Type    Kind = "type"
	Null    Kind = "null"
	Length  Kind = "length"
	Value   Kind = "value"
)

// A Difference is one finding.
type Difference struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`

	Path      string   `json:"-"` // "" for Status
	NewFields []string `json:"-"` // the paths of the fields that it makes appear
}

// An Answer is what is compared of a response.
type Answer struct {
	Status int
	Shape  any
}

// Options say which differences do not count.
type Options struct {
	Ignore    diff.Ignore
	NoLengths bool
}

// Compare returns the difference in status, or if there is none, those in shape.
func Compare(before, after Answer, options Options) []Difference {
	if before.Status != after.Status {
		return []Difference{statusDifference(before.Status, after.Status)}
	}
	sketchOf := func(s any) any {
		if s == nil {
			return "no body"
		}
		return options.Ignore.Strip(sketch(s, !options.NoLengths))
	}
	var found []Difference
	for _, c := range diff.Values(sketchOf(before.Shape), sketchOf(after.Shape), diff.Options{Same: mayBeSame, Positional: true}) {
		found = append(found, describe(c))
	}
	return found
}

func statusDifference(before, after int) Difference {
	return Difference{Kind: Status, Text: fmt.Sprintf("status was %d, now %d", before, after)}
}

// sketch turns a shape into a value with the same paths as the answer's own.
// A list becomes its item, nil if that is unknown, followed by its length.
func sketch(s any, withLengths bool) any {
	fields, item, length, isList := parts(s)
	switch {
	case isList && withLengths:
		return []any{sketch(item, true), length}
	case isList:
		return []any{sketch(item, false)}
	case fields == nil:
		return s
	}
	sketched := &jsonv.Object{Members: slices.Clone(fields.Members)}
	for i := range sketched.Members {
		sketched.Members[i].Value = sketch(fields.Members[i].Value, withLengths)
	}
	return sketched
}

func mayBeSame(before, after any) bool {
	if before == nil || after == nil {
		return true
	}
	a, _ := before.(string)
	b, _ := after.(string)
	return covers(a, b) && covers(b, a)
}

// covers reports whether each of the types in b may be one of those in a.
func covers(a, b string) bool {
	maskable := func(name string) bool { return name == masked || name == "string" || name == "number" }
	return b != "" && !slices.ContainsFunc(strings.Split(b, "|"), func(wanted string) bool {
		return !slices.ContainsFunc(strings.Split(a, "|"), func(name string) bool {
			return name == wanted || (name == masked || wanted == masked) && maskable(name) && maskable(wanted)
		})
	})
}

func describe(c diff.Change) Difference {
	path := strings.ReplaceAll(c.Path, "[0]", "[*]")
	before, after := nameOf(c.Old), nameOf(c.New)
	_, isLength := c.Old.(jsonv.Number)
	switch {
	case c.Kind == diff.Added:
		return Difference{Added, fmt.Sprintf("%s is new (%s)", path, after), path, []string{path}}
	case c.Kind == diff.Removed:
		return Difference{Removed, fmt.Sprintf("%s is gone (was %s)", path, before), path, nil}
	case isLength:
		path = strings.TrimSuffix(path, "[1]")
		return Difference{Length, fmt.Sprintf("%s had length %s, now %s", path, before, after), path, nil}
	}
	d := Difference{Type, fmt.Sprintf("%s was %s, now %s", path, before, after), path, fieldsIn(path, c.New)}
	if before == "null" || after == "null" {
		d.Kind = Null
	}
	return d
}

func nameOf(sketched any) string {
	switch sketched.(type) {
	case *jsonv.Object, []any:
		return jsonv.TypeName(sketched)
	}
	return jsonv.Text(sketched)
}

// fieldsIn returns the paths of the outermost fields of a sketch.
func fieldsIn(path string, sketched any) (paths []string) {
	switch v := sketched.(type) {
	case []any:
		return fieldsIn(path+"[*]", v[0])
	case *jsonv.Object:
		for _, m := range v.Members {
			paths = append(paths, jsonv.MemberPath(path, m.Key))
		}
	}
	return paths
}

// NewFields returns the paths of the fields that the differences make appear. It is never nil.
func NewFields(differences []Difference) []string {
	paths := []string{}
	for _, d := range differences {
		paths = append(paths, d.NewFields...)
	}
	return paths
}

// CompareValues returns the differences in status and in body between two masked answers.
func CompareValues(before, after *exchange.Answer, ignore diff.Ignore) []Difference {
	var found []Difference
	if before.Status != after.Status {
		found = append(found, statusDifference(before.Status, after.Status))
	}
	if before.Omitted || after.Omitted {
		return append(found, Difference{Kind: Value, Path: "$", Text: "$ cannot be compared: it is binary, held a secret, and was left out"})
	}
	show := func(v any) string { return printable.Cut(jsonv.Compact(v), 120) }
	for _, c := range diff.Values(ignore.Strip(valueOf(before)), ignore.Strip(valueOf(after)), diff.Options{}) {
		d := Difference{Kind: Value, Path: c.Path, Text: fmt.Sprintf("%s was %s, now %s", c.Path, show(c.Old), show(c.New))}
		switch c.Kind {
		case diff.Added:
			d.Kind, d.Text = Added, fmt.Sprintf("%s is new: %s", c.Path, show(c.New))
		case diff.Removed:
			d.Kind, d.Text = Removed, fmt.Sprintf("%s is gone: was %s", c.Path, show(c.Old))
		}
		found = append(found, d)
	}
	return found
}

// valueOf gives a stream as the list of its items, and text of several lines as the list of those.
func valueOf(a *exchange.Answer) any {
	if a.Matched != nil {
		return visit(valueOf(&exchange.Answer{Text: a.Text}), a.Matched)
	}
	texts := slices.Clone(a.Messages)
	for _, e := range a.Events {
		texts = append(texts, strings.TrimPrefix(e.Event+": "+e.Data, ": "))
	}
	body, _ := Body(a)
	switch text, _ := body.(string); {
	case a.Binary != nil && !a.DeclaresText():
		return fmt.Sprintf("[%d bytes with SHA-256 %.12s]", len(a.Binary), exchange.Hash(a.Binary))
	case texts == nil && strings.Contains(strings.TrimSuffix(text, "\n"), "\n"):
		texts = strings.Split(text, "\n")
	case texts == nil:
		return body
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}
