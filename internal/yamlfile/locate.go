package yamlfile

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/source"
)

// shortLine is the length in bytes up to which a line is scanned, not indexed.
const shortLine = 512

// shortCollection is the length in bytes up to which a collection is underlined whole.
const shortCollection = 100

// locate returns the place at a line and column, both from 1.
func (f *File) locate(line, column, width int) source.Location {
	if line > len(f.lines) { // the parser puts the end of input on a line of its own
		line, column = len(f.lines), utf8.RuneCountInString(f.lines[len(f.lines)-1])+1
	}
	return source.Location{File: f.Name, Line: line, Column: column, Width: width, Text: f.lines[line-1]}
}

// locateOffset returns the place of a byte in the file's text.
func (f *File) locateOffset(offset int) source.Location {
	for i, line := range f.lines {
		if offset <= len(line) {
			return f.locate(i+1, utf8.RuneCountInString(line[:offset])+1, 1)
		}
		offset -= len(line) + 1
	}
	return f.locate(len(f.lines)+1, 1, 1)
}

// rest returns a line from a column on.
func (f *File) rest(line, column int) string {
	if line > len(f.lines) {
		return ""
	}
	text := f.lines[line-1]
	if len(text) > shortLine {
		offsets := f.offsets(line)
		return text[offsets[min(column, len(offsets))-1]:]
	}
	for i := range text {
		if column--; column == 0 {
			return text[i:]
		}
	}
	return ""
}

// offsets returns where each character of a long line starts, and then its
// end. It keeps a file that is all one line from costing quadratic time.
func (f *File) offsets(line int) []int32 {
	offsets, ok := f.columns[line]
	if !ok {
		text := f.lines[line-1]
		offsets = make([]int32, 0, len(text)+1)
		for i := range text {
			offsets = append(offsets, int32(i))
		}
		offsets = append(offsets, int32(len(text)))
		if f.columns == nil {
			f.columns = map[int][]int32{}
		}
		f.columns[line] = offsets
	}
	return offsets
}

// start returns the column of a node after its anchor, and the line from there on.
func (f *File) start(y *yaml.Node) (column int, rest string) {
	column, rest = y.Column, f.rest(y.Line, y.Column)
	if y.Anchor != "" {
		if after, ok := strings.CutPrefix(rest, "&"+y.Anchor+" "); ok {
			after = strings.TrimLeft(after, " ")
			return column + len(rest) - len(after), after
		}
	}
	return column, rest
}

// locateNode returns the place of a scalar as far as its first line goes, of
// a short collection in brackets, or of another's first character.
func (f *File) locateNode(y *yaml.Node) source.Location {
	column, rest := f.start(y)
	end := min(1, len(rest))
	switch {
	case rest == "":
	case y.Kind != yaml.ScalarNode:
		if rest[0] == '{' || rest[0] == '[' {
			end = closingBracket(rest[:min(len(rest), shortCollection)])
		}
	case isQuoted(y):
		end = closingQuote(rest)
	case y.Style == 0:
		end = min(len(y.Value), len(rest))
	}
	return f.locate(y.Line, column, max(1, utf8.RuneCountInString(rest[:end])))
}

// locatePart returns the place of the bytes from start to end of a scalar's
// value, if the file spells the value literally up to there.
func (f *File) locatePart(y *yaml.Node, start, end int) (source.Location, bool) {
	line, value := y.Line, y.Value
	column, rest := f.start(y)
	switch {
	case isQuoted(y) && rest != "":
		column, rest = column+1, rest[1:]
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		line += 1 + strings.Count(value[:start], "\n")
		skipped := strings.LastIndexByte(value[:start], '\n') + 1
		value, _, _ = strings.Cut(value[skipped:], "\n")
		start, end = start-skipped, min(end-skipped, len(value))
		indent, ok := strings.CutSuffix(f.rest(line, 1), value)
		if !ok {
			return source.Location{}, false
		}
		column, rest = utf8.RuneCountInString(indent)+1, value
	}
	if !strings.HasPrefix(rest, value[:end]) {
		return source.Location{}, false
	}
	width := max(1, utf8.RuneCountInString(value[start:end]))
	return f.locate(line, column+utf8.RuneCountInString(value[:start]), width), true
}

func isQuoted(y *yaml.Node) bool {
	return y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

// closingBracket returns the length of the collection that s starts with, or 1 if it goes on.
func closingBracket(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"', '\'':
			if strings.IndexByte(" [{,:", s[i-1]) >= 0 {
				i += closingQuote(s[i:]) - 1
			}
		}
	}
	return 1
}

// closingQuote returns the length of the quoted text that s starts with.
func closingQuote(s string) int {
	quote := s[0]
	for i := 1; i < len(s); i++ {
		switch {
		case quote == '"' && s[i] == '\\', quote == '\'' && strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == quote:
			return i + 1
		}
	}
	return len(s)
}
