package jsonpath

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	digits = "0123456789"

	// maxInteger is the largest index that RFC 9535 allows.
	maxInteger = 1<<53 - 1
)

// A parser keeps its first error and then stands at the end of the text, where
// every loop stops. What it builds after that is never run.
type parser struct {
	text  string
	pos   int
	depth int // of open filters, parentheses and calls
	err   *Error
}

func (p *parser) fail(offset int, message, hint string) {
	if p.err == nil {
		p.err = &Error{offset, message, hint}
	}
	p.pos = len(p.text)
}

func (p *parser) rest() string { return p.text[p.pos:] }

// at reports whether the next byte is one of set.
func (p *parser) at(set string) bool {
	return p.pos < len(p.text) && strings.IndexByte(set, p.text[p.pos]) >= 0
}

func (p *parser) eat(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.pos += len(token)
	}
	return found
}

// skip passes bytes of set, and returns them.
func (p *parser) skip(set string) string {
	start := p.pos
	for p.at(set) {
		p.pos++
	}
	return p.text[start:p.pos]
}

func (p *parser) skipSpace() { p.skip(" \t\r\n") }

// eatSpaced is eat with blanks allowed on both sides.
func (p *parser) eatSpaced(token string) bool {
	p.skipSpace()
	found := p.eat(token)
	p.skipSpace()
	return found
}

func (p *parser) expect(token string) {
	if p.skipSpace(); !p.eat(token) {
		p.unexpected(token)
	}
}

// unexpected fails at the next character, with advice if it belongs to another dialect.
func (p *parser) unexpected(want string) {
	if p.rest() == "" {
		p.fail(p.pos, "the path ends too early, want "+want, "")
		return
	}
	r, _ := utf8.DecodeRuneInString(p.rest())
	p.fail(p.pos, fmt.Sprintf("unexpected %q in the path, want %s", r, want), p.advice())
}

func (p *parser) advice() string {
	switch inFilter := p.depth > 0; {
	case strings.HasPrefix(p.rest(), "=~"):
		return "write search(@.name, 'pattern')"
	case p.at("~"):
		return "key names cannot be selected; test one with exists, or write keys(body) in an expr"
	case p.at("^"):
		return "a parent cannot be selected; filter for it, as in $.rows[?@.id == 7]"
	case inFilter && p.at("="):
		return "compare with =="
	case inFilter && p.at("&|"):
		return "join conditions with && or ||"
	case inFilter && p.at("/"):
		return "a filter has no arithmetic and no /pattern/; write search(@.name, 'pattern')"
	case inFilter && p.at("+-*%"):
		return "a filter has no arithmetic; use an expr"
	case !inFilter && p.rest() != "" && strings.TrimSpace(p.rest()) == "":
		return "remove the space at the end"
	case !inFilter:
		return "put a name with odd characters in quotes and brackets, as in $['first name']"
	}
	return ""
}

// name reads a member name written without quotes. Inside a filter, fewer
// signs belong to it.
func (p *parser) name() string {
	signs := "_-$@:/#+%"
	if p.depth > 0 {
		signs = "_-$"
	}
	start := p.pos
	p.eat("@")
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c >= utf8.RuneSelf; !letter && !p.at(digits) && !p.at(signs) {
			break
		}
	}
	return p.text[start:p.pos]
}

// integer reads an index or a bound, if there is one.
func (p *parser) integer() (int64, bool) {
	start := p.pos
	text := p.skip("-" + digits)
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < -maxInteger || n > maxInteger || strconv.FormatInt(n, 10) != text {
		p.fail(start, "not a valid index", "write a whole number without leading zeros, as in [0] or [-1]")
	}
	return n, true
}

func (p *parser) quoted() string {
	start, quote := p.pos, p.text[p.pos:p.pos+1]
	p.pos++
	var text strings.Builder
	for !p.eat(quote) {
		switch {
		case p.rest() == "":
			p.fail(start, "the quote is never closed", "")
			return ""
		case p.text[p.pos] < ' ':
			p.fail(p.pos, "a control character in quotes", `write it as an escape, such as \n or \u001f`)
		case p.eat(`\`):
			text.WriteRune(p.escape(quote))
		default:
			text.WriteByte(p.text[p.pos])
			p.pos++
		}
	}
	return text.String()
}

// escape follows a backslash.
func (p *parser) escape(quote string) rune {
	start := p.pos - 1
	if letters := `bfnrt/\` + quote; p.at(letters) {
		p.pos++
		return rune(("\b\f\n\r\t/\\" + quote)[strings.IndexByte(letters, p.text[p.pos-1])])
	}
	r, ok := p.codeUnit("u")
	if ok && utf16.IsSurrogate(r) {
		low, _ := p.codeUnit(`\u`)
		r = utf16.DecodeRune(r, low)
		ok = r != utf8.RuneError
	}
	if !ok {
		p.fail(start, "invalid escape in quotes", `write a backslash as \\`)
	}
	return r
}

func (p *parser) codeUnit(prefix string) (rune, bool) {
	const width = 4
	if !p.eat(prefix) || len(p.rest()) < width {
		return 0, false
	}
	n, err := strconv.ParseUint(p.rest()[:width], 16, 16)
	p.pos += width
	return rune(n), err == nil
}
