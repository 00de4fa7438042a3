package runner

import (
	"fmt"
	"maps"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/records"
)

const codeEmit = "emit"

// emit makes the step's records. They are results, so they come from the masked
// side, and a replay makes the same ones.
func (a *attempt) emit() error {
	if len(a.step.Emits) == 0 || a.status() != Passed {
		return nil
	}
	s := *a.scope
	s.captured = a.captures
	for _, emit := range a.step.Emits {
		s.locals = a.locals
		items, err := s.recordItems(emit.Each)
		if err != nil {
			return a.emitFault(emit, emit.Each, err)
		}
		s.locals = map[string]value{}
		maps.Copy(s.locals, a.locals)
		if outer, looping := a.locals["item"]; looping {
			s.locals["outer"] = outer
		}
		for _, item := range items {
			record, field, err := s.record(emit, item)
			if err != nil {
				return a.emitFault(emit, field, err)
			}
			a.records = append(a.records, record)
		}
	}
	return nil
}

func (s *scope) recordItems(each *model.Capture) ([]assert.Item, error) {
	switch {
	case each == nil:
		return s.answer.shown.Items(nil)
	case each.Select.Kind == model.ByExpr:
		list, err := s.evaluate(each.Select.Expr)
		return assert.NewItems(list.shown), err
	}
	return s.answer.shown.Items(each.Select)
}

// record makes one record, or returns the field that it cannot fill.
func (s *scope) record(emit *model.Emit, item assert.Item) (records.Record, *model.Capture, error) {
	record := records.Record{Type: emit.Type, Fields: make([]records.Field, len(emit.Fields))}
	var earlier []jsonv.Member
	for i, field := range emit.Fields {
		var v value
		var err error
		if field.Select.Kind == model.ByExpr {
			if s.locals["record"] = s.recorded(&jsonv.Object{Members: earlier}); emit.Each != nil {
				s.locals["item"] = s.recorded(item.Value())
			}
			v, err = s.evaluate(field.Select.Expr)
		} else {
			v.shown, err = s.answer.shown.Field(item, field.Select)
		}
		if err != nil {
			return record, field, err
		}
		earlier = append(earlier, jsonv.Member{Key: field.Name, Value: v.shown})
		// Selecting joins and decodes text, which may spell a secret that the answer did not.
		record.Fields[i] = records.Field{Name: field.Name, JSON: s.masker.Hunt(jsonv.Compact(v.shown))}
	}
	return record, nil, nil
}

func (a *attempt) emitFault(emit *model.Emit, at *model.Capture, err error) error {
	f := &fault{code: codeEmit, message: fmt.Sprintf("cannot emit %s: %v", emit.Type, err), details: []string{summary(a.reply.shown)}}
	if at != nil {
		f.at = at.At
	}
	return f
}
