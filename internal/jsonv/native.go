package jsonv

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// ToNative returns a copy of v made of map[string]any, []any, int and float64.
// A whole number that fits is an int, however it is written.
//
// An integer too long for an int stays a [Number], and so does a number beyond
// the range of float64: [FromNative] then gives back the same digits.
func ToNative(v any) any {
	switch v := v.(type) {
	case Number:
		return v.native()
	case []any:
		return mapItems(v, ToNative)
	case *Object:
		return v.toMap(ToNative)
	}
	return v
}

func (n Number) native() any {
	if i, ok := n.Int(); ok {
		return i
	}
	f, err := strconv.ParseFloat(string(n), 64)
	if err != nil || f == 0 {
		return n
	}
	if n.IsInteger() && (!strings.ContainsAny(string(n), "eE") || Compare(n, floatNumber(f, 64)) != 0) {
		return n
	}
	return f
}

func floatNumber(f float64, bits int) Number {
	if f == 0 {
		return "0" // never -0
	}
	return Number(jsontext.AppendFloat(nil, f, bits))
}

// FromNative converts Go numbers, strings, slices and maps to a value; parts
// that are values already stay as they are. Map keys are sorted, a time becomes
// RFC 3339 text and a duration text such as "1h30m0s". NaN, infinity and other
// types are errors.
func FromNative(v any) (any, error) { return fromNative(v, 0) }

func fromNative(v any, depth int) (any, error) {
	switch v := v.(type) {
	case nil, bool, string, Number, *Object:
		return v, nil
	case json.Number:
		return Number(v), nil
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	case time.Duration:
		return v.String(), nil
	}
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return Number(strconv.FormatInt(r.Int(), 10)), nil
	case r.CanUint():
		return Number(strconv.FormatUint(r.Uint(), 10)), nil
	case r.CanFloat():
		if math.IsNaN(r.Float()) || math.IsInf(r.Float(), 0) {
			return nil, fmt.Errorf("%v is not a JSON number", v)
		}
		return floatNumber(r.Float(), r.Type().Bits()), nil
	case r.Kind() == reflect.String:
		return r.String(), nil
	case depth >= MaxDepth:
		return nil, ErrTooDeep
	case r.Kind() == reflect.Slice, r.Kind() == reflect.Array:
		return fromSlice(r, depth+1)
	case r.Kind() == reflect.Map:
		return fromMap(r, depth+1)
	}
	return nil, fmt.Errorf("a %T has no JSON form", v)
}

func fromSlice(r reflect.Value, depth int) (any, error) {
	items := make([]any, r.Len())
	for i := range items {
		item, err := fromNative(r.Index(i).Interface(), depth)
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}

func fromMap(r reflect.Value, depth int) (any, error) {
	members := make([]Member, 0, r.Len())
	for entry := r.MapRange(); entry.Next(); {
		key, err := fromNative(entry.Key().Interface(), depth)
		if err != nil {
			return nil, err
		}
		v, err := fromNative(entry.Value().Interface(), depth)
		if err != nil {
			return nil, err
		}
		members = append(members, Member{Text(key), v})
	}
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return NewObject(members), nil
}
