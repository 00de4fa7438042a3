package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

// The corpus holds a cassette that klaus recorded, and klaus's verdicts on replaying it.
func TestKlausCorpus(t *testing.T) {
	for name, env := range map[string][]string{
		"the recorded key": {"CORPUS_KEY=made up+key/1"},
		"another key":      {"CORPUS_KEY=something/else entirely"},
		"no key":           nil,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, nil, env...)
			p.check(os.CopyFS(p.dir, os.DirFS(filepath.Join(clitest.Root(), "testdata", "klaus-corpus"))))
			var want struct {
				ExitCode int
				Steps    map[string]map[string]string
			}
			p.check(json.Unmarshal([]byte(p.read("expected.json")), &want))

			var report struct {
				Flows []struct {
					File  string
					Steps []struct{ Name, Status string }
				}
			}
			run := p.exits(want.ExitCode, p.command("run", "flows", "--replay", "cassette", "--json"))
			p.check(json.Unmarshal(run.stdout.Bytes(), &report))
			got := map[string]map[string]string{}
			for _, f := range report.Flows {
				steps := map[string]string{}
				for _, step := range f.Steps {
					steps[step.Name] = step.Status
				}
				got[filepath.ToSlash(f.File)] = steps
			}
			if !reflect.DeepEqual(got, want.Steps) {
				t.Errorf("got  %v\nwant %v", got, want.Steps)
			}
		})
	}
}
