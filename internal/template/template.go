// Package template parses and evaluates the placeholders and expressions of a flow.
//
// A placeholder is {{name}}, <<name>>, {{ expression }} or {{= expression }}.
// Only the last keeps its type, and only as a whole value. {{ "{{" }} writes
// literal braces. Values are those of package jsonv.
//
// Templates and expressions never change once built, so goroutines may share
// them. No error quotes the value of a variable, which may be a secret.
package template

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// A Template is text with placeholders.
type Template struct {
	source string
	texts  []string // texts[i] stands before exprs[i], and one more ends the template
	exprs  []*Expr
	typed  bool // the whole text is one {{= }}
}

// A Resolver gives the value of a placeholder, usually through [Expr.Eval].
type Resolver func(*Expr) (any, error)

// Literal returns a template that gives text, whatever it holds.
func Literal(text string) *Template { return &Template{source: text} }

// Source returns the text as written.
func (t *Template) Source() string { return t.source }

// Static returns the text of a template that has no placeholders.
func (t *Template) Static() (string, bool) {
	if len(t.exprs) > 0 {
		return "", false
	}
	return t.source, true
}

// Exprs returns the placeholders in order, a distinct one for each occurrence.
// The caller must not change the slice.
func (t *Template) Exprs() []*Expr { return t.exprs }

// Typed reports whether the whole text is one {{= }}, whose type [Render] keeps.
func (t *Template) Typed() bool { return t.typed }

// String fills in the placeholders from left to right: strings as they are,
// other values as compact JSON. Null is an error unless a plain name gave it.
func (t *Template) String(resolve Resolver) (string, error) {
	if len(t.exprs) == 0 {
		return t.source, nil
	}
	var buf [8]string
	pieces, size := append(buf[:0], t.texts[0]), 0
	for i, e := range t.exprs {
		v, err := resolve(e)
		if err != nil {
			return "", err
		}
		if v == nil && !e.IsName() {
			return "", fmt.Errorf("%s is null or missing; give a default with ??", e.source)
		}
		text := jsonv.Text(v)
		if size += len(text); size > maxSize {
			return "", errTooLarge
		}
		pieces = append(pieces, text, t.texts[i+1])
	}
	return strings.Join(pieces, ""), nil
}

// Render returns a copy of the jsonv value v with each *Template filled in, in
// document order.
func Render(v any, resolve Resolver) (any, error) { return render(v, resolve, 0, &exporter{}) }

// render bounds what the placeholders of a list or a map give together, since
// variables that each repeat the one before would multiply.
func render(v any, resolve Resolver, depth int, total *exporter) (any, error) {
	var err error
	switch v := v.(type) {
	case *Template:
		var filled any
		if v.typed {
			filled, err = resolve(v.exprs[0])
		} else {
			filled, err = v.String(resolve)
		}
		if err == nil && depth > 0 {
			total.value(filled, 0)
			err = total.err
		}
		if err != nil {
			return nil, err
		}
		return filled, nil
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = render(item, resolve, depth+1, total); err != nil {
				return nil, err
			}
		}
		return items, nil
	case *jsonv.Object:
		members := make([]jsonv.Member, len(v.Members))
		for i, m := range v.Members {
			members[i].Key = m.Key
			if members[i].Value, err = render(m.Value, resolve, depth+1, total); err != nil {
				return nil, err
			}
		}
		return &jsonv.Object{Members: members}, nil
	}
	return v, nil
}

// Exprs returns the placeholders of v in the order that [Render] resolves them.
func Exprs(v any) []*Expr { return appendExprs(nil, v) }

func appendExprs(exprs []*Expr, v any) []*Expr {
	switch v := v.(type) {
	case *Template:
		exprs = append(exprs, v.exprs...)
	case []any:
		for _, item := range v {
			exprs = appendExprs(exprs, item)
		}
	case *jsonv.Object:
		for _, m := range v.Members {
			exprs = appendExprs(exprs, m.Value)
		}
	}
	return exprs
}
