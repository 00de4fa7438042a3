package regex

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf16"
)

// The insides of classes. The spaces are ECMAScript's.
const (
	everything = "\\x00-\U0010FFFF"
	spaces     = "\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
	notSpaces  = "\\x00-\\x08\\x0e-\\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e" +
		"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010FFFF"
)

const firstSurrogate, lastSurrogate = 0xD800, 0xDFFF

// class follows a [.
func (t *translator) class() error {
	negated := t.eat("^")
	var inside strings.Builder
	for !t.eat("]") {
		item, err := t.classItem()
		if err != nil {
			return err
		}
		inside.WriteString(item)
	}
	if inside.Len() == 0 {
		negated = !negated
		inside.WriteString(everything)
	}
	t.out.WriteByte('[')
	if negated {
		t.out.WriteByte('^')
	}
	t.out.WriteString(inside.String() + "]")
	return nil
}

// classItem reads a character, a range or a named set.
func (t *translator) classItem() (string, error) {
	low, lowSet, err := t.classAtom()
	if err != nil {
		return "", err
	}
	high, highSet := low, ""
	if !strings.HasPrefix(t.rest, "-]") && t.eat("-") {
		if high, highSet, err = t.classAtom(); err != nil {
			return "", err
		}
		if lowSet != "" || highSet != "" { // as in [\w-.], where the hyphen is itself
			return spellAtom(low, lowSet) + spell('-') + spellAtom(high, highSet), nil
		}
	}
	switch {
	case lowSet != "":
		return lowSet, nil
	case low > high:
		return "", fmt.Errorf("the range from %q to %q is out of order", low, high)
	case low <= firstSurrogate && high >= lastSurrogate:
		// In UTF-16 such a range takes in every character above U+FFFF.
		return spellRange(low, high) + spellRange(0x10000, unicode.MaxRune), nil
	case utf16.IsSurrogate(low) || utf16.IsSurrogate(high):
		return "", errSurrogate
	}
	return spellRange(low, high), nil
}

// classAtom returns either a character or a set.
func (t *translator) classAtom() (r rune, set string, err error) {
	if rest, ok := strings.CutPrefix(t.rest, "[:"); ok {
		if name, rest := span(rest, "^abcdefghijklmnopqrstuvwxyz"); strings.HasPrefix(rest, ":]") {
			if set, ok := lookUpSet("[[:" + name + ":]]"); ok {
				t.rest = rest[len(":]"):]
				return 0, set, nil
			}
		}
	}
	switch {
	case t.rest == "" || t.rest == `\`:
		return 0, "", errors.New("missing closing ]")
	case t.eat(`\b`):
		return '\b', "", nil
	case t.eat(`\`):
		if set, ok, err := t.namedSet(); ok || err != nil {
			return 0, set, err
		}
		return t.escapedRune(), "", nil
	}
	return t.next(), "", nil
}

// namedSet reads a set such as \d, after its backslash, as the inside of a class.
func (t *translator) namedSet() (set string, ok bool, err error) {
	switch {
	case t.eat("s"):
		return spaces, true, nil
	case t.eat("S"):
		return notSpaces, true, nil
	case t.rest != "" && strings.ContainsAny(t.rest[:1], "dDwW"):
		return `\` + string(t.next()), true, nil
	case len(t.rest) < 2 || t.rest[0]|0x20 != 'p':
		return "", false, nil
	}
	braced, end := t.rest[1] == '{', len("pL")
	if braced {
		end = strings.IndexByte(t.rest, '}') + 1
	}
	if set, ok = lookUpSet(`\` + t.rest[:end]); ok {
		t.rest = t.rest[end:]
	} else if braced {
		err = errors.New(`unknown Unicode class; write a category or script, as in \p{Lu} or \p{Greek}`)
	}
	return set, ok, err
}

// lookUpSet spells out a set that RE2 knows by name.
func lookUpSet(name string) (string, bool) {
	re, err := syntax.Parse(name, syntax.Perl)
	if err != nil {
		return "", false
	}
	if re.Op == syntax.OpLiteral {
		return spell(re.Rune[0]), true
	}
	if re.Op == syntax.OpAnyChar {
		return everything, true
	}
	var set strings.Builder
	for i := 0; i+1 < len(re.Rune); i += 2 {
		set.WriteString(spellRange(re.Rune[i], re.Rune[i+1]))
	}
	return set.String(), set.Len() > 0
}

func spellAtom(r rune, set string) string {
	if set != "" {
		return set
	}
	return spellRange(r, r)
}

// spellRange leaves out surrogates at either end, which UTF-8 cannot hold.
func spellRange(low, high rune) string {
	if utf16.IsSurrogate(low) {
		low = lastSurrogate + 1
	}
	if utf16.IsSurrogate(high) {
		high = firstSurrogate - 1
	}
	switch {
	case low > high:
		return ""
	case low == high:
		return spell(low)
	}
	return spell(low) + "-" + spell(high)
}
