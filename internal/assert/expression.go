package assert

import (
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/veil"
)

func expression(e *template.Expr, o *Outcome, scope template.Scope, v *veil.Veil) (Result, error) {
	parts := []*template.Expr{e}
	if v != nil || o.Replayed {
		// What replay cannot see in one part of a conjunction excuses no other part.
		parts = e.Conjuncts()
	}
	var r Result
	for _, part := range parts {
		value, err := part.Eval(scope)
		if _, unresolved := errors.AsType[*template.UnresolvedError](err); unresolved {
			return r, err
		}
		held := err == nil && value == true
		if held && v == nil && !o.Replayed {
			continue
		}
		operands := slices.DeleteFunc(part.Operands(scope), func(op template.Operand) bool { return op.Computed })
		if reason := unseen(part, operands, held, o, v); reason != "" {
			r.Verdict, r.Reason = Unknown, reason
		} else if held {
			r.Hinges = r.Hinges || expressionHinges(part, operands, scope, v)
		} else {
			r = Result{Verdict: Broken, Operands: e.Operands(scope)}
			if err != nil {
				r.Reason = err.Error()
			}
			break
		}
	}
	return r, nil
}

// unseen returns why a condition with these operands says nothing on replay, or "".
func unseen(e *template.Expr, operands []template.Operand, held bool, o *Outcome, v *veil.Veil) string {
	var masked []template.Operand
	for _, op := range operands {
		switch {
		case o.Replayed && op.Text == "duration":
			return reasonDuration
		case o.Omitted && (op.Text == "text" || op.Text == "body"):
			return reasonOmitted
		case op.Use != template.Presence && v.Hides(op.Value) && (op.Text != "text" || v.Covers(op.Value)):
			masked = append(masked, op)
		}
	}
	// Against a mask of its own, as in env.USER in names, a list compares like with like.
	if len(masked) == 0 && InspectsMask(e, operands, v) != "" {
		return ReasonMask
	}
	if len(masked) == 0 {
		return ""
	}
	onlyCompared := !slices.ContainsFunc(masked, func(op template.Operand) bool { return op.Use != template.Equality })
	if onlyCompared && held {
		return ""
	}
	// An answer that held this very secret would have its mask.
	ofEnv := slices.ContainsFunc(masked, func(op template.Operand) bool { return strings.HasPrefix(op.Text, "env.") })
	if onlyCompared && ofEnv && !v.Bare {
		return ""
	}
	return ReasonMask
}
