package flow

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/sniff"
)

func FuzzLoad(f *testing.F) {
	f.Add(everything)
	for _, lines := range [][]string{
		{"use: flow.yaml", "if: steps.a.status == passed"},
		{"call: other.yaml", "forEach: [1]"},
		{"use: other.yaml", "assert: {bodySchema: {$ref: '#'}, shape: {object: {a: number}}}"},
		{get, "assert: {expr: [a > 1], body: [{path: $.a, length: {min: 1}}]}", "capture: {a: {regex: (a), group: 1}}"},
		{get, "assert: {snapshot: {ignore: [$.a]}}", "capture: {a: {xpath: //a}, b: {css: a, attr: b}}", "if: |", "  a &&", "  b"},
		{"mcp: {server: a, tool: b, arguments: {c: '{{= d }}'}}"},
		{"visit: {url: u}", "emit: {type: a, each: $.a, fields: {b: $.b}}"},
	} {
		f.Add(oneStep(lines...))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Write(t, filepath.Join(dir, "other.yaml"), oneStep(get))
		path := fuzztest.Write(t, filepath.Join(dir, "flow.yaml"), text)
		isFlow := sniff.IsFlow(path)
		loaded, err := Load(path, dir)
		if fuzztest.Placed(t, err, text); err != nil {
			return
		}
		if !isFlow {
			t.Error("it loads, but a search of its folder passes over it")
		}
		fuzztest.Placed(t, slices.Concat(loaded.Warnings, loaded.CheckNames(nil)).Err(), text)
		for _, s := range model.Of(loaded).Steps {
			s.Exprs()
			if s.Name == "" || s.Request == nil && s.WebSocket == nil && s.Call == nil && s.MCP == nil && s.Visit == nil {
				t.Errorf("an incomplete step: %+v", s)
			}
		}
	})
}

func FuzzEnvironment(f *testing.F) {
	f.Add("$protected: readonly\na: '{{b}}/{{env.C}}'\nb: 1.10\npassword: hunter2\n")
	f.Add("a: &a '{{ a.b ?? \"hunter2\" }}'\na.b: *a\nc: [hunter2]\nd: {{hunter2}}\ne: *hunter2")
	f.Add("a: \"hunter2\"\nb: !hunter2\nc: |\n  hunter2\n")
	path := filepath.Join(f.TempDir(), "local.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := LoadEnvironment(fuzztest.Write(t, path, text))
		fuzztest.Placed(t, err, text)
		problems, _ := errors.AsType[Problems](err)
		for _, p := range problems {
			// Keys are named in quotes.
			if p.Text != "" || strings.Contains(p.Message+p.Hint, "hunter2") && !strings.Contains(p.Message, `"`) {
				t.Fatalf("a value is shown: %#v", p)
			}
		}
	})
}
