// Package formats holds the binary to the files that earlier releases stored,
// to the ways in which files get saved, and to its limits.
//
// testdata/formats/v1 is a project that release 1 recorded. It is never edited
// or recorded again: if a test of it fails, the code has broken users' files.
// A release that stores more adds a folder beside it.
package formats

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/traffic"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func frozen(name string) string {
	return filepath.Join(clitest.Root(), "testdata", "formats", "v1", name)
}

// thaw copies the project to dir. Its state has another name in the repository, which ignores .reprise.
func thaw(dir string) error {
	if err := os.CopyFS(dir, os.DirFS(frozen(""))); err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, "state"), filepath.Join(dir, ".reprise"))
}

// In the scripts, "thaw" makes the folder a copy of the project, "resave FORM
// FILE..." saves files again in one of the [forms], and "fill FILE COUNT [TEXT]"
// writes a quoted text that often, or else a hole of that many bytes.
func TestScripts(t *testing.T) {
	clitest.Suite{Commands: map[string]func(*testscript.TestScript, bool, []string){
		"thaw": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(thaw(ts.MkAbs("."))) },
		"fill": func(ts *testscript.TestScript, _ bool, args []string) {
			count, err := strconv.Atoi(args[1])
			ts.Check(err)
			if len(args) == 2 {
				ts.Check(errors.Join(os.WriteFile(ts.MkAbs(args[0]), nil, 0o600), os.Truncate(ts.MkAbs(args[0]), int64(count))))
				return
			}
			text, err := strconv.Unquote(args[2])
			ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(text, count)), 0o600)))
		},
		"resave": func(ts *testscript.TestScript, _ bool, args []string) {
			for _, name := range args[1:] {
				ts.Check(resave(ts.MkAbs(name), args[0]))
			}
		},
	}}.Run(t, "formats")
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestNoFrozenFileHasChanged(t *testing.T) {
	sums := read(t, frozen("../v1.sha256"))
	for _, name := range filesIn(t, frozen("")) {
		sum := fmt.Sprintf("%x  v1/%s\n", sha256.Sum256([]byte(read(t, frozen(name)))), name)
		if !strings.Contains(sums, sum) {
			t.Errorf("v1/%s is new or changed; undo that, and mend the code", name)
		}
		sums = strings.Replace(sums, sum, "", 1)
	}
	if sums != "" {
		t.Errorf("these are gone or changed:\n%s", sums)
	}
}

// A field that was dropped or renamed would pass a reader as one of a later release.
func TestEveryStoredFieldIsKnown(t *testing.T) {
	for _, name := range []string{"cassettes/cassette.jsonl", "programs/cassette.jsonl", "checked/cassette.jsonl", "_fixtures/books.jsonl"} {
		for text := range strings.Lines(read(t, frozen(name))) {
			line, err := tape.Decode([]byte(text))
			check(t, err)
			if line.Unknown != nil || line.Request.Unknown != nil || string(line.Encode()) != text {
				t.Errorf("%s: the line\n%sis read as\n%swith the unknown fields %s %s", name, text, line.Encode(), line.Unknown, line.Request.Unknown)
			}
		}
	}
	check(t, traffic.Read(frozen("state/traffic.jsonl"), func(e *traffic.Entry) {
		if e.Unknown != nil {
			t.Errorf("traffic has the unknown fields %s", e.Unknown)
		}
	}))

	entries, err := audit.Log{StateDir: frozen("state")}.Last(100, func(warning string) { t.Error(warning) })
	check(t, err)
	outcomes := map[string]any{}
	for text := range strings.Lines(read(t, frozen("state/audit.jsonl"))) {
		line, err := jsonv.Parse(text)
		check(t, err)
		id, _ := line.(*jsonv.Object).Get("id")
		outcomes[id.(string)] = line
	}
	if len(entries) != len(outcomes) {
		t.Errorf("the audit log gives %d attempts, want %d", len(entries), len(outcomes))
	}
	for _, e := range entries {
		copied := audit.Log{StateDir: t.TempDir()}
		check(t, copied.Write(e))
		got, _ := jsonv.Parse(read(t, filepath.Join(copied.StateDir, "audit.jsonl")))
		if e.Unknown != nil || !jsonv.Equal(got, outcomes[e.ID]) {
			t.Errorf("the attempt\n%s\nis read as\n%s\nwith the unknown fields %s", jsonv.Compact(outcomes[e.ID]), jsonv.Compact(got), e.Unknown)
		}
	}
}
