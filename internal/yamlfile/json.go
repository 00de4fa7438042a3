package yamlfile

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"
)

// A jsonParser builds the tree that the YAML parser would, which itself
// refuses some valid JSON.
type jsonParser struct {
	text    string
	decoder *jsontext.Decoder
	nodes   int

	offset int // in text
	at     mark
}

var (
	errTooDeep = errors.New(depthMessage)
	errTooMany = errors.New(nodesMessage)
)

// parseJSON returns the document, or nil after reporting a syntax error.
func (f *File) parseJSON(text string) *yaml.Node {
	if strings.TrimSpace(text) == "" {
		return emptyDocument()
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := &jsonParser{text: text, decoder: decoder, at: mark{1, 1}}
	root, err := p.value()
	if err == nil {
		p.advance()
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return root
		}
		f.report(f.locateOffset(p.offset), "invalid JSON: text follows the value", "keep one value in the file")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		f.report(f.locateOffset(int(syntax.ByteOffset)), "invalid JSON: "+syntax.Err.Error(), "")
	} else {
		f.report(f.locateOffset(p.offset), err.Error(), "")
	}
	return nil
}

func (p *jsonParser) value() (*yaml.Node, error) {
	p.advance()
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if p.nodes++; p.nodes > MaxNodes {
		return nil, errTooMany
	}
	y := &yaml.Node{Kind: yaml.ScalarNode, Line: p.at.line, Column: p.at.column}
	switch token.Kind() {
	case '{':
		return y, p.children(y, yaml.MappingNode, '}')
	case '[':
		return y, p.children(y, yaml.SequenceNode, ']')
	case '"':
		y.Style = yaml.DoubleQuotedStyle
	}
	y.Value = token.String()
	return y, nil
}

func (p *jsonParser) children(y *yaml.Node, kind yaml.Kind, end jsontext.Kind) error {
	if p.decoder.StackDepth() > MaxDepth {
		return errTooDeep
	}
	y.Kind, y.Style = kind, yaml.FlowStyle
	for p.decoder.PeekKind() != end {
		child, err := p.value()
		if err != nil {
			return err
		}
		y.Content = append(y.Content, child)
	}
	_, err := p.decoder.ReadToken()
	return err
}

// advance moves the position to the start of the next token.
func (p *jsonParser) advance() {
	next := len(p.text) - len(strings.TrimLeft(p.text[p.decoder.InputOffset():], " \t\n,:"))
	passed := p.text[p.offset:next]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		p.at = mark{p.at.line + strings.Count(passed, "\n"), 1}
		passed = passed[last+1:]
	}
	p.offset = next
	p.at.column += utf8.RuneCountInString(passed)
}
