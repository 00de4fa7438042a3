package template

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
)

// dateLayout is how newDate prints, given a time in UTC.
const dateLayout = "2006-01-02T15:04:05.000Z"

func now(r *run, args []any) (any, error) {
	text, err := r.draw(drawDate)
	if err != nil {
		return nil, err
	}
	t, err := asTime(text)
	if err != nil || len(args) == 0 {
		return t, err
	}
	return callMethod(t, "In", args)
}

// asTime takes a time, or a string that date() reads without a layout.
func asTime(v any) (time.Time, error) {
	s, ok := v.(string)
	if !ok {
		return as[time.Time](v)
	}
	for _, layout := range []string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.TimeOnly,
		time.RFC1123, time.RFC1123Z, time.RFC822, time.RFC850,
	} {
		// Parse would read a zone's abbreviation by the zone of this machine.
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("the string is not a date in a usual form; give date() its layout")
}

func date(r *run, args []any) (any, error) {
	if len(args) == 1 {
		return asTime(args[0])
	}
	return borrowed("date")(r, args)
}

// duration reads Go's durations, which may start with days: "7d", "-1d12h".
func duration(_ *run, args []any) (any, error) {
	text, err := as[string](args[0])
	if err != nil {
		return nil, err
	}
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest = cmp.Or(rest, "0"); strings.HasPrefix(days, "-") {
		rest = "-" + rest
	}
	hours, errDays := time.ParseDuration(days + "h")
	d, errRest := time.ParseDuration(rest)
	if errDays != nil || errRest != nil || strings.Trim(days, "+-.0123456789") != "" {
		return nil, errors.New(`want a duration such as "90s", "1h30m" or "7d"`)
	}
	total := new(big.Rat).Mul(nanoseconds(hours), big.NewRat(24, 1))
	return toDuration(total.Add(total, nanoseconds(d)))
}

func nanoseconds(d time.Duration) *big.Rat { return big.NewRat(int64(d), 1) }

func toDuration(nanos *big.Rat) (any, error) {
	n := truncate(nanos).Num()
	if !n.IsInt64() {
		return nil, errors.New("a duration is limited to 292 years")
	}
	return time.Duration(n.Int64()), nil
}

func timeArithmetic(op string, a, b any) (any, error) {
	t, aIsTime := a.(time.Time)
	u, bIsTime := b.(time.Time)
	d, aIsDuration := a.(time.Duration)
	e, bIsDuration := b.(time.Duration)
	_, aIsNumber := a.(jsonv.Number)
	_, bIsNumber := b.(jsonv.Number)
	switch {
	case op == "+" && aIsDuration && bIsTime, op == "*" && aIsNumber && bIsDuration:
		return timeArithmetic(op, b, a)
	case op == "-" && bIsDuration && (aIsTime || aIsDuration):
		return timeArithmetic("+", a, -e)
	case op == "-" && aIsTime && bIsTime:
		return t.Sub(u), nil
	case op == "+" && aIsTime && bIsDuration:
		return t.Add(e), nil
	case op == "+" && aIsDuration && bIsDuration:
		return toDuration(new(big.Rat).Add(nanoseconds(d), nanoseconds(e)))
	case (op == "*" || op == "/") && aIsDuration && bIsNumber:
		n, err := arithmetic(op, jsonv.Number(nanoseconds(d).RatString()), b.(jsonv.Number))
		if err != nil {
			return nil, err
		}
		nanos, err := toRat(n)
		if err != nil {
			return nil, err
		}
		return toDuration(nanos)
	}
	return nil, mismatch(op, a, b)
}

// formatDate takes one of Go's layouts, or the name of a usual one.
func formatDate(_ *run, args []any) (any, error) {
	t, errTime := asTime(args[0])
	layout, errLayout := as[string](args[1])
	if err := cmp.Or(errTime, errLayout); err != nil {
		return nil, err
	}
	switch layout {
	case "date":
		layout = time.DateOnly
	case "rfc3339":
		layout = time.RFC3339
	case "http":
		t, layout = t.UTC(), http.TimeFormat
	}
	if strings.ContainsAny(layout, "0123456789") || t.Format(layout) != layout {
		return t.Format(layout), nil
	}
	return nil, errors.New(`a layout is "date", "rfc3339", "http", or the way 2006-01-02 15:04:05 would be written`)
}

func toEpoch(f func(time.Time) int64) operation {
	return func(_ *run, args []any) (any, error) {
		t, err := asTime(args[0])
		if err != nil {
			return nil, err
		}
		return adopt(f(t))
	}
}

func fromEpoch(unit time.Duration) operation {
	return func(_ *run, args []any) (any, error) {
		x, err := asRat(args[0])
		if err != nil {
			return nil, err
		}
		micros := floor(x.Mul(x, big.NewRat(unit.Microseconds(), 1))).Num()
		if !micros.IsInt64() {
			return nil, errRange
		}
		return time.UnixMicro(micros.Int64()).UTC(), nil
	}
}

// methods lists what expressions may call on a time or a duration.
func methods() []string {
	return []string{
		"Add", "AddDate", "After", "Before", "Day", "Equal", "Format", "Hour", "In", "Minute", "Month", "Round",
		"Second", "Sub", "Truncate", "UTC", "Unix", "UnixMicro", "UnixMilli", "UnixNano", "Weekday", "Year", "YearDay",
		"Abs", "Hours", "Milliseconds", "Minutes", "Seconds",
	}
}

func callMethod(receiver any, name string, args []any) (any, error) {
	var method reflect.Value
	switch receiver.(type) {
	case time.Time, time.Duration:
		method = reflect.ValueOf(receiver).MethodByName(name)
	}
	if !method.IsValid() {
		return nil, fmt.Errorf("%s has no method %s", describe(receiver), name)
	}
	if method.Type().NumIn() != len(args) {
		return nil, cannotTake(name, args)
	}
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		if in[i] = reflect.ValueOf(native(arg)); arg == nil || in[i].Type() != method.Type().In(i) {
			return nil, cannotTake(name, args)
		}
	}
	return adopt(method.Call(in)[0].Interface())
}
