package report

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/printable"
)

const (
	windowSize = 100 // characters shown of a long source line
	windowLead = 30  // of which before the column
	ellipsis   = "..."
)

// excerpt draws a source line and the marks that go beneath it. Either is ""
// if the location does not say enough.
func excerpt(at flow.Location) (line, marks string) {
	if at.Line == 0 || at.Text == "" {
		return "", ""
	}
	text := []rune(strings.TrimRight(at.Text, "\r\n"))
	start := min(max(at.Column-1+at.Shift, 0), len(text))
	from := max(0, min(start-windowLead, len(text)-windowSize))
	to := min(from+windowSize, len(text))
	end := start + min(max(at.Width, 1), to-start)

	before, marked, after := display(text[from:start]), display(text[start:end]), display(text[end:to])
	if from > 0 {
		before = ellipsis + before
	}
	if to < len(text) {
		after += ellipsis
	}
	number := strconv.Itoa(at.Line)
	line = number + " | " + before + marked + after
	if at.Column == 0 {
		return line, ""
	}
	gutter := strings.Repeat(" ", len(number)) + " | "
	return line, gutter + strings.Repeat(" ", cells(before)) + strings.Repeat("^", max(cells(marked), 1))
}

func display(text []rune) string {
	return printable.Line(strings.ReplaceAll(string(text), "\t", "    "))
}

// cells returns how many columns of a terminal s takes.
func cells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
