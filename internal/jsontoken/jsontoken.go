// Package jsontoken locates JSON documents in a text, and the tokens in them,
// for code that edits JSON in place and keeps every other byte.
package jsontoken

import (
	"iter"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// A Document is valid JSON at text[Start:End]. text[Before:After] adds its
// frame: white space, a byte order mark, the "data:" of an event.
type Document struct{ Before, Start, End, After int }

// Documents yields the whole text if that is a JSON object, list or string, and
// else each line that is an object or a list, as in JSON lines and server-sent
// events. A lone number or literal counts only if the text is declared as JSON.
func Documents(text string, declared bool) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		whole := frame(text, 0, len(text), "\uFEFF")
		value := text[whole.Start:whole.End]
		if (declared || isContainer(value) || strings.HasPrefix(value, `"`)) && jsonv.Valid(value) {
			yield(whole)
			return
		}
		for start := 0; start < len(text); {
			end := len(text)
			if i := strings.IndexByte(text[start:], '\n'); i >= 0 {
				end = start + i + 1
			}
			line := frame(text, start, end, "data:")
			if value := text[line.Start:line.End]; isContainer(value) && jsonv.Valid(value) && !yield(line) {
				return
			}
			start = end
		}
	}
}

func frame(text string, before, after int, prefix string) Document {
	start, end := before, after
	if strings.HasPrefix(text[start:end], prefix) {
		start += len(prefix)
	}
	for start < end && isSpace(text[start]) {
		start++
	}
	for start < end && isSpace(text[end-1]) {
		end--
	}
	return Document{before, start, end, after}
}

func isContainer(s string) bool {
	return len(s) >= 2 && (s[0] == '{' && s[len(s)-1] == '}' || s[0] == '[' && s[len(s)-1] == ']')
}

// Next returns the first token of a valid document at or after from: a bracket,
// a string with its quotes, a number or a literal. Commas and colons are passed
// over. At the end, start is len(doc).
func Next(doc string, from int) (start, end int) {
	start = from
	for start < len(doc) && (isSpace(doc[start]) || doc[start] == ',' || doc[start] == ':') {
		start++
	}
	if start == len(doc) {
		return start, start
	}
	end = start + 1
	switch doc[start] {
	case '{', '}', '[', ']':
	case '"':
		for ; doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		end++
	default:
		for end < len(doc) && !isSpace(doc[end]) && doc[end] != ',' && doc[end] != '}' && doc[end] != ']' {
			end++
		}
	}
	return start, end
}

// IsNumber reports whether the token that starts with first is a number.
func IsNumber(first byte) bool { return first == '-' || '0' <= first && first <= '9' }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }
