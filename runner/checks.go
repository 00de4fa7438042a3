package runner

import (
	"slices"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/veil"
)

// A check is an assertion within one attempt.
type check struct {
	real, shown *model.Check // bound; the same if no placeholder differs
	blind       bool
	evaluated   bool
	result      assert.Result // what decides
	display     assert.Result // the same, with masked values
}

func (a *attempt) bindChecks() ([]check, error) {
	checks := make([]check, len(a.step.Checks))
	for i, written := range a.step.Checks {
		r := renderer{scope: a.scope}
		bound, err := assert.Bind(written, r.realSide)
		if err != nil && !a.DryRun {
			return nil, locate(err, written.At)
		}
		checks[i] = check{real: bound, shown: bound, blind: r.blind}
		if r.masked && err == nil {
			if checks[i].shown, err = assert.Bind(written, r.shownSide); err != nil {
				checks[i].shown = bound // a mask is no valid path; what is reported is searched anyway
			}
		}
	}
	return checks, nil
}

func (a *attempt) evaluateChecks() error {
	for i := range a.checks {
		c := &a.checks[i]
		evaluate := a.evaluateLive
		if a.reply.real.Replayed {
			evaluate = a.evaluateReplayed
		}
		if err := evaluate(c, &evaluation{scope: a.scope, expr: c.real.Expr}); err != nil {
			return locate(unresolved(err), c.real.At)
		}
		c.evaluated = true
	}
	return nil
}

func (a *attempt) evaluateLive(c *check, e *evaluation) (err error) {
	var masks *veil.Veil
	if c.blind || c.real.Expr != nil && a.memory != nil {
		masks = &a.veil
	}
	if c.result, err = assert.Evaluate(c.real, a.reply.real, e.side(false), masks); err != nil {
		return err
	}
	c.display = c.result
	if c.shown == c.real && a.reply.shown == a.reply.real && !e.masked {
		return nil
	}
	if c.display, err = assert.Evaluate(c.shown, a.reply.shown, e.side(true), &a.veil); err != nil {
		return err
	}
	// Only now, with both sides at hand, is it certain that masks alone turn this check round.
	if c.result.Verdict != assert.Unknown && c.display.Verdict != assert.Unknown && c.result.Verdict != c.display.Verdict {
		a.notes.Veiled = append(a.notes.Veiled, checkPrint(c.shown, e))
	} else if c.display.Hinges && c.result.Verdict == assert.Held {
		a.notes.Held = append(a.notes.Held, checkPrint(c.shown, e))
	}
	return nil
}

func (a *attempt) evaluateReplayed(c *check, e *evaluation) (err error) {
	recorded, shown := a.reply.real, a.reply.shown
	if c.result, err = assert.Evaluate(c.shown, recorded, e.side(true), &a.veil); err != nil {
		return err
	}
	c.display = c.result
	if c.result.Hinges && !slices.Contains(recorded.Held, checkPrint(c.shown, e)) {
		c.result = assert.Result{Verdict: assert.Unknown, Reason: assert.ReasonUnproven}
		return nil
	}
	veiled := len(recorded.Veiled) > 0 && slices.Contains(recorded.Veiled, checkPrint(c.shown, e))
	if veiled {
		c.result = assert.Result{Verdict: assert.Unknown, Reason: assert.ReasonMask}
	}
	if c.result.Verdict == assert.Held && shown == recorded {
		return nil
	}
	// A secret that is at hand is masked on both sides, and then compares as it would live.
	if searched := a.searched(c.shown); c.shown.Expr == nil && (searched != c.shown || shown != recorded) {
		if c.display, err = assert.Evaluate(searched, shown, nil, &a.veil); c.display.Verdict == assert.Held && (!veiled || searched != c.shown) {
			c.result.Verdict, c.result.Reason, c.result.Violations = assert.Held, "", nil
		}
	}
	return err
}

// searched returns a bound check with the known secrets in its operand masked.
func (a *attempt) searched(c *model.Check) *model.Check {
	if c.Subject == model.BodySchema || c.Subject == model.Expression {
		return c
	}
	want := jsonv.MapStrings(c.Want, a.masker.Hunt)
	if jsonv.Equal(want, c.Want) {
		return c
	}
	if searched, err := assert.WithWant(c, want); err == nil {
		return searched
	}
	return c
}

// checkPrint identifies a check by what its flow file says and its masked variables.
func checkPrint(c *model.Check, e *evaluation) string {
	facts := []string{c.Kind()}
	if c.Select != nil {
		facts = append(facts, assert.Label(c.Select))
	}
	if c.Index != nil {
		facts = append(facts, string(jsonv.Int(*c.Index)))
	}
	if c.Expr == nil {
		return fingerprint(append(facts, jsonv.Compact(c.Want))...)
	}
	for _, name := range c.Expr.Names() {
		if _, ofAnswer := e.answer.real.Variable(name); !ofAnswer {
			facts = append(facts, e.masker.Hunt(jsonv.Compact(e.get(name).value.shown)))
		}
	}
	return fingerprint(append(facts, c.Expr.Source())...)
}
