package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/reprise/reprise/internal/jsonv"
)

// A Violation is one fault in a value.
type Violation struct {
	Path    string   // such as $.a[0]
	Pointer []string // the same place, as keys and indexes
	Keyword string   // "" if the value could not be checked at all

	// Message completes a sentence that starts with Path. It may name the
	// value's keys, but never quotes a string or number of it.
	Message string

	Origin   any           // see [Graph.Lazy]
	Branches [][]Violation // of an anyOf or oneOf that nothing matched: the faults under each alternative, without Path
}

// Validate returns the faults of v, a jsonv value, sorted by path. A failed
// anyOf, oneOf, not or contains is one fault. So is a value that cannot be
// checked, as when a pattern runs out of time.
func (s *Schema) Validate(v any) []Violation {
	instance, err := plain(v)
	origin := s.origin
	if err == nil {
		origin, err = s.validate(instance)
	}
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Violation{{Path: "$", Message: "cannot be checked: " + err.Error(), Origin: origin}}
	}
	violations := sorted(collect(nil, failure, nil, true))
	from(s.origin, violations)
	for i := range violations {
		violations[i].Path = path(instance, violations[i].Pointer)
	}
	return violations
}

func (s *Schema) validate(instance any) (origin any, err error) {
	compiled, err := s.compiled()
	if err != nil {
		return s.origin, err
	}
	s.graph.mu.Lock()
	defer s.graph.mu.Unlock()
	s.graph.steps = baseSteps + stepsPerValue*countValues(instance)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			origin, err = cmp.Or(cause.origin, s.origin), cause.err
		default:
			panic(cause)
		}
	}()
	return s.origin, compiled.Validate(instance)
}

// collect appends the leaves of e, at least one. outer is where its parent failed.
func collect(found []Violation, e *jsonschema.ValidationError, outer []string, detailed bool) []Violation {
	add := func(pointer []string, keyword, message string) {
		found = append(found, Violation{Pointer: pointer, Keyword: keyword, Message: message})
	}
	lacks := func(keyword string, names []string, reason string) {
		for _, name := range names {
			add(e.InstanceLocation, keyword, "lacks the required property "+spellName(name)+reason)
		}
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			found = collect(found, cause, e.InstanceLocation, detailed)
		}
	case within:
		before := len(found)
		found = collect(found, e.Causes[0], e.InstanceLocation, detailed)
		from(k.origin, found[before:])
	case *kind.Required:
		lacks("required", k.Missing, "")
	case *kind.DependentRequired:
		lacks("dependentRequired", k.Missing, ", which goes with "+spellName(k.Prop))
	case *kind.Dependency:
		lacks("dependencies", k.Missing, ", which goes with "+spellName(k.Prop))
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			add(e.InstanceLocation, "additionalProperties", "has the unexpected property "+spellName(name))
		}
	case *kind.PropertyNames:
		add(outer, "propertyNames", "has the property "+spellName(k.Property)+", whose name is not allowed")
	default:
		keyword, message := describe(k)
		v := Violation{Pointer: e.InstanceLocation, Keyword: keyword, Message: message}
		if keyword == "anyOf" || keyword == "oneOf" {
			for _, cause := range e.Causes {
				v.Branches = append(v.Branches, sorted(collect(nil, cause, e.InstanceLocation, false)))
			}
		}
		if detailed {
			v.Message += alternatives(v)
		}
		found = append(found, v)
	}
	return found
}

// alternatives gives the first fault under each branch of an anyOf or oneOf, if they are few.
func alternatives(v Violation) string {
	const most = 4
	if len(v.Branches) == 0 || len(v.Branches) > most {
		return ""
	}
	reasons := make([]string, len(v.Branches))
	for i, branch := range v.Branches {
		first, subject := branch[0], ""
		for _, name := range first.Pointer[len(v.Pointer):] {
			subject += "." + spellName(name)
		}
		reasons[i] = fmt.Sprintf("(%d) %s %s", i+1, cmp.Or(strings.TrimPrefix(subject, "."), "it"), first.Message)
	}
	return ": " + strings.Join(reasons, "; ")
}

// sorted also drops repeats. The validator walks objects in random order.
func sorted(violations []Violation) []Violation {
	order := func(a, b Violation) int {
		return cmp.Or(slices.CompareFunc(a.Pointer, b.Pointer, compareSteps), strings.Compare(a.Keyword, b.Keyword), strings.Compare(a.Message, b.Message))
	}
	slices.SortFunc(violations, order)
	return slices.CompactFunc(violations, func(a, b Violation) bool { return order(a, b) == 0 })
}

// compareSteps puts indexes first, in numeric order.
func compareSteps(a, b string) int {
	rank := func(step string) int {
		if strings.Trim(step, "0123456789") == "" {
			return len(step)
		}
		return maxDigits
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

func path(instance any, pointer []string) string {
	path := "$"
	for _, step := range pointer {
		switch v := instance.(type) {
		case map[string]any:
			path, instance = jsonv.MemberPath(path, step), v[step]
		case []any:
			i, _ := strconv.Atoi(step)
			path, instance = jsonv.ItemPath(path, i), v[i]
		}
	}
	return path
}
