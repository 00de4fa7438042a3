package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/printable"
)

// isSecret reports whether a captured value is secret as a whole. Of a structure
// that merely reaches a credential header, only that part is.
func (a *attempt) isSecret(c *model.Capture, captured any) bool {
	kind := jsonv.TypeName(captured)
	return c.Secret || slices.Contains(a.Secrets, c.Name) || a.secrets[c.Name] && (kind == "string" || kind == "number")
}

// learnCaptures makes the step's secret captures known before its answer is
// masked, and returns where they stand, for those too short to search for.
func (a *attempt) learnCaptures() []masking.Spot {
	spots := slices.Clip(a.shortSpots)
	learnt := false
	for _, c := range a.step.Captures {
		if !c.Secret && !a.secrets[c.Name] {
			continue
		}
		if !learnt {
			// A credential that the answer names itself keeps that name, whatever captures it.
			exchange.LearnAnswer(a.masker, a.reply.real.Answer)
			learnt = true
		}
		var captured any
		field := ""
		switch c.Select.Kind {
		case model.ByExpr:
			captured, _ = (&evaluation{scope: a.scope, expr: c.Select.Expr, unrecorded: true}).eval(false)
		case model.ByPath:
			field = c.Select.Path.LastName()
			fallthrough
		default:
			captured, _, _ = a.reply.real.Select(c.Select) // capture reports a fault
		}
		if !a.isSecret(c, captured) {
			continue
		}
		mapLeaves(captured, field, func(field string, leaf any) any {
			if text := jsonv.Text(leaf); text != "" && (!a.reply.real.Replayed || !a.veil.Hides(text)) {
				a.masker.Add(c.Name, text)
				spots = append(spots, masking.Spot{Name: c.Name, Field: field, Value: text})
			}
			return leaf
		})
	}
	return spots
}

// capture makes all of the step's captures, or none.
func (a *attempt) capture() error {
	for _, c := range a.step.Captures {
		captured, err := a.captureOne(c)
		if err != nil {
			return locate(err, c.At)
		}
		a.captured = with(a.captured, c.Name, captured)
	}
	a.captures, a.captured = a.captured, nil
	return nil
}

func (a *attempt) captureOne(c *model.Capture) (value, error) {
	outcome := a.reply.real
	// What masks keep a replay from selecting gets a mask of its own, under this name.
	id := func() string { return fingerprint(a.owner, c.Name, assert.Label(c.Select)) }
	if len(outcome.Veiled) > 0 && slices.Contains(outcome.Veiled, id()) {
		return blind(masktext.Of(assert.DerivedPrefix + id())), nil
	}

	v, lost, err := a.selectBoth(c)
	if err != nil || outcome.Replayed {
		return v, err
	}
	if lost || a.isSecret(c, v.real) && !a.veil.HidesWithin(v.shown) && v.real != "" {
		name := assert.DerivedPrefix + id()
		a.masker.Add(name, jsonv.Text(v.real))
		a.notes.Veiled = append(a.notes.Veiled, id())
		v = value{real: v.real, shown: masktext.Of(name), masked: true}
	}
	return v, nil
}

// selectBoth returns both sides of a capture, and whether masks spoil its shown side.
func (a *attempt) selectBoth(c *model.Capture) (v value, lost bool, err error) {
	if c.Select.Kind == model.ByExpr {
		v, err = a.evaluate(c.Select.Expr)
		return v, false, err
	}
	actual, found, err := a.reply.real.Select(c.Select)
	if err == nil && !found {
		err = fmt.Errorf("nothing matches %s", assert.Label(c.Select))
		if a.reply.real.Omitted {
			err = fmt.Errorf("%w, as the body was not stored", err)
		}
	}
	switch {
	case err != nil:
		return v, false, &fault{code: codeCapture, message: fmt.Sprintf("cannot capture %q: %v", c.Name, err), details: []string{summary(a.reply.shown)}}
	case a.reply.real.Replayed && a.reply.real.CutsMask(c.Select, &a.veil):
		return blind(masktext.Of(c.Name)), false, nil
	case a.reply.real.Replayed:
		return a.recorded(actual), false, nil
	case a.reply.shown == a.reply.real:
		return plain(actual), false, nil
	}
	shown, found, _ := a.reply.shown.Select(c.Select)
	v = value{real: actual, shown: shown, masked: !jsonv.Equal(actual, shown)}
	return v, !found || v.masked && !a.veil.HidesWithin(shown), nil
}

// summary describes an answer in a line. A capture most often fails because the answer is an error.
func summary(o *assert.Outcome) string {
	line := fmt.Sprintf("the answer has status %d", o.Status)
	if body := reportResponse(o).Body; body != nil && body.Text != "" {
		line += ": " + printable.Cut(strings.Join(strings.Fields(printable.Cut(body.Text, 1000)), " "), 200)
	}
	return line
}
