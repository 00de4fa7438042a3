package tape

import (
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/reprise/reprise/internal/jsonl"
)

// Recordings splits a group's lines by the run that made them. A recording
// starts where a step that has lines already makes its first call.
func (x *Index) Recordings(group *Group) (recordings [][]int32) {
	start, seen := 0, map[string]bool{}
	for n, i := range group.Entries {
		e := &x.Entries[i]
		if seen[e.Step] && !e.Again && group.Flow != "" {
			recordings, start = append(recordings, group.Entries[start:n]), n
			clear(seen)
		}
		seen[e.Step] = true
	}
	return append(recordings, group.Entries[start:])
}

// Lines reads the lines at these positions.
func (x *Index) Lines(positions []int32) (lines []*Line, err error) {
	lines = make([]*Line, len(positions))
	for i := 0; i < len(lines) && err == nil; i++ {
		lines[i], err = x.Line(positions[i])
	}
	return lines, err
}

// VarsOf gathers the variables that the lines of one recording keep.
func VarsOf(lines []*Line) map[string]string {
	vars := map[string]string{}
	for _, line := range lines {
		maps.Copy(vars, line.Vars)
	}
	return vars
}

// OtherVars lists, as name=value, those of vars to which given gives another value.
func OtherVars(vars, given map[string]string) string {
	var others []string
	for _, name := range sortedKeys(vars) {
		if value, ok := given[name]; ok && value != vars[name] {
			others = append(others, name+"="+vars[name])
		}
	}
	return strings.Join(others, ", ")
}

// CheckStart refuses a file whose first line is not a cassette's, so that nothing is appended to it.
func CheckStart(path string) error {
	file, err := jsonl.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer file.Close()
	_, err = jsonl.Scan(file, func(line jsonl.Line) error {
		if err := Check(line.Text); err != nil && !line.Torn() {
			return &LineError{path, line.Number, err}
		}
		return io.EOF
	})
	if broken, ok := errors.AsType[*LineError](err); ok {
		return broken
	}
	return nil
}
