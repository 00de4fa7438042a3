package template

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parse finds the placeholders in text and compiles them. Its errors are of
// type *[Error].
func Parse(text string) (*Template, error) {
	t := &Template{source: text}
	s := scanner{text: text}
	done := 0
	for i := 0; i+1 < len(text); i++ {
		if text[i] != text[i+1] || text[i] != '{' && text[i] != '<' {
			continue
		}
		e, end, err := s.placeholder(i)
		if err != nil {
			return nil, err
		}
		if e == nil {
			continue
		}
		t.typed = i == 0 && end == len(text) && keepsType(text[2:])
		t.texts = append(t.texts, text[done:i])
		t.exprs = append(t.exprs, e)
		done, i = end, end-1
	}
	if len(t.exprs) > 0 {
		t.texts = append(t.texts, text[done:])
	}
	return t, nil
}

type scanner struct {
	text  string
	brace int // the next "}", remembered so that a run of "{" takes linear time
}

// placeholder reads the placeholder that opens at start, and returns the offset
// after it. The Expr is nil if what stands there is text.
func (s *scanner) placeholder(start int) (*Expr, int, error) {
	from := start + 2
	if s.text[start] == '<' {
		e, width := angleName(s.text[from:])
		return e, from + width, nil
	}
	if s.brace < from {
		s.brace = len(s.text)
		if i := strings.IndexByte(s.text[from:], '}'); i >= 0 {
			s.brace = from + i
		}
	}
	// klaus ends a placeholder at the first "}". Reach past that only for a valid
	// expression, so that what is text to klaus stays text.
	if to := from + balancedEnd(s.text[from:]); to > s.brace {
		if e, err := s.compile(from, to); err == nil || keepsType(s.text[from:to]) {
			return e, to + 2, err
		}
	}
	if s.brace == from || !strings.HasPrefix(s.text[s.brace:], "}}") {
		return nil, 0, nil
	}
	e, err := s.compile(from, s.brace)
	return e, s.brace + 2, err
}

func (s *scanner) compile(from, to int) (*Expr, error) {
	src := s.text[from:to]
	if keepsType(src) {
		_, src, _ = strings.Cut(src, "=")
	} else if name := strings.TrimSpace(src); isName(name) {
		return nameExpr(name), nil
	}
	e, err := Compile(src)
	if bad, ok := errors.AsType[*Error](err); ok {
		bad.Offset += to - len(src)
		if bad.Hint == "" {
			bad.Hint = `for literal braces write {{ "{{" }}; for a variable with an unusual name, {{ $env["its name"] }}`
		}
	}
	return e, err
}

func keepsType(inside string) bool {
	return strings.HasPrefix(strings.TrimLeftFunc(inside, unicode.IsSpace), "=")
}

// balancedEnd returns the offset of the first "}}" outside strings and map
// literals, or -1. Giving up at "{{" and at a stray backslash keeps Parse linear.
func balancedEnd(s string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			} else if c == '\\' && quote != '`' {
				i++
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '\\' || strings.HasPrefix(s[i:], "{{"):
			return -1
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(s[i:], "}}"):
			return i
		case c == '}':
			return -1
		}
	}
	return -1
}

// angleName reads "name>>". Only an env name may have spaces around it, since
// "a << b >> c" is more likely code than a placeholder.
func angleName(s string) (e *Expr, width int) {
	end := strings.IndexFunc(s, func(r rune) bool { return r != ' ' && !isNameRune(r) })
	if end < 0 || !strings.HasPrefix(s[end:], ">>") {
		return nil, 0
	}
	name := s[:end]
	if trimmed := strings.Trim(name, " "); strings.HasPrefix(trimmed, envPrefix) {
		name = trimmed
	}
	if first, _ := utf8.DecodeRuneInString(name); !isName(name) || unicode.IsDigit(first) {
		return nil, 0
	}
	return nameExpr(name), end + 2
}
