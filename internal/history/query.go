package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/runner"
)

// DefaultLast is how many entries a listing has unless asked for more.
const DefaultLast = 20

// An Entry is one line of history.
type Entry struct {
	line   []byte
	fields map[string]json.RawMessage
}

var errBroken = errors.New("it is not a step as one JSON object in UTF-8")

func parseEntry(text []byte) (Entry, error) {
	e := Entry{line: bytes.Clone(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))))}
	if json.Unmarshal(e.line, &e.fields) != nil || !utf8.Valid(e.line) {
		return e, cmp.Or(jsonl.Mishap(e.line), errBroken)
	}
	if v, _ := strconv.Atoi(string(e.fields["v"])); v != 1 {
		return e, cmp.Or(jsonl.CheckVersion(v, 1), errBroken)
	}
	if e.fields["status"] == nil {
		type assertion struct{ OK bool }
		var assertions []assertion
		if raw := e.fields["assertions"]; raw != nil && json.Unmarshal(raw, &assertions) != nil {
			return e, errBroken
		}
		e.fields["status"] = []byte(`"passed"`)
		if slices.Contains(assertions, assertion{OK: false}) {
			e.fields["status"] = []byte(`"failed"`)
		}
	}
	return e, nil
}

// parser returns a parseEntry that tells warn of the first line of path that it skips.
func parser(path string, warn func(string)) func(text []byte) (Entry, bool) {
	warned := false
	return func(text []byte) (Entry, bool) {
		e, err := parseEntry(text)
		if err != nil && len(e.line) > 0 && !warned {
			warned = true
			warn(fmt.Sprintf("%s: skipped a line: %v", path, err))
		}
		return e, err == nil
	}
}

// Text returns a field: a string as it is, any other value as JSON, and "" if it is absent.
func (e Entry) Text(field string) string {
	var s string
	if json.Unmarshal(e.fields[field], &s) == nil {
		return s
	}
	return string(e.fields[field])
}

// A Filter selects entries. The zero value selects all.
type Filter struct {
	Flow     string   // the flow's name
	Statuses []string // any of these
	Last     int      // no more than this many, if above 0
}

// Query returns the latest entries that pass the filter, newest first. It
// reads no further back than it must.
func Query(stateDir string, filter Filter, warn func(string)) ([]Entry, error) {
	for _, status := range filter.Statuses {
		switch runner.Status(status) {
		case runner.Passed, runner.Failed, runner.Errored, runner.Skipped:
		default:
			return nil, fmt.Errorf("unknown status %q; use passed, failed, error or skipped", status)
		}
	}
	files, err := dayFiles(stateDir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	wantMore := func() bool { return filter.Last <= 0 || len(entries) < filter.Last }
	for i := len(files) - 1; i >= 0 && wantMore(); i-- {
		parse := parser(files[i], warn)
		err := jsonl.Backward(files[i], func(text []byte) bool {
			if e, ok := parse(text); ok && filter.passes(e) {
				entries = append(entries, e)
			}
			return wantMore()
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return byStart(b, a) })
	return entries, nil
}

func (f Filter) passes(e Entry) bool {
	return (f.Flow == "" || e.Text("flow") == f.Flow) &&
		(len(f.Statuses) == 0 || slices.Contains(f.Statuses, e.Text("status")))
}

// Show returns the entries of a run, or of one step of it if step is not "",
// oldest first. Finding none is an error.
func Show(stateDir, runID, step string, warn func(string)) ([]Entry, error) {
	files, err := dayFiles(stateDir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	runExists := false
	id := []byte(runID)
	for _, path := range files {
		file, err := jsonl.Open(path)
		if err != nil {
			return nil, err
		}
		parse := parser(path, warn)
		_, err = jsonl.Scan(file, func(line jsonl.Line) error {
			text := line.Text
			if !bytes.Contains(text, id) {
				return nil
			}
			if e, ok := parse(text); ok && e.Text("runId") == runID {
				runExists = true
				if step == "" || e.Text("step") == step {
					entries = append(entries, e)
				}
			}
			return nil
		})
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	switch {
	case !runExists:
		return nil, fmt.Errorf("no run %q in %s", runID, filepath.Join(stateDir, folder))
	case len(entries) == 0:
		return nil, fmt.Errorf("run %s has no step %q", runID, step)
	}
	slices.SortStableFunc(entries, byStart)
	return entries, nil
}

func byStart(a, b Entry) int {
	return cmp.Compare(string(a.fields["startedAt"]), string(b.fields["startedAt"]))
}

// dayFiles returns the history files, oldest first.
func dayFiles(stateDir string) ([]string, error) {
	dir := filepath.Join(stateDir, folder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) && !entry.IsDir() {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files, nil
}
