package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// yaml.v3 reads YAML 1.1, and stops at the first fault. Text that it would
// misread or stop at is swapped for Unicode noncharacters, one for one so that
// columns hold, and swapped back in the parsed scalars.
const (
	standIns = "\uFDD0\uFDD1\uFDD2\uFDD3\uFDD4\uFDD5\uFDD6"

	standInQuestion  = "\uFDD3"
	standInBackslash = "\uFDD4"
	standInOpen      = "\uFDD5\uFDD5"
	standInClose     = "\uFDD6\uFDD6"
)

var (
	// These three characters end a line in YAML 1.1 only.
	hideBreaks = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("\u0085", "\uFDD0", "\u2028", "\uFDD1", "\u2029", "\uFDD2")
	})
	reveal = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("\uFDD0", "\u0085", "\uFDD1", "\u2028", "\uFDD2", "\u2029",
			standInQuestion, "?", standInBackslash, `\`, standInOpen, "{{", standInClose, "}}")
	})
	placeholder   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{([^{}\n]+)\}\}`) })
	innerQuestion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s{\[,])\?`) })
)

// hideFaults hides what is valid YAML 1.2 (a ? in plain text between brackets,
// the escape \/ and the version directive), and placeholders, so that all the
// unquoted ones can be reported together with the file's other problems.
func hideFaults(text string) string {
	text = strings.NewReplacer(`\\`, `\\`, `\/`, standInBackslash+"/").Replace(text)
	text = innerQuestion().ReplaceAllString(text, "${1}"+standInQuestion)
	text = placeholder().ReplaceAllString(text, standInOpen+"${1}"+standInClose)
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		return "%YAML 1.1" + rest
	}
	return text
}

// parseYAML returns the document, or nil after reporting a syntax error.
func (f *File) parseYAML(text string) *yaml.Node {
	parsed, canHide := text, !strings.Contains(text, "\xef\xb7") || !strings.ContainsAny(text, standIns)
	if canHide && (strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")) {
		parsed = hideBreaks().Replace(text)
	}
	docs, fault := decodeDocuments(parsed)
	if fault != nil && canHide && !strings.Contains(fault.message, nodesMessage) {
		if hidden := hideFaults(parsed); hidden != parsed {
			parsed = hidden
			docs, fault = decodeDocuments(parsed)
		}
	}
	switch {
	case fault != nil:
		f.reportSyntax(fault)
		return nil
	case len(docs) == 0:
		return emptyDocument()
	case len(docs) > 1:
		f.report(f.locate(docs[1].Line, docs[1].Column, 3), "the file holds a second YAML document", "keep one document in each file")
	}
	root := docs[0].Content[0]
	if parsed != text {
		f.revealAll(root, false)
	}
	return root
}

func emptyDocument() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Line: 1, Column: 1} }

// decodeDocuments returns the first two documents that are not empty.
func decodeDocuments(text string) ([]*yaml.Node, *syntaxFault) {
	var docs []*yaml.Node
	input := &limitedInput{text: strings.NewReader(text)}
	decoder := yaml.NewDecoder(input)
	input.decoder = decoder
	for len(docs) < 2 {
		doc := new(yaml.Node)
		err := decoder.Decode(doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, newSyntaxFault(decoder, err, text)
		}
		if !isEmpty(doc.Content[0]) {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// A limitedInput stops the parser once it is far past MaxNodes, before the
// tree of a dense file has taken gigabytes. A node takes two or three tokens.
type limitedInput struct {
	text    io.Reader
	decoder *yaml.Decoder
}

func (in *limitedInput) Read(p []byte) (int, error) {
	if parserState(in.decoder, "parser", "tokens_parsed") > 4*MaxNodes {
		return 0, errTooMany
	}
	return in.text.Read(p)
}

func isEmpty(y *yaml.Node) bool { return y.Kind == yaml.ScalarNode && y.Style == 0 && y.Value == "" }

// revealAll swaps the stand-ins back, and reports the placeholders that YAML
// reads as brackets: at the start of plain text, or anywhere between brackets.
func (f *File) revealAll(y *yaml.Node, inBrackets bool) {
	for _, child := range y.Content {
		f.revealAll(child, y.Style&yaml.FlowStyle != 0)
	}
	if y.Kind != yaml.ScalarNode {
		return
	}
	open := strings.Index(y.Value, standInOpen)
	if y.Style&yaml.DoubleQuotedStyle != 0 {
		y.Value = strings.ReplaceAll(y.Value, standInBackslash, "")
	}
	y.Value = reveal().Replace(y.Value)
	if y.Style == 0 && (open == 0 || open > 0 && inBrackets) {
		f.reportUnquoted(f.locateNode(y), y.Value)
	}
}
