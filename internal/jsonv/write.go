package jsonv

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Compact returns v as JSON without spaces.
func Compact(v any) string { return string(Append(nil, v)) }

// Indent returns v as JSON indented by two spaces, with no final newline.
func Indent(v any) string { return string(appendValue(nil, v, "\n")) }

// Text returns a string as it is, and any other value as compact JSON.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case Number:
		return string(v)
	}
	return Compact(v)
}

// Append appends v as compact JSON. Other Go types are written as [FromNative]
// converts them, or as null if it cannot.
func Append(dst []byte, v any) []byte { return appendValue(dst, v, "") }

// AppendString appends s in quotes. Only quotes, backslashes and characters
// below U+0020 are escaped; invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the error only reports that replacement
	return dst
}

// MarshalJSON writes the members in order.
func (o *Object) MarshalJSON() ([]byte, error) { return Append(nil, o), nil }

// appendValue starts each new line with margin, and is compact if that is empty.
func appendValue(dst []byte, v any, margin string) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case string:
		return AppendString(dst, v)
	case Number:
		return append(dst, v...)
	case []any:
		return appendArray(dst, v, margin)
	case *Object:
		return appendObject(dst, v, margin)
	}
	converted, _ := FromNative(v)
	return appendValue(dst, converted, margin)
}

func appendArray(dst []byte, items []any, margin string) []byte {
	if len(items) == 0 {
		return append(dst, "[]"...)
	}
	inner, separator := deeper(margin), byte('[')
	for _, item := range items {
		dst = append(append(dst, separator), inner...)
		dst = appendValue(dst, item, inner)
		separator = ','
	}
	return append(append(dst, margin...), ']')
}

func appendObject(dst []byte, o *Object, margin string) []byte {
	if o == nil || len(o.Members) == 0 {
		return append(dst, "{}"...)
	}
	inner, separator := deeper(margin), byte('{')
	for _, m := range o.Members {
		dst = append(append(dst, separator), inner...)
		dst = append(AppendString(dst, m.Key), ':')
		if margin != "" {
			dst = append(dst, ' ')
		}
		dst = appendValue(dst, m.Value, inner)
		separator = ','
	}
	return append(append(dst, margin...), '}')
}

func deeper(margin string) string {
	if margin == "" {
		return ""
	}
	return margin + "  "
}
