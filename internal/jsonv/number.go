package jsonv

import (
	"cmp"
	"strconv"
	"strings"
)

// A Number is the text of a JSON number, with its digits as written.
type Number string

// Int returns n as a Number.
func Int(n int) Number { return Number(strconv.Itoa(n)) }

// Int returns the value if it is whole and fits an int, however it is written:
// 7, 7.0 and 0.7e1 all give 7.
func (n Number) Int() (int, bool) {
	text := string(n)
	if strings.ContainsAny(text, ".eE") {
		const longestInt = 19
		d := n.decimal()
		if !d.isInteger() || d.point > longestInt {
			return 0, false
		}
		text = d.minus() + "0" + d.digits + strings.Repeat("0", int(d.point)-len(d.digits))
	}
	i, err := strconv.Atoi(text)
	if err != nil {
		return 0, false
	}
	return i, true
}

// IsInteger reports whether the value is whole, as 7.0 and 1e30 are.
func (n Number) IsInteger() bool { return n.decimal().isInteger() }

// Canonical returns one spelling for all numbers of the same value. It is
// meant for keys and hashes, not for people.
func (n Number) Canonical() Number {
	d := n.decimal()
	if d.sign == 0 {
		return "0"
	}
	return Number(d.minus() + d.digits + "e" + strconv.FormatInt(d.point-int64(len(d.digits)), 10))
}

// MarshalJSON writes the digits as they are.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// Compare returns -1, 0 or 1 as a is less than, equal to or greater than b.
// It is exact for any digits and for exponents up to ±1e18, beyond which
// exponents count as that. Its time is linear in the text.
func Compare(a, b Number) int {
	if a == b {
		return 0
	}
	x, y := a.decimal(), b.decimal()
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	return x.sign * cmp.Or(cmp.Compare(x.point, y.point), strings.Compare(x.digits, y.digits))
}

// A decimal is sign × 0.digits × 10^point, with no zero at either end of digits.
type decimal struct {
	sign   int
	digits string
	point  int64
}

func (n Number) decimal() decimal {
	const maxExponent = 1e18
	text, negative := strings.CutPrefix(string(n), "-")
	var exponent int64
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, _ = strconv.ParseInt(text[i+1:], 10, 64) // saturates when out of range
		exponent = max(-maxExponent, min(exponent, maxExponent))
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	d := decimal{sign: 1, digits: strings.TrimRight(digits, "0"), point: exponent + int64(len(digits)-len(fraction))}
	if negative {
		d.sign = -1
	}
	return d
}

func (d decimal) isInteger() bool { return d.point >= int64(len(d.digits)) }

func (d decimal) minus() string {
	if d.sign < 0 {
		return "-"
	}
	return ""
}
