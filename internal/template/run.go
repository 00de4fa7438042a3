package template

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/vm"

	"github.com/reprise/reprise/internal/jsonv"
)

// The limits of one evaluation.
const (
	timeLimit = time.Second
	maxSize   = 256 << 20  // bytes of a value that an expression builds
	maxItems  = 10_000_000 // items of the lists that it builds
)

var (
	errTooSlow  = errors.New("the expression ran longer than the limit of 1 s")
	errTooLarge = errors.New("the value is too large: the limit is 256 MiB, or 10,000,000 items")
	errTooDeep  = fmt.Errorf("the value is nested deeper than the limit of %d levels", jsonv.MaxDepth)
)

// A run is the state of one evaluation. Its values are jsonv values, and also
// times, durations and time zones, at any depth.
type run struct {
	scope  Scope
	start  time.Time
	noDraw bool  // an extra draw would shift the values that a replay takes
	err    error // why an operation stopped the machine
}

func newRun(scope Scope) *run { return &run{scope: scope, start: time.Now()} }

func (r *run) eval(e *Expr) (any, error) {
	r.err = nil
	machine := vm.VM{MemoryBudget: maxItems}
	v, err := machine.Run(e.program, r)
	switch {
	case r.err != nil:
		return nil, r.err
	case err != nil: // operations check all else, and the machine's words may quote a value
		return nil, errTooLarge
	case e.IsSelection():
		return v, nil
	}
	return r.export(v)
}

func (r *run) checkClock() error {
	if time.Since(r.start) > timeLimit {
		return errTooSlow
	}
	return nil
}

func (r *run) draw(kind string) (any, error) {
	if r.noDraw {
		return nil, errors.New("nothing may be drawn here")
	}
	return drawn(r.scope, kind), nil
}

// export returns v as a jsonv value, copying only what holds a time. It also
// bounds the size and depth of v, whose lists may share their items many times over.
func (r *run) export(v any) (any, error) {
	x := exporter{run: r}
	v, _ = x.value(v, 0)
	if x.err != nil {
		return nil, x.err
	}
	return v, nil
}

type exporter struct {
	run         *run // nil for no time limit
	size, nodes int
	err         error
}

func (x *exporter) value(v any, depth int) (_ any, changed bool) {
	x.nodes++
	switch {
	case x.err != nil:
	case depth > jsonv.MaxDepth:
		x.err = errTooDeep
	case x.size+x.nodes > maxSize, x.run == nil && x.nodes > maxItems:
		x.err = errTooLarge
	case x.run != nil && x.nodes%1024 == 0:
		x.err = x.run.checkClock()
	}
	if x.err != nil {
		return nil, false
	}
	switch t := v.(type) {
	case string:
		x.size += len(t)
	case jsonv.Number:
		x.size += len(t)
	case time.Time:
		return t.UTC().Format(dateLayout), true
	case time.Duration, *time.Location:
		return fmt.Sprint(t), true
	case []any:
		for i, item := range t {
			if item, differs := x.value(item, depth+1); differs {
				if !changed {
					t = slices.Clone(t)
					v, changed = t, true
				}
				t[i] = item
			}
		}
	case *jsonv.Object:
		for i, m := range t.Members {
			x.size += len(m.Key)
			if item, differs := x.value(m.Value, depth+1); differs {
				if !changed {
					t = &jsonv.Object{Members: slices.Clone(t.Members)}
					v, changed = t, true
				}
				t.Members[i].Value = item
			}
		}
	}
	return v, changed
}

// adopt converts a result of expr's builtins or of package time to a value of a run.
func adopt(v any) (any, error) {
	switch v := v.(type) {
	case nil, bool, string, jsonv.Number, *jsonv.Object, time.Time, time.Duration, *time.Location:
		return v, nil
	case jsonv.Object: // the machine dereferences the initial value of reduce
		return &v, nil
	case time.Location:
		return &v, nil
	case float64:
		return fromFloat(v)
	case []any:
		if v == nil {
			return []any{}, nil
		}
		return v, nil
	case []string:
		list := make([]any, len(v))
		for i, s := range v {
			list[i] = s
		}
		return list, nil
	}
	if reflect.ValueOf(v).CanInt() {
		return jsonv.Number(fmt.Sprintf("%d", v)), nil
	}
	return nil, fmt.Errorf("a result of type %T cannot be used", v)
}

// describe names the type of v, for errors.
func describe(v any) string {
	switch v.(type) {
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case jsonv.Number:
		return "a number"
	case []any:
		return "a list"
	case *jsonv.Object:
		return "an object"
	case time.Time:
		return "a time"
	case time.Duration:
		return "a duration"
	case *time.Location:
		return "a time zone"
	}
	return "null"
}

func wrongType(want string, got any) error {
	return fmt.Errorf("want %s, got %s", want, describe(got))
}

func as[T any](v any) (T, error) {
	t, ok := v.(T)
	if !ok {
		return t, wrongType(describe(t), v)
	}
	return t, nil
}

func asInt(v any) (int, error) {
	if n, ok := v.(jsonv.Number); ok {
		if i, ok := n.Int(); ok {
			return i, nil
		}
		return 0, errors.New("want a whole number that fits 64 bits")
	}
	return 0, wrongType("a whole number", v)
}

// asText prints a scalar other than null.
func asText(v any) (string, error) {
	switch v := v.(type) {
	case string, jsonv.Number, bool:
		return jsonv.Text(v), nil
	case time.Time:
		return v.UTC().Format(dateLayout), nil
	}
	return "", wrongType("a string", v)
}
