package runner

import (
	"context"
	"fmt"
	"maps"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/template"
)

const codeEmit = "emit"

// An emitter makes the records of one emit. They are results, so it works on the
// masked side alone, and a replay makes the same ones.
type emitter struct {
	scope
	*model.Emit
	outcome *assert.Outcome
}

func (a *attempt) emit(ctx context.Context) error {
	if len(a.step.Emits) == 0 || a.status() != Passed {
		return nil
	}
	for _, emit := range a.step.Emits {
		e := a.newEmitter(emit)
		items, err := e.items()
		if err != nil {
			return a.emitFault(emit, emit.Each, err)
		}
		for _, item := range items {
			if ctx.Err() != nil {
				return &fault{code: codeInterrupted, message: reasonInterrupted}
			}
			record, field, err := e.record(item)
			if err != nil {
				return a.emitFault(emit, field, err)
			}
			a.records = append(a.records, record)
		}
	}
	return nil
}

// newEmitter reads the answer's variables once, and not again for every record.
func (a *attempt) newEmitter(emit *model.Emit) *emitter {
	e := &emitter{scope: *a.scope, Emit: emit, outcome: a.reply.shown}
	e.answer, e.captured, e.locals = nil, a.captures, map[string]value{}
	maps.Copy(e.locals, a.locals)
	if outer, looping := a.locals["item"]; looping {
		e.locals["outer"] = outer
	}
	for _, expr := range a.step.Exprs() {
		for _, name := range expr.Names() {
			if _, read := e.locals[name]; read {
				continue
			}
			if v, found := e.outcome.Variable(name); found {
				e.locals[name] = a.recorded(v)
			}
		}
	}
	return e
}

func (e *emitter) items() ([]assert.Item, error) {
	switch {
	case e.Each == nil:
		return e.outcome.Items(nil)
	case e.Each.Select.Kind != model.ByExpr:
		return e.outcome.Items(e.Each.Select)
	}
	list, hidden, err := e.compute(e.Each.Select.Expr)
	if hidden != "" {
		return nil, fmt.Errorf("each depends on %s, which is masked; if it is no secret, list its name in mask.keep", hidden)
	}
	return assert.NewItems(list), err
}

// record makes one record, or returns the field that it cannot fill.
func (e *emitter) record(item assert.Item) (_ records.Record, _ *model.Capture, err error) {
	record := records.Record{Type: e.Type, Fields: make([]records.Field, len(e.Fields))}
	earlier := make([]jsonv.Member, 0, len(e.Fields))
	for i, field := range e.Fields {
		var v any
		var hidden string
		if field.Select.Kind == model.ByExpr {
			if e.locals["record"] = e.recorded(&jsonv.Object{Members: earlier}); e.Each != nil {
				e.locals["item"] = e.recorded(item.Value())
			}
			v, hidden, err = e.compute(field.Select.Expr)
		} else {
			v, err = e.outcome.Field(item, field.Select)
		}
		if err != nil {
			return record, field, err
		}
		if hidden != "" {
			v = masktext.Of("derived")
		}
		earlier = append(earlier, jsonv.Member{Key: field.Name, Value: v})
		// Selecting joins and decodes text, which may spell a secret that the answer did not.
		record.Fields[i] = records.Field{Name: field.Name, JSON: e.masker.Hunt(jsonv.Compact(v))}
	}
	return record, nil, nil
}

// compute evaluates an expression among masks. They may pass through it, as into
// a link that is joined to a masked origin. If it would look into one, hidden names that.
func (e *emitter) compute(expr *template.Expr) (v any, hidden string, err error) {
	shown := &evaluation{scope: &e.scope, expr: expr}
	if v, err = shown.eval(true); !shown.masked || err == nil && expr.IsSelection() {
		return v, "", err
	}
	if hidden = shown.hiddenOperand(true, true); hidden == "" {
		return v, "", err
	}
	if err == nil && e.veil.HidesWithin(v) {
		for i := range shown.read {
			shown.read[i].value.shown = e.veil.Fill(shown.read[i].value.shown, "?")
		}
		if filled, err := shown.eval(true); err == nil && jsonv.Equal(filled, e.veil.Fill(v, "?")) {
			return v, "", nil
		}
	}
	return nil, hidden, nil
}

func (a *attempt) emitFault(emit *model.Emit, at *model.Capture, err error) error {
	f := &fault{code: codeEmit, message: fmt.Sprintf("cannot emit %s: %v", emit.Type, err), details: []string{summary(a.reply.shown)}}
	if at != nil {
		f.at = at.At
	}
	return f
}
