package assert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/veil"
)

// This file finds the selections that masks lead astray without showing in what is selected.

// FiltersOnMask reports whether a path's filter compares a member that is a mask,
// as $[?@.role=='admin'] does once "admin" is a secret. A filter that holds a
// mask itself compares like with like.
func (o *Outcome) FiltersOnMask(s *model.Selector, v *veil.Veil) bool {
	if s.Kind != model.ByPath {
		return false
	}
	_, filter, found := strings.Cut(s.Text.Source(), "?")
	if !found || v.Hides(filter) || !v.Hides(o.body.text) {
		return false
	}
	return v.HiddenMember(o.body.Value(), func(name string) bool {
		member := `[.'"]` + regexp.QuoteMeta(name) + `(['"]\])?`
		if name == template.Item {
			member = "@"
		}
		compared, err := regexp.MatchString(member+`\s*[=!<>,]|(?:[=<>]\s*|\w\()(@[\w.]*\[?)?`+member+`\s*[\])&|]`, filter)
		return compared || err != nil
	}) != ""
}

// CutsMask reports whether a regex selector takes a piece of a mask.
func (o *Outcome) CutsMask(s *model.Selector, v *veil.Veil) bool {
	if s.Kind != model.ByRegex {
		return false
	}
	for _, d := range append([]*document{&o.body}, o.items...) {
		if at, _ := s.Regex.Find(d.text); at != nil {
			return splitsMask(v.Spans(d.text), at[2*s.Group], at[2*s.Group+1])
		}
	}
	return false
}

// InspectsMask returns a member that e looks into, inside one of its operands, and that is a mask; or "".
func InspectsMask(e *template.Expr, operands []template.Operand, v *veil.Veil) string {
	names := e.Inspects()
	for _, op := range operands {
		if op.Computed || names == nil {
			continue
		}
		if name := v.HiddenMember(op.Value, func(name string) bool { return slices.Contains(names, name) }); name == template.Item {
			return "an item of " + op.Text
		} else if name != "" {
			return name + " in " + op.Text
		}
	}
	return ""
}
