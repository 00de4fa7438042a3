package yamlfile

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/source"
)

const (
	depthMessage = "the file nests deeper than the limit of 200 levels"
	nodesMessage = "the file holds more than the limit of 1,000,000 values, counting what aliases repeat"
)

type mark struct{ line, column int }

// A syntaxFault is a parser's error and its position.
type syntaxFault struct {
	message string
	at      mark
	opened  mark // where the construct that was being read began
}

// parserState returns a number from the decoder's private fields. The tests
// hold their names to the version of yaml.v3 in use.
func parserState(decoder *yaml.Decoder, path ...string) int {
	v := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	for _, name := range path {
		v = v.FieldByName(name)
	}
	return int(v.Int())
}

// newSyntaxFault reads the position from the decoder's private state, because
// yaml.v3 gives no column in its error, and often the line of an outer block.
func newSyntaxFault(decoder *yaml.Decoder, err error, text string) *syntaxFault {
	markAt := func(owner, name string) mark {
		return mark{parserState(decoder, owner, name, "line") + 1, parserState(decoder, owner, name, "column") + 1}
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(message, "line ") {
		_, message, _ = strings.Cut(message, ": ")
	}
	fault := &syntaxFault{message, markAt("parser", "problem_mark"), markAt("parser", "context_mark")}
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		fault.at = markAt("event", "start_mark")
	case strings.HasPrefix(message, "control characters"):
		before := text[:min(parserState(decoder, "parser", "problem_offset"), len(text))]
		lastLine := before[strings.LastIndexByte(before, '\n')+1:]
		fault.at = mark{strings.Count(before, "\n") + 1, utf8.RuneCountInString(lastLine) + 1}
	}
	return fault
}

func (f *File) reportSyntax(fault *syntaxFault) {
	at := f.locate(fault.at.line, fault.at.column, 1)
	opened := f.locate(fault.opened.line, fault.opened.column, 1)
	indent := at.Text[:len(at.Text)-len(strings.TrimLeft(at.Text, " \t"))]
	says := func(part string) bool { return strings.Contains(fault.message, part) }
	message, hint := "invalid YAML: "+fault.message, ""
	switch {
	case says(nodesMessage):
		at, message = source.Location{File: f.Name}, nodesMessage
	case says("exceeded max depth"):
		message = depthMessage
	case says("control characters"):
		hint = `remove it, or write it as an escape such as "\x1b" between double quotes`
	case strings.HasPrefix(f.rest(at.Line, at.Column), "\t") && strings.Contains(indent, "\t"):
		message, hint = "a tab is used for indentation", "indent with spaces"
	case says("unknown anchor"):
		hint = "define the anchor above its alias, or quote text that starts with *"
	case says("escape"), says("hexdecimal"):
		hint = `between double quotes \ starts an escape: use single quotes, or write \\ or the character itself`
	case says("unexpected end of stream"), says("unexpected document indicator"):
		at, message, hint = opened, "invalid YAML: this quote is never closed", "add the closing quote"
	case says("could not find expected ':'"):
		at, hint = opened, `write "key: value", with a space after the colon`
	case strings.Contains(at.Text+f.lines[max(0, at.Line-2)], "\u00a0"):
		hint = "a no-break space stands here or on the line before; replace it with an ordinary one"
	case strings.Contains(at.Text, " {{"):
		hint = "put the whole of a value that holds {{...}} in quotes"
	case says("expected ',' or"):
		hint = fmt.Sprintf("close the bracket opened on line %d, or quote a value that holds any of , [ ] { }", opened.Line)
	case says("mapping values are not allowed"):
		hint = `check the indentation, or quote a value that holds ": "`
	case strings.HasPrefix(at.Text, "```"):
		hint = "remove this line, which is a Markdown fence"
	case says("cannot start any token"), says("alphabetic or numeric"):
		hint = "quote a value that starts with a symbol"
	default:
		hint = "check the indentation and the quotes on this line and the one before"
	}
	f.report(at, message, hint)
}

func (f *File) reportUnquoted(at source.Location, text string) {
	hint := "put the whole value in quotes"
	switch {
	case text == "" || len(text) > 80:
	case !strings.ContainsAny(text, `"\`):
		hint = `quote it: "` + text + `"`
	default:
		hint = "quote it: '" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	f.report(at, "YAML reads an unquoted {{...}} as a map", hint)
}
