package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
)

// A value is kept twice: as it really is, and as a replay without secrets will
// have it. A flow is worked out on both at once. The real side goes on the
// wire; the shown side makes a cassette's keys and everything that is reported,
// so that a recording is found again by construction.
type value struct {
	real, shown any
	masked      bool // shown holds a mask
	blind       bool // so does real: the secret is not at hand
}

func plain(v any) value { return value{real: v, shown: v} }

// recorded returns a value that came from a cassette, masks and all.
func (x *execution) recorded(v any) value {
	masked := x.veil.HidesWithin(v)
	return value{v, v, masked, masked}
}

func blind(mask string) value { return value{mask, mask, true, true} }

// A scope is the variables of one place in a flow.
type scope struct {
	*execution
	frame    *frame
	owner    string           // a step's name, or a name for a part outside any request
	locals   map[string]value // item and index
	answer   *reply           // what assertions and captures look at
	captured map[string]value // by the step that is running
}

func (x *execution) scope(f *frame, owner string) *scope {
	return &scope{execution: x, frame: f, owner: owner}
}

// lookup returns a variable. If the flow has a default for it, it is optional.
func (s *scope) lookup(name string, optional bool) (value, bool, error) {
	if envName, ok := strings.CutPrefix(name, "env."); ok {
		v, found := s.env(envName, optional)
		return v, found, nil
	}
	if s.answer != nil {
		if v, found := s.answer.variable(name, &s.veil); found {
			return v, true, nil
		}
	}
	for _, variables := range []map[string]value{s.locals, s.captured, s.frame.captures, s.frame.inputs} {
		if v, found := variables[name]; found {
			return v, true, nil
		}
	}
	v, found, err := s.given(name)
	switch {
	case found || err != nil:
		return v, found, err
	case name == "steps":
		return plain(&s.frame.statuses), true, nil
	case name == "captures":
		return objectOf(s.frame.captures), true, nil
	case s.memory != nil && s.memory.Lost && !optional:
		return blind(masktext.Of(name)), true, nil // so that the request is reached, and reports the cassette
	}
	return value{}, false, nil
}

func objectOf(variables map[string]value) value {
	actual, shown := &jsonv.Object{}, &jsonv.Object{}
	all := value{real: actual, shown: shown}
	for _, name := range sortedKeys(variables) {
		v := variables[name]
		actual.Members = append(actual.Members, jsonv.Member{Key: name, Value: v.real})
		shown.Members = append(shown.Members, jsonv.Member{Key: name, Value: v.shown})
		all.masked, all.blind = all.masked || v.masked, all.blind || v.blind
	}
	return all
}

// given returns a variable from outside the steps: the data row, the command
// line or a recording of it, the flow's vars or the environment, in that order.
func (s *scope) given(name string) (v value, found bool, err error) {
	stored, wasStored := "", false
	if s.memory != nil {
		stored, wasStored = s.memory.Vars[name]
	}
	_, wasMasked := masktext.Is(stored)
	text, fromFlag := s.Vars[name]
	cell, inRow := s.job.cell(name)
	keep := wasMasked || s.secrets[name]
	switch {
	case wasMasked && s.sealed():
		v = blind(stored)
	case inRow:
		if cell, err = jsonv.FromNative(cell); err != nil {
			return v, false, fmt.Errorf("the data row's %s: %w", name, err)
		}
		v = plain(cell)
	case fromFlag:
		if v, keep = s.flagValue(text), true; wasStored && v.shown != stored && !wasMasked {
			s.changedVars = with(s.changedVars, name, stored)
		}
	case wasStored:
		v, keep = s.recorded(stored), true
	default:
		if v, found, err = s.defined(name); !found {
			return v, false, err
		}
	}
	if wasMasked && !v.blind {
		s.masker.Add(name, jsonv.Text(v.real))
		v.shown, v.masked = stored, true
	} else if s.secrets[name] {
		v = s.conceal(name, v)
	}
	if text, isText := v.shown.(string); keep && isText {
		s.notes.Vars = with(s.notes.Vars, name, text)
	}
	return v, true, nil
}

func (j Job) cell(name string) (any, bool) {
	if j.Row == nil {
		return nil, false
	}
	cell, ok := j.Row.Values[name]
	return cell, ok && cell != nil
}

// warnOfChangedVars names the likely cause of a miss: a value, such as $RANDOM, that is new each time.
func (x *execution) warnOfChangedVars() {
	for _, name := range sortedKeys(x.changedVars) {
		x.warn(fmt.Sprintf("the variable %s was %q when recorded, and is given another value now; leave it out to use the recorded one", name, x.changedVars[name]))
	}
}

// flagValue masks a value that a cassette is going to keep.
func (x *execution) flagValue(text string) value {
	shown := x.masker.TextValue(text)
	return value{real: text, shown: shown, masked: shown != text}
}

func (s *scope) defined(name string) (value, bool, error) {
	if v, found := s.frame.vars[name]; found {
		return v, true, nil
	}
	if s.job.Environment == nil {
		return value{}, false, nil
	}
	text, found := hidden.In(s.job.Environment).Values[name]
	if !found {
		return value{}, false, nil
	}
	// An environment's value sees no step, and so cannot lead back to itself through one.
	outside := s.scope(&frame{}, s.owner)
	v, err := outside.render(func(resolve template.Resolver) (any, error) { return text.String(resolve) })
	return v, err == nil, err
}

// env returns a variable of the operating system.
func (x *execution) env(name string, optional bool) (value, bool) {
	text, set := x.lookupEnv(name)
	key, mask := "env."+name, masktext.Of("env."+name)
	keep := x.masker.Keeps(key)
	if m := x.memory; m != nil && (m.Sealed || !set) {
		stored, wasKept := m.Vars[key]
		switch {
		case wasKept && !set:
			x.notes.Vars = with(x.notes.Vars, key, stored)
			return x.recorded(stored), true
		case wasKept && keep:
		case m.Masked[name] || !optional && (m.MaskedAnywhere[name] || m.Lost), m.Bare && (!set && !optional || x.envSecrets[name]):
			x.noteMasked(name)
			return blind(mask), true
		}
	}
	switch {
	case !set:
		return value{}, false
	case keep:
		x.notes.Vars = with(x.notes.Vars, key, text)
		return plain(text), true
	case !x.envSecrets[name]:
		x.warn(key + " is shorter than 4 characters, so it is not masked, and it must be set on replay too (or listed in mask.keep)")
		return plain(text), true
	}
	x.noteMasked(name)
	return value{real: text, shown: mask, masked: true}, true
}

func (x *execution) noteMasked(name string) {
	if i, found := slices.BinarySearch(x.notes.Masked, name); !found {
		x.notes.Masked = slices.Insert(x.notes.Masked, i, name)
	}
}

// revealEnv puts back the values of the env variables that stand as masks, where they are set.
func (x *execution) revealEnv(text string) string {
	isJSON := jsonv.Valid(text)
	for _, span := range slices.Backward(masktext.Find(text)) {
		name, ofEnv := strings.CutPrefix(span.Name, "env.")
		if secret, set := x.lookupEnv(name); ofEnv && set {
			if quoted := jsonv.Compact(secret); isJSON {
				secret = quoted[1 : len(quoted)-1]
			}
			text = text[:span.Start] + secret + text[span.End:]
		}
	}
	return text
}

// define evaluates a flow's vars or a call's with.
func (s *scope) define(vars []model.Var, into map[string]value) error {
	for _, v := range vars {
		rendered, err := s.render(func(resolve template.Resolver) (any, error) { return template.Render(v.Value, resolve) })
		if _, overridden := s.Vars[v.Name]; err != nil && !overridden {
			return locate(err, v.At)
		}
		if s.secrets[v.Name] {
			rendered = s.conceal(v.Name, rendered)
		}
		into[v.Name] = rendered
	}
	return nil
}

// missingCapture returns a capture that step needs and that its flow has not made, or "".
func (s *scope) missingCapture(step *model.Step) string {
	expected := map[string]bool{}
	s.frame.flow.Walk(func(f *model.Flow) {
		for _, other := range f.Steps {
			for _, capture := range other.Captures {
				expected[capture.Name] = expected[capture.Name] || other != step
			}
		}
	})
	for _, e := range step.Exprs() {
		names := e.Required()
		if e.IsName() {
			names = e.Names()
		}
		for _, name := range names {
			if !expected[name] {
				continue
			}
			if _, found, _ := s.lookup(name, true); !found {
				return name
			}
		}
	}
	return ""
}

// unresolved words the error for a variable that has no value.
func unresolved(err error) error {
	missing, ok := errors.AsType[*template.UnresolvedError](err)
	if !ok {
		return err
	}
	if name, ofEnv := strings.CutPrefix(missing.Name, "env."); ofEnv {
		return &fault{code: codeUnsetEnv, message: "the environment variable " + name + " is not set"}
	}
	return &fault{code: codeUnresolved, message: fmt.Sprintf("the variable %q has no value", missing.Name)}
}
