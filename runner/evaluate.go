package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
)

// An evaluation holds what one expression has read and drawn, so that its real
// and its shown side agree on both.
type evaluation struct {
	*scope
	expr          *template.Expr
	read          []binding
	draws         map[string][]string
	unrecorded    bool // replay will not make these draws, so they are not kept
	masked, blind bool // of anything read
	err           error
}

type binding struct {
	name  string
	value value
	found bool
}

// A side is an evaluation as a template.Scope.
type side struct {
	*evaluation
	shown bool
	taken map[string]int
}

func (e *evaluation) side(shown bool) *side { return &side{evaluation: e, shown: shown} }

func (e *evaluation) get(name string) binding {
	if i := slices.IndexFunc(e.read, func(b binding) bool { return b.name == name }); i >= 0 {
		return e.read[i]
	}
	optional := !e.expr.IsName() && !slices.Contains(e.expr.Required(), name)
	v, found, err := e.lookup(name, optional)
	if e.err == nil {
		e.err = err
	}
	e.masked, e.blind = e.masked || v.masked, e.blind || v.blind
	e.read = append(e.read, binding{name, v, found})
	return e.read[len(e.read)-1]
}

func (s *side) Lookup(name string) (any, bool) {
	b := s.get(name)
	if s.shown {
		return b.value.shown, b.found
	}
	return b.value.real, b.found
}

func (s *side) Draw(kind string) string {
	n := s.taken[kind]
	s.taken = with(s.taken, kind, n+1)
	if n == len(s.draws[kind]) {
		drawn := s.fresh(kind)
		if !s.unrecorded {
			drawn = s.draw(kind, drawn)
		}
		if s.veil.Hides(drawn) {
			s.masked, s.blind = true, true
		}
		s.draws = with(s.draws, kind, append(s.draws[kind], drawn))
	}
	return s.draws[kind][n]
}

// eval returns one side of the expression's value.
func (e *evaluation) eval(shown bool) (any, error) {
	v, err := e.expr.Eval(e.side(shown))
	if e.err != nil {
		return nil, e.err
	}
	return v, unresolved(err)
}

// evaluate returns both sides of an expression's value.
func (s *scope) evaluate(expr *template.Expr) (value, error) {
	e := &evaluation{scope: s, expr: expr}
	if !expr.IsSelection() {
		for _, name := range expr.Names() {
			e.get(name)
		}
		if e.masked && e.hiddenOperand(true, true) != "" {
			return e.derive()
		}
	}
	actual, err := e.eval(false)
	switch {
	case err != nil && e.blind && e.readsMask():
		return e.derive() // a member of something that is all mask
	case err != nil || !e.masked:
		return plain(actual), err
	}
	shown, err := e.eval(true)
	if err != nil {
		return e.derive()
	}
	v := value{actual, shown, s.veil.HidesWithin(shown), e.blind && s.veil.HidesWithin(actual)}
	if !jsonv.Equal(actual, shown) {
		if v.masked = true; !expr.IsSelection() {
			e.concealComputed("derived", actual, shown)
		}
	}
	if e.blind && !v.blind && !expr.IsSelection() && !s.sealed() && e.dependsOnMasks(actual) {
		v.masked, v.blind = true, true
	}
	return v, nil
}

// dependsOnMasks reports whether other text in place of the masks, such as those
// in a structure that is being hashed, would give another result.
func (e *evaluation) dependsOnMasks(result any) bool {
	other := *e
	other.read = slices.Clone(e.read)
	for i := range other.read {
		other.read[i].value.real = e.veil.Fill(e.read[i].value.real, "?")
	}
	otherResult, err := other.eval(false)
	return err != nil || !jsonv.Equal(result, otherResult)
}

// concealComputed makes a secret of each string and number in a result, except
// those that were merely picked from what is shown.
func (e *evaluation) concealComputed(name string, result, shown any) {
	public := map[any]bool{}
	note := func(_ string, leaf any) any { public[leaf] = true; return leaf }
	mapLeaves(shown, "", note)
	for _, b := range e.read {
		mapLeaves(b.value.shown, "", note)
	}
	mapLeaves(result, "", func(_ string, leaf any) any {
		if !public[leaf] {
			e.masker.Add(name, jsonv.Text(leaf))
		}
		return leaf
	})
}

func (e *evaluation) readsMask() bool {
	return slices.ContainsFunc(e.read, func(b binding) bool { return e.veil.Covers(b.value.shown) })
}

// hiddenOperand returns an operand that is a mask on one side, or "". If
// lenient, one that is only tested for presence does not count.
func (e *evaluation) hiddenOperand(shown, lenient bool) string {
	operands := e.expr.Operands(e.side(shown))
	for _, op := range operands {
		if !op.Computed && e.veil.Hides(op.Value) && (!lenient || op.Use != template.Presence) {
			return op.Text
		}
	}
	if member := assert.InspectsMask(e.expr, operands, &e.veil); member != "" {
		return member
	}
	for _, b := range e.read {
		// A member of a value that is all mask cannot even be read.
		if e.veil.Covers(b.value.shown) && (shown || b.value.blind) && !strings.HasPrefix(b.name, "env.") && strings.Contains(e.expr.Source(), b.name+".") {
			return b.name
		}
	}
	return ""
}

// derive returns the value of an expression that computes with a secret. Its
// mask is named after what a replay knows too, which so arrives at the same mask
// without computing anything.
func (e *evaluation) derive() (value, error) {
	e.unrecorded = true
	facts := []string{e.expr.Source()}
	for _, op := range e.expr.Operands(e.side(true)) {
		switch {
		case op.Computed:
		case e.veil.HidesWithin(op.Value) && !strings.HasPrefix(op.Text, "env."):
			// Its masks may yet change, as more is learnt; where it is used does not.
			facts = append(facts, fmt.Sprint(e.result.Name, e.result.Row, e.owner))
		default:
			facts = append(facts, jsonv.Text(op.Value))
		}
	}
	name := assert.DerivedPrefix + fingerprint(facts...)
	if e.blind && (e.sealed() || e.hiddenOperand(false, true) != "") {
		return blind(masktext.Of(name)), nil
	}
	actual, err := e.eval(false)
	if err != nil {
		return value{}, err
	}
	e.concealComputed(name, actual, nil)
	return value{real: actual, shown: masktext.Of(name), masked: true}, nil
}

// fingerprint names something by facts that hold no secret. Cassettes store the
// result, so the facts, their order and their spelling are part of the format.
func fingerprint(facts ...string) string {
	return exchange.Hash([]byte(strings.Join(facts, "\x00")))[:8]
}

// A renderer evaluates placeholders for their real side, and remembers their
// shown side for a second pass over the same templates.
type renderer struct {
	*scope
	shown         []any
	masked, blind bool
}

func (r *renderer) realSide(expr *template.Expr) (any, error) {
	v, err := r.evaluate(expr)
	if err != nil && r.DryRun && r.awaitsAnswer(expr) {
		v, err = plain("{{"+expr.Source()+"}}"), nil
	}
	r.shown, r.masked, r.blind = append(r.shown, v.shown), r.masked || v.masked, r.blind || v.blind
	return v.real, err
}

func (r *renderer) shownSide(*template.Expr) (any, error) {
	v := r.shown[0]
	r.shown = r.shown[1:]
	return v, nil
}

// awaitsAnswer reports whether a dry run lacks a capture that expr reads.
func (s *scope) awaitsAnswer(expr *template.Expr) bool {
	return slices.ContainsFunc(expr.Names(), func(name string) bool {
		v, _, _ := s.lookup(name, true)
		text, _ := v.real.(string)
		return strings.Contains(text, "{{")
	})
}

// render returns both sides of what build makes of its placeholders.
func (s *scope) render(build func(template.Resolver) (any, error)) (value, error) {
	r := &renderer{scope: s}
	actual, err := build(r.realSide)
	if err != nil || !r.masked {
		return plain(actual), err
	}
	shown, err := build(r.shownSide)
	return value{actual, shown, true, r.blind}, err
}

// condition evaluates an if or a while. It refuses to guess at a masked value,
// except that a loop may ask whether one is there.
func (s *scope) condition(c *model.Expr, loop bool) (bool, error) {
	e := &evaluation{scope: s, expr: c.Expr}
	for _, name := range c.Names() {
		e.get(name)
	}
	if e.blind {
		if operand := e.hiddenOperand(false, loop); operand != "" {
			return false, &fault{code: codeMaskedCondition, message: "the condition reads " + operand + ", which is a mask on replay; if it is no secret, list its name in mask.keep and record again", at: c.At}
		}
	}
	holds, err := e.eval(false)
	return holds == true, locate(err, c.At)
}

// items evaluates a forEach.
func (s *scope) items(each *model.Expr) ([]value, error) {
	list, err := s.evaluate(each.Expr)
	if s.DryRun && s.awaitsAnswer(each.Expr) {
		return []value{plain("{{item}}")}, nil
	}
	if err != nil {
		return nil, locate(err, each.At)
	}
	actual, isList := list.real.([]any)
	switch {
	case !isList && list.blind:
		return nil, &fault{code: codeMaskedCondition, message: "forEach reads a value that is a mask on replay; if it is no secret, list its name in mask.keep and record again", at: each.At}
	case !isList:
		return nil, &fault{code: codeInvalid, message: fmt.Sprintf("forEach needs a list, but got a value of type %s", jsonv.TypeName(list.real)), at: each.At}
	}
	shown, _ := list.shown.([]any)
	items := make([]value, len(actual))
	for i, item := range actual {
		switch {
		case !list.masked:
			items[i] = plain(item)
		case len(shown) == len(actual):
			items[i] = value{item, shown[i], s.veil.HidesWithin(shown[i]), list.blind && s.veil.HidesWithin(item)}
		default:
			// Replay cannot make this list, and a search finds what was computed for it.
			items[i] = value{real: item, shown: s.searchedValue(item), masked: true}
		}
	}
	return items, nil
}

// searchedValue returns v with its known secrets masked, the short ones too.
func (x *execution) searchedValue(v any) any {
	return jsonv.MapStrings(v, x.masker.HuntValue)
}
