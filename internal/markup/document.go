// Package markup selects from XML and HTML with XPath 1.0 and CSS selectors.
//
// In XPath, an XML name is written as the document writes it: entry under a
// default namespace, soap:Body with its prefix. In CSS, an element has no
// prefix and letter case does not count.
package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"
)

// maxDepth is the HTML parser's limit on nesting, and ours for XML.
const maxDepth = 512

// A Document is parsed XML or HTML. It is safe for concurrent use.
type Document struct {
	// XML is held in HTML's nodes, which the CSS engine needs. Data and Key are
	// then in lower case, as it expects, and Namespace has the name as written.
	root  *html.Node
	isXML bool
}

// Parse reads UTF-8 text, whatever encoding it declares: as XML if the content
// type says so or the text starts with <?xml, and else as HTML.
func Parse(text, contentType string) (*Document, error) {
	text = strings.ToValidUTF8(strings.TrimPrefix(text, "\ufeff"), "\ufffd")
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	if strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml") || strings.HasPrefix(strings.TrimSpace(text), "<?xml") {
		root, err := parseXML(text)
		if err != nil {
			return nil, err
		}
		return &Document{root: root, isXML: true}, nil
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("invalid HTML: %s", strings.TrimPrefix(err.Error(), "html: "))
	}
	return &Document{root: root}, nil
}

func parseXML(text string) (*html.Node, error) {
	// The decoder would refuse another encoding or version; it skips other instructions.
	if rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \t\r\n"), "<?xml"); ok {
		text = text[:len(text)-len(rest)] + "-declaration" + rest
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	b := builder{open: &html.Node{Type: html.DocumentNode}}
	for {
		// Only raw tokens keep their prefixes.
		token, err := decoder.RawToken()
		if err == nil {
			err = b.add(token)
		} else if errors.Is(err, io.EOF) {
			if err = b.finish(); err == nil {
				return b.open, nil
			}
		}
		if e, ok := errors.AsType[*xml.SyntaxError](err); ok {
			// What follows "entity" is a piece of the text, which may be part of a secret.
			reason, _, cut := strings.Cut(e.Msg, " entity ")
			if cut {
				reason += " entity; write & as &amp;"
			}
			err = errors.New(reason)
		}
		if err != nil {
			line, _ := decoder.InputPos()
			return nil, fmt.Errorf("invalid XML on line %d: %w", line, err)
		}
	}
}

type builder struct {
	open       *html.Node
	depth      int
	hasElement bool
	text       []byte // so that text and CDATA side by side make one node
}

func (b *builder) add(token xml.Token) error {
	if text, ok := token.(xml.CharData); ok {
		b.text = append(b.text, text...)
		return nil
	}
	if len(b.text) > 0 && b.depth > 0 {
		b.open.AppendChild(&html.Node{Type: html.TextNode, Data: string(b.text)})
	}
	b.text = b.text[:0]
	switch token := token.(type) {
	case xml.Comment:
		b.open.AppendChild(&html.Node{Type: html.CommentNode, Data: string(token)})
	case xml.StartElement:
		if b.depth++; b.depth > maxDepth {
			return fmt.Errorf("elements nest more than %d deep", maxDepth)
		}
		element := newElement(token)
		b.open.AppendChild(element)
		b.open, b.hasElement = element, true
	case xml.EndElement:
		if name := qualified(token.Name); name != b.open.Namespace {
			return fmt.Errorf("unexpected </%s>", name)
		}
		b.open = b.open.Parent
		b.depth--
	}
	return nil
}

func (b *builder) finish() error {
	switch {
	case b.depth > 0:
		return fmt.Errorf("<%s> is never closed", b.open.Namespace)
	case !b.hasElement:
		return errors.New("there is no element")
	}
	return nil
}

func newElement(start xml.StartElement) *html.Node {
	element := &html.Node{Type: html.ElementNode, Data: lowerASCII(start.Name.Local), Namespace: qualified(start.Name)}
	for _, a := range start.Attr {
		name := qualified(a.Name)
		element.Attr = append(element.Attr, html.Attribute{Key: lowerASCII(name), Namespace: name, Val: a.Value})
	}
	return element
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// lowerASCII folds a name as the CSS engine folds those in a selector.
func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// textOf joins all the text in and below a node.
func textOf(node *html.Node) string {
	if node.Type == html.TextNode || node.Type == html.CommentNode {
		return node.Data
	}
	var text strings.Builder
	for n := range node.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}
