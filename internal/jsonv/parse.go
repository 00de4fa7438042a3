package jsonv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how many arrays and objects may nest.
const MaxDepth = 200

// ErrTooDeep is wrapped by the error for JSON nested beyond [MaxDepth].
var ErrTooDeep = errors.New("nested more than 200 levels deep")

// A SyntaxError says where and why a text is not JSON.
type SyntaxError struct {
	Offset int // in bytes
	Err    error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%v at byte %d", e.Err, e.Offset) }

func (e *SyntaxError) Unwrap() error { return e.Err }

// Parse reads one JSON value. A repeated key keeps its first place and its last
// value; lone surrogates and invalid UTF-8 become U+FFFD. Strings and numbers
// share the memory of text. Every error is a [*SyntaxError].
func Parse(text string) (any, error) {
	p := newParser(text)
	defer p.release()
	v, err := p.value()
	if err != nil {
		return nil, syntaxError(err, len(text))
	}
	if rest := p.rest(); rest != "" {
		return nil, &SyntaxError{len(text) - len(rest), errors.New("text after the end of the value")}
	}
	return v, nil
}

// Valid reports whether [Parse] would accept text.
func Valid(text string) bool {
	p := newParser(text)
	defer p.release()
	for {
		if _, err := p.decoder.ReadToken(); err != nil || p.decoder.StackDepth() > MaxDepth {
			return false
		}
		if p.decoder.StackDepth() == 0 {
			return p.rest() == ""
		}
	}
}

func syntaxError(err error, end int) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &SyntaxError{end, errors.New("unexpected end of the text")}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &SyntaxError{int(syntax.ByteOffset), syntax.Err}
	}
	return err
}

type parser struct {
	text    string
	input   bytes.Buffer
	decoder *jsontext.Decoder

	// The children of all open containers, so that each is allocated once.
	items   []any
	members []Member
}

// Making a decoder costs as much as reading a small text with it.
var idleParsers = sync.Pool{New: func() any { return &parser{decoder: new(jsontext.Decoder)} }}

func newParser(text string) *parser {
	p := idleParsers.Get().(*parser)
	p.text = text
	p.input.Reset()
	p.input.WriteString(text) // the decoder reads a bytes.Buffer in place
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return p
}

func (p *parser) release() {
	if len(p.text) <= 64<<10 {
		p.text, p.items, p.members = "", p.items[:0], p.members[:0]
		idleParsers.Put(p)
	}
}

func (p *parser) rest() string {
	return strings.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n")
}

// next returns the first byte of the next token, if the text is valid there.
// It spares the decoder a peek, which would check each separator twice.
func (p *parser) next() byte {
	for i := int(p.decoder.InputOffset()); i < len(p.text); i++ {
		if c := p.text[i]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return 0
}

// token reads one token and returns it as written.
func (p *parser) token() (string, error) {
	start := int(p.decoder.InputOffset())
	if _, err := p.decoder.ReadToken(); err != nil {
		return "", err
	}
	for p.text[start] <= ' ' || p.text[start] == ',' || p.text[start] == ':' {
		start++
	}
	return p.text[start:p.decoder.InputOffset()], nil
}

func (p *parser) value() (any, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	switch token[0] {
	case '"':
		return unquote(token), nil
	case 'n':
		return nil, nil
	case 't', 'f':
		return token[0] == 't', nil
	case '[', '{':
		if p.decoder.StackDepth() > MaxDepth {
			return nil, &SyntaxError{int(p.decoder.InputOffset()) - 1, ErrTooDeep}
		}
		if token[0] == '[' {
			return p.array()
		}
		return p.object()
	}
	return Number(token), nil
}

func (p *parser) array() (any, error) {
	start := len(p.items)
	for p.next() != ']' {
		item, err := p.value()
		if err != nil {
			return nil, err
		}
		p.items = append(p.items, item)
	}
	_, err := p.decoder.ReadToken()
	return pop(&p.items, start), err
}

func (p *parser) object() (any, error) {
	if p.members == nil {
		p.members = make([]Member, 0, smallObject)
	}
	start := len(p.members)
	for p.next() != '}' {
		key, err := p.token()
		if err != nil {
			return nil, err
		}
		v, err := p.value()
		if err != nil {
			return nil, err
		}
		p.members = append(p.members, Member{unquote(key), v})
	}
	_, err := p.decoder.ReadToken()
	return NewObject(pop(&p.members, start)), err
}

func pop[T any](stack *[]T, start int) []T {
	top := make([]T, len(*stack)-start)
	copy(top, (*stack)[start:])
	*stack = (*stack)[:start]
	return top
}

func unquote(token string) string {
	if strings.IndexByte(token, '\\') < 0 && utf8.ValidString(token) {
		return token[1 : len(token)-1]
	}
	// The only error left is invalid Unicode, which comes out as U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(token)), token)
	return string(text)
}
