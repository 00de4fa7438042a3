package template

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/regex"
)

const maxRange = 1_000_000

func (r *run) binary(op string, a, b any) (any, error) {
	switch op {
	case "==", "!=":
		same, err := r.equal(a, b)
		return same == (op == "=="), err
	case "<", "<=", ">", ">=":
		c, err := order(a, b)
		return c < 0 && op[0] == '<' || c > 0 && op[0] == '>' || c == 0 && len(op) == 2, err
	case "..":
		return numberRange(a, b)
	}
	if _, ok := a.([]any); ok && op == "contains" {
		return r.holds(a, b, false)
	}
	x, aIsNumber := a.(jsonv.Number)
	y, bIsNumber := b.(jsonv.Number)
	s, aIsString := a.(string)
	t, bIsString := b.(string)
	switch {
	case aIsString && bIsString:
		return stringOperation(op, s, t)
	case op == "contains" || op == "startsWith" || op == "endsWith":
		return nil, mismatch(op, a, b)
	case aIsNumber && bIsNumber:
		return arithmetic(op, x, y)
	}
	return timeArithmetic(op, a, b)
}

func mismatch(op string, a, b any) error {
	hint := ""
	for _, pair := range [][2]any{{a, b}, {b, a}} {
		if _, ok := pair[0].(string); !ok {
			continue
		}
		switch pair[1].(type) {
		case jsonv.Number:
			hint = "; convert one with int(), float() or string()"
		case time.Time, time.Duration:
			hint = "; convert the string with date() or duration()"
		}
	}
	return fmt.Errorf("%s does not work on %s and %s%s", op, describe(a), describe(b), hint)
}

func stringOperation(op, s, t string) (any, error) {
	switch op {
	case "contains":
		return strings.Contains(s, t), nil
	case "startsWith":
		return strings.HasPrefix(s, t), nil
	case "endsWith":
		return strings.HasSuffix(s, t), nil
	case "+":
		if len(s)+len(t) > maxSize {
			return nil, errTooLarge
		}
		return s + t, nil
	}
	return nil, mismatch(op, s, t)
}

func (r *run) equal(a, b any) (_ bool, err error) {
	if describe(a) != describe(b) {
		return false, nil
	}
	switch t := a.(type) {
	case time.Time:
		return t.Equal(b.(time.Time)), nil
	case time.Duration, *time.Location, []any, *jsonv.Object:
		if a, err = r.export(a); err != nil {
			return false, err
		}
		if b, err = r.export(b); err != nil {
			return false, err
		}
	}
	return jsonv.Equal(a, b), nil
}

func order(a, b any) (int, error) {
	if describe(a) == describe(b) {
		switch a := a.(type) {
		case jsonv.Number:
			return jsonv.Compare(a, b.(jsonv.Number)), nil
		case string:
			return strings.Compare(a, b.(string)), nil
		case time.Time:
			return a.Compare(b.(time.Time)), nil
		case time.Duration:
			return cmp.Compare(a, b.(time.Duration)), nil
		}
	}
	return 0, mismatch("ordering", a, b)
}

// holds reports whether a list has the item v, or an object the key v.
func (r *run) holds(container, v any, anyCase bool) (bool, error) {
	switch container := container.(type) {
	case *jsonv.Object:
		_, found, err := member(container, v, anyCase)
		return found, err
	case []any:
		for _, item := range container {
			same, err := r.equal(item, v)
			if err = cmp.Or(err, r.checkClock()); same || err != nil {
				return same, err
			}
		}
		return false, nil
	case string:
		return false, errors.New("in does not search a string; use contains")
	}
	return false, wrongType("a list or an object", container)
}

// matches compiles pattern unless re is its compiled form.
func matches(text, pattern any, re *regex.Regexp) (any, error) {
	s, isText := text.(string)
	p, isPattern := pattern.(string)
	if !isText || !isPattern {
		return nil, mismatch("matches", text, pattern)
	}
	if re == nil {
		var err error
		if re, err = regex.Compile(p); err != nil {
			return nil, errors.New("the pattern is not a valid regular expression")
		}
	}
	found, err := re.Find(s)
	if err != nil {
		return nil, errors.New("the regular expression ran past its time limit")
	}
	return found != nil, nil
}

func numberRange(a, b any) (any, error) {
	from, errFrom := asInt(a)
	to, errTo := asInt(b)
	if err := cmp.Or(errFrom, errTo); err != nil || to < from {
		return []any{}, err
	}
	if uint(to-from) >= maxRange {
		return nil, fmt.Errorf("a range is limited to %d numbers", maxRange)
	}
	list := make([]any, to-from+1)
	for i := range list {
		list[i] = jsonv.Int(from + i)
	}
	return list, nil
}
