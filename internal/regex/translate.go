package regex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNesting    = 200
	maxReferences = 10_000 // a \k<name> counts once for each group of that name
)

// A translator rewrites a pattern in the syntax that both engines read alike:
// groups have no names, and characters and most classes are spelt out.
type translator struct {
	rest string
	out  strings.Builder

	groups     []string         // the name of each capturing group so far, or ""
	allGroups  []string         // the same for the whole pattern, on the second pass
	named      map[string][]int // the numbers of those that have a name
	references int
	backtracks bool
	dotAll     []bool // the s flag, for the pattern and each open group
}

func translate(pattern string) (*translator, error) {
	t := &translator{rest: pattern}
	if err := t.run(); err != nil || len(t.groups) == 0 {
		return t, err
	}
	// What \2 and \k<name> mean depends on groups that may come after them.
	t = &translator{rest: pattern, allGroups: t.groups, named: map[string][]int{}}
	for i, name := range t.allGroups {
		if name != "" {
			t.named[name] = append(t.named[name], i+1)
		}
	}
	return t, t.run()
}

func (t *translator) run() error {
	t.dotAll = []bool{false}
	for t.rest != "" {
		if err := t.term(); err != nil {
			return err
		}
	}
	if len(t.dotAll) > 1 {
		return errors.New("missing closing )")
	}
	return nil
}

func (t *translator) term() error {
	switch r := t.next(); r {
	case '\\':
		return t.escape()
	case '[':
		return t.class()
	case '{':
		return t.repeat()
	case '(':
		return t.openGroup()
	case ')':
		if len(t.dotAll) == 1 {
			return errors.New("unexpected )")
		}
		t.dotAll = t.dotAll[:len(t.dotAll)-1]
		t.out.WriteRune(r)
	case '.':
		if t.dotAll[len(t.dotAll)-1] {
			t.out.WriteString("[" + everything + "]")
		} else {
			t.out.WriteString("[^\n\r\u2028\u2029]")
		}
	case '^', '$', '|', '*', '+', '?':
		t.out.WriteRune(r)
	default:
		return t.literal(r)
	}
	return nil
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) eat(prefix string) bool {
	var ok bool
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

// span splits s after its leading characters from set.
func span(s, set string) (head, rest string) {
	rest = strings.TrimLeft(s, set)
	return s[:len(s)-len(rest)], rest
}

// repeat follows a {, which is plain text unless it opens a count.
func (t *translator) repeat() error {
	low, rest := span(t.rest, decimalDigits)
	rest, open := strings.CutPrefix(rest, ",")
	high, rest := span(rest, decimalDigits)
	rest, closed := strings.CutPrefix(rest, "}")
	if low == "" || !closed {
		return t.literal('{')
	}
	t.rest = rest
	// RE2 takes a count with leading zeros for text. Counts saturate.
	least, _ := strconv.ParseInt(low, 10, 31)
	most, _ := strconv.ParseInt(high, 10, 31)
	switch {
	case !open:
		fmt.Fprintf(&t.out, "{%d}", least)
	case high == "":
		fmt.Fprintf(&t.out, "{%d,}", least)
	case least > most:
		return fmt.Errorf("the counts of {%s,%s} are out of order", low, high)
	default:
		fmt.Fprintf(&t.out, "{%d,%d}", least, most)
	}
	return nil
}

func (t *translator) openGroup() error {
	if len(t.dotAll) > maxNesting {
		return fmt.Errorf("groups nest more than %d deep", maxNesting)
	}
	t.dotAll = append(t.dotAll, t.dotAll[len(t.dotAll)-1])
	for _, lookaround := range [...]string{"?=", "?!", "?<=", "?<!"} {
		if t.eat(lookaround) {
			t.backtracks = true
			t.out.WriteString("(" + lookaround)
			return nil
		}
	}
	name := ""
	if t.eat("?<") || t.eat("?P<") {
		var closed bool
		if name, t.rest, closed = strings.Cut(t.rest, ">"); !closed || !isName(name) {
			return errors.New("a named group is written (?<name>...)")
		}
	} else if t.eat("?") {
		return t.flags()
	}
	t.groups = append(t.groups, name)
	t.out.WriteByte('(')
	return nil
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '$' && !unicode.In(r, unicode.L, unicode.M, unicode.N)
	})
}

// flags follows the (? of (?i), (?i:...) and (?:...).
func (t *translator) flags() error {
	var flags string
	flags, t.rest = span(t.rest, "ims-")
	switch {
	case t.eat(":"):
		t.out.WriteString("(?" + flags + ":")
	case flags != "" && t.eat(")"):
		t.out.WriteString("(?" + flags + ")")
		t.dotAll = t.dotAll[:len(t.dotAll)-1]
	default:
		return errors.New("(? must be followed by :, =, !, <=, <!, <name> or the flags i, m and s")
	}
	if on, _, _ := strings.Cut(flags, "-"); strings.Contains(flags, "s") {
		t.dotAll[len(t.dotAll)-1] = strings.Contains(on, "s")
	}
	return nil
}
