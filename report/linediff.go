package report

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/diff"
)

const (
	diffContext = 3   // unchanged lines around a change
	diffLength  = 200 // lines
	diffWidth   = 2000
)

type diffLine struct {
	sign byte // '-', '+' or ' '
	text string
}

// valueLines spreads a JSON value over lines. Sorted keys and no commas leave
// only real differences between two values.
func valueLines(value string) []string {
	decoder := json.NewDecoder(strings.NewReader(value))
	decoder.UseNumber()
	var decoded any
	if decoder.Decode(&decoded) != nil {
		return []string{value}
	}
	if text, ok := decoded.(string); ok && strings.Contains(text, "\n") {
		return strings.Split(text, "\n")
	}
	var sorted strings.Builder
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(decoded) // it was JSON a moment ago
	lines := splitLines(indented(sorted.String()))
	for i := range lines {
		lines[i] = strings.TrimSuffix(lines[i], ",")
	}
	return lines
}

// diffLines returns the start of a unified diff.
func diffLines(want, got []string) (lines []diffLine) {
	var i, j int // the next lines of want and got
	put := func(sign byte, texts ...string) {
		for _, text := range texts {
			lines = append(lines, diffLine{sign, shorten(text, diffWidth, truncated)})
		}
	}
	same := func(n int) {
		if run := want[i : i+n]; n > 2*diffContext+1 {
			put(' ', run[:diffContext]...)
			put(' ', "… "+count(n-2*diffContext, "equal line"))
			put(' ', run[n-diffContext:]...)
		} else {
			put(' ', run...)
		}
		i, j = i+n, j+n
	}
	for _, change := range diff.Values(asValues(want), asValues(got), diff.Options{}) {
		if len(lines) > diffLength {
			return append(lines, diffLine{' ', truncated})
		}
		index, _ := strconv.Atoi(strings.Trim(change.Path, "$[]"))
		if change.Kind == diff.Removed {
			same(index - i)
		} else {
			same(index - j)
		}
		if change.Kind != diff.Added {
			put('-', want[i])
			i++
		}
		if change.Kind != diff.Removed {
			put('+', got[j])
			j++
		}
	}
	same(len(want) - i)
	return lines
}

func asValues(lines []string) []any {
	values := make([]any, len(lines))
	for i, line := range lines {
		values[i] = line
	}
	return values
}
