// Package source carries places in users' files from parsers to messages.
package source

import (
	"fmt"
	"strings"
)

// A Location is a place in a file. The zero value is no place.
type Location struct {
	File   string
	Line   int    // from 1; 0 if the file as a whole is meant
	Column int    // from 1, in characters; 0 if unknown
	Width  int    // characters to underline; 0 if unknown
	Text   string // the whole source line; "" if it must not be shown
	Shift  int    // how far masks in Text have moved the place from Column
}

// String returns "file:line:column", without the parts that are unknown.
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// A Problem is one fault in a file.
type Problem struct {
	Location
	Path    string // the key's path, such as "steps.0.request.url"
	Message string
	Hint    string // what to do; may be empty
}

// Problems is every fault found, as one error.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String() + ": " + p.Message
		if p.Hint != "" {
			lines[i] += " (" + p.Hint + ")"
		}
	}
	return strings.Join(lines, "\n")
}

// Err returns ps, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Masked returns l with mask applied to its line, and the same text underlined.
func Masked(l Location, mask func(string) string) Location {
	masked := mask(l.Text)
	if masked == l.Text {
		return l
	}
	line := []rune(l.Text)
	start := min(max(l.Column-1+l.Shift, 0), len(line))
	end := min(start+l.Width, len(line))
	width := func(prefix []rune) int { return len([]rune(mask(string(prefix)))) }
	l.Text, l.Width = masked, max(width(line[:end])-width(line[:start]), 0)
	l.Shift += width(line[:start]) - start
	return l
}
