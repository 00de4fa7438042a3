// Package fuzztest holds what the fuzz targets of file parsers share.
package fuzztest

import (
	"errors"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/source"
)

// Write puts text in the file at path, and returns path.
func Write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Placed fails unless err is nil, or lists problems that each lie inside text.
// Line 0, which means the whole file, is inside it.
func Placed(t *testing.T, err error, text string) {
	t.Helper()
	problems, _ := errors.AsType[source.Problems](err)
	if err != nil && len(problems) == 0 {
		t.Fatalf("an error with no place: %v", err)
	}
	lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
	for _, p := range problems[:min(len(problems), 100)] { // each may cost a long line's length
		pastEnd := p.Text != "" && p.Column > utf8.RuneCountInString(p.Text)+1
		if p.File == "" || p.Message == "" || p.Line < 0 || p.Line > lines || p.Column < 0 || p.Width < 0 || pastEnd {
			t.Fatalf("a problem outside the file: %#v", p)
		}
	}
}
