// Package snapshot compares records and answers with the files that pin them.
package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
)

const (
	maxFindings = 50
	maxShown    = 160 // bytes of a value
)

// A Hide masks the known secrets in a text. A stored file may hold some.
type Hide func(string) string

func (hide Hide) show(value any) string { return printable.Cut(hide(jsonv.Compact(value)), maxShown) }

// finding words a change at a place.
func (hide Hide) finding(place string, c diff.Change) string {
	switch place = hide(place); c.Kind {
	case diff.Added:
		return "+ " + place + ": new, " + hide.show(c.New)
	case diff.Removed:
		return "- " + place + ": gone, was " + hide.show(c.Old)
	}
	before, after := hide(jsonv.Compact(c.Old)), hide(jsonv.Compact(c.New))
	// Long values are shown from just before where they part.
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if skipped := len(printable.Prefix(before, max(same-maxShown/4, 0))); same > maxShown*3/4 {
		before, after = "..."+before[skipped:], "..."+after[skipped:]
	}
	return "~ " + place + ": was " + printable.Cut(before, maxShown) + ", is " + printable.Cut(after, maxShown)
}

func findings(changes []diff.Change, word func(diff.Change) string) (lines []string) {
	for _, c := range changes[:min(len(changes), maxFindings)] {
		lines = append(lines, word(c))
	}
	if more := len(changes) - maxFindings; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func problem(path string, line int, message string) error {
	return source.Problems{{Location: source.Location{File: path, Line: line}, Message: message, Hint: "restore the file from version control, or delete it and write it again"}}
}

// read returns a file's JSON, and whether the file is there. Its error is a [source.Problems].
func read(path string) (value any, found bool, err error) {
	text, err := textfile.Read(path, textfile.MaxRecorded)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, problem(path, 0, "cannot read the snapshot: "+project.Reason(err).Error())
	}
	value, err = jsonv.Parse(text)
	if errors.Is(err, jsonv.ErrTooDeep) {
		return nil, false, problem(path, 0, "the snapshot is "+jsonv.ErrTooDeep.Error())
	} else if syntax, ok := errors.AsType[*jsonv.SyntaxError](err); ok {
		return nil, false, problem(path, 1+strings.Count(text[:min(syntax.Offset, len(text))], "\n"), "the snapshot is not valid JSON")
	}
	return value, true, nil
}

// Write replaces a file atomically, unless it holds data already, also with CRLF.
func Write(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = jsonl.File{Path: path}.Rewrite(func(old io.Reader, w io.Writer) (bool, error) {
			before, readErr := io.ReadAll(old)
			_, err := w.Write(data)
			same := bytes.Equal(before, data) || bytes.Contains(before, []byte("\r")) && bytes.Equal(before, bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
			return len(data) == 0 || !same, cmp.Or(readErr, err)
		})
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, project.Reason(err))
	}
	return nil
}
