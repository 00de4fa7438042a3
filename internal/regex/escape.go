package regex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const decimalDigits = "0123456789"

var errSurrogate = errors.New(`half of a surrogate pair matches nothing; write whole characters, as in [\u{1F600}-\u{1F64F}]`)

// escape follows a backslash outside a class.
func (t *translator) escape() error {
	if set, ok, err := t.namedSet(); ok || err != nil {
		t.out.WriteString("[" + set + "]")
		return err
	}
	switch {
	case t.rest == "":
		return errors.New(`it ends in a lone \`)
	case t.eat("b"):
		t.out.WriteString(`\b`)
	case t.eat("B"):
		t.out.WriteString(`\B`)
	case t.eat("A"):
		t.out.WriteString(`(?-m:^)`)
	case t.eat("z"):
		t.out.WriteString(`(?-m:$)`)
	case t.eat("Q"):
		var text string
		text, t.rest, _ = strings.Cut(t.rest, `\E`)
		for _, r := range text {
			t.out.WriteString(spell(r))
		}
	case len(t.named) > 0 && t.eat("k<"):
		return t.namedReference()
	default:
		digits, rest := span(t.rest, decimalDigits)
		if n, err := strconv.Atoi(digits); err != nil || digits[0] == '0' || n > len(t.allGroups) {
			return t.literal(t.escapedRune())
		}
		t.rest, t.backtracks = rest, true
		t.out.WriteString(`(?:\` + digits + `)`)
	}
	return nil
}

func (t *translator) namedReference() error {
	name, rest, closed := strings.Cut(t.rest, ">")
	t.rest, t.backtracks = rest, true
	if !closed || t.named[name] == nil {
		return errors.New(`\k<name> names no group`)
	}
	if t.references += len(t.named[name]); t.references > maxReferences {
		return fmt.Errorf(`\k<name> refers to groups more than %d times`, maxReferences)
	}
	// Groups may share a name; those that took no part match the empty text.
	t.out.WriteString("(?:")
	for _, number := range t.named[name] {
		t.out.WriteString(`\` + strconv.Itoa(number))
	}
	t.out.WriteString(")")
	return nil
}

// escapedRune reads the character that follows a backslash. As in ECMAScript,
// an escape that means nothing else stands for its own letter.
func (t *translator) escapedRune() rune {
	if digits, _ := span(t.rest[:min(3, len(t.rest))], "01234567"); digits != "" {
		if len(digits) == 3 && digits[0] > '3' {
			digits = digits[:2]
		}
		t.rest = t.rest[len(digits):]
		n, _ := strconv.ParseUint(digits, 8, 8)
		return rune(n)
	}
	if strings.HasPrefix(t.rest, "c") {
		if len(t.rest) < 2 || t.rest[1]|0x20 < 'a' || t.rest[1]|0x20 > 'z' {
			return '\\'
		}
		t.next()
		return t.next() % 32
	}
	r := t.next()
	if i := strings.IndexRune("fnrtv", r); i >= 0 {
		return rune("\f\n\r\t\v"[i])
	}
	switch r {
	case 'x':
		return t.hex(2, r)
	case 'u':
		return t.withLowSurrogate(t.hex(4, r))
	}
	return r
}

// hex reads width hex digits, or a code point in braces.
func (t *translator) hex(width int, otherwise rune) rune {
	digits := t.rest[:min(width, len(t.rest))]
	if strings.HasPrefix(t.rest, "{") {
		var rest string
		if digits, rest = span(t.rest[1:], decimalDigits+"abcdefABCDEF"); !strings.HasPrefix(rest, "}") {
			return otherwise
		}
		width = len(digits) + len("{}")
	}
	n, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || n > unicode.MaxRune || width > len(t.rest) {
		return otherwise
	}
	t.rest = t.rest[width:]
	return rune(n)
}

func (t *translator) withLowSurrogate(high rune) rune {
	start := t.rest
	if t.eat(`\u`) {
		if r := utf16.DecodeRune(high, t.hex(4, 0)); r != unicode.ReplacementChar {
			return r
		}
	}
	t.rest = start
	return high
}

func (t *translator) literal(r rune) error {
	if utf16.IsSurrogate(r) {
		return errSurrogate
	}
	t.out.WriteString(spell(r))
	return nil
}

// spell writes a character so that it is plain text, in a class or outside.
func spell(r rune) string {
	if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}
