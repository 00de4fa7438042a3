package clitest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"errors"
	"html"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
)

type givenKey struct{}

func fileCommands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"exits": exits, "nowhere": nowhere, "json": jsonValue, "junit": junit,
		"lines": func(ts *testscript.TestScript, _ bool, args []string) {
			if text := ts.ReadFile(args[0]); strconv.Itoa(strings.Count(text, "\n")) != args[1] {
				ts.Fatalf("%s does not have %s lines:\n%s", args[0], args[1], text)
			}
		},
		"replace": func(ts *testscript.TestScript, _ bool, args []string) {
			text := ts.ReadFile(args[0])
			if !strings.Contains(text, args[1]) {
				ts.Fatalf("%s does not hold %q:\n%s", args[0], args[1], text)
			}
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
		},
		"unquote-bytes": func(ts *testscript.TestScript, _ bool, args []string) {
			text, err := strconv.Unquote(strings.TrimSpace(ts.ReadFile(args[0])))
			ts.Check(err)
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
		},
		"history": func(ts *testscript.TestScript, _ bool, _ []string) {
			days, err := filepath.Glob(ts.MkAbs(".*/history/*.jsonl"))
			ts.Check(err)
			var all []byte
			for _, day := range days {
				all = append(all, ts.ReadFile(day)...)
			}
			ts.Check(os.WriteFile(ts.MkAbs("history.jsonl"), all, 0o600))
		},
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func filesIn(dir string) (files []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

// Spellings returns a secret as it is, and as one or two common escapings leave
// it. They are made with the standard library, apart from the masker.
func Spellings(secret string) []string {
	quote := func(escapeHTML bool) func(string) string {
		return func(text string) string {
			var out strings.Builder
			encoder := json.NewEncoder(&out)
			encoder.SetEscapeHTML(escapeHTML)
			_ = encoder.Encode(text) // a string always encodes
			return out.String()[1 : out.Len()-2]
		}
	}
	slashes := func(text string) string { return strings.ReplaceAll(quote(false)(text), "/", `\/`) }
	all := []string{secret}
	for range 2 {
		for _, text := range slices.Clone(all) {
			for _, escape := range []func(string) string{url.QueryEscape, url.PathEscape, html.EscapeString, quote(true), quote(false), slashes} {
				all = append(all, escape(text))
			}
		}
	}
	all = append(all, base64.StdEncoding.EncodeToString([]byte(secret))[:len(secret)/3*4])
	slices.Sort(all)
	return slices.Compact(all)
}

func nowhere(ts *testscript.TestScript, _ bool, secrets []string) {
	files, err := filesIn(ts.Getenv("WORK"))
	ts.Check(err)
	given := ts.Value(givenKey{}).([]string)
	for _, file := range append(files, "stdout", "stderr") {
		if slices.Contains(given, file) {
			continue
		}
		text := ts.ReadFile(file)
		for _, secret := range secrets {
			for _, spelling := range Spellings(secret) {
				if at := strings.Index(text, spelling); at >= 0 {
					ts.Fatalf("%s holds %q: %s", file, spelling, text[max(at-100, 0):min(at+100, len(text))])
				}
			}
		}
	}
}

func jsonValue(ts *testscript.TestScript, negated bool, args []string) {
	file, line, _ := strings.Cut(args[0], ":")
	text := ts.ReadFile(file)
	if number, err := strconv.Atoi(line); err == nil {
		text = strings.Split(text, "\n")[number-1]
	}
	document, err := jsonv.Parse(text)
	ts.Check(err)
	path, err := jsonpath.Compile(args[1])
	ts.Check(err)
	value, found, err := path.Select(document)
	ts.Check(err)
	if holds := found && (len(args) == 2 || jsonv.Text(value) == args[2]); holds == negated {
		ts.Fatalf("%s is %s (found: %v) in %s", args[1], jsonv.Text(value), found, text)
	}
}

type junitTotals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func junit(ts *testscript.TestScript, _ bool, args []string) {
	var report struct {
		junitTotals
		Suites []struct {
			junitTotals
			Cases []struct {
				Failures []struct{} `xml:"failure"`
				Errors   []struct{} `xml:"error"`
				Skipped  []struct{} `xml:"skipped"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	ts.Check(xml.Unmarshal([]byte(ts.ReadFile(args[0])), &report))
	var all junitTotals
	for _, suite := range report.Suites {
		var counted junitTotals
		for _, c := range suite.Cases {
			for _, totals := range []*junitTotals{&counted, &all} {
				totals.Tests++
				totals.Failures += len(c.Failures)
				totals.Errors += len(c.Errors)
				totals.Skipped += len(c.Skipped)
			}
		}
		if counted != suite.junitTotals {
			ts.Fatalf("a suite says %+v, and has %+v", suite.junitTotals, counted)
		}
	}
	if all != report.junitTotals || all.Tests == 0 {
		ts.Fatalf("the report says %+v, and has %+v", report.junitTotals, all)
	}
}
