package flow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/model"
)

const get = "request: {method: GET, url: u}"

// oneStep returns a flow whose only step has the given lines, from line 4 and column 3.
func oneStep(lines ...string) string {
	return "name: f\nsteps:\n- name: s\n  " + strings.Join(lines, "\n  ") + "\n"
}

// write makes a new working directory that holds flow.yaml and pairs of a name and a text.
func write(t testing.TB, flow string, others ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files := append([]string{"flow.yaml", flow}, others...)
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o700), os.WriteFile(files[i], []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func mustLoad(t *testing.T, flow string, others ...string) *Flow {
	t.Helper()
	write(t, flow, others...)
	f, err := Load("flow.yaml", "")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// describe writes each problem as "file:line:column «underlined» message (hint)", without "flow.yaml:".
func describe(err error) string {
	problems, _ := errors.AsType[Problems](err)
	var lines []string
	for _, p := range problems {
		underlined := ""
		if text := []rune(p.Text); p.Column > 0 {
			underlined = string(text[p.Column-1 : min(len(text), p.Column-1+p.Width)])
		}
		line := fmt.Sprintf("%s «%s» %s", strings.TrimPrefix(p.String(), "flow.yaml:"), underlined, p.Message)
		if p.Hint != "" {
			line += " (" + p.Hint + ")"
		}
		lines = append(lines, filepath.ToSlash(line))
	}
	return strings.Join(lines, "\n")
}

func TestOtherFiles(t *testing.T) {
	const relative = "(write the path from the folder of this file)"
	tests := []struct {
		name, flow string
		others     []string
		want       string
	}{
		{"missing", oneStep("use: a.yaml"), nil, `4:8 «a.yaml» there is no file "a.yaml" ` + relative},
		{"absolute", oneStep("call: /a.yaml"), nil, `4:9 «/a.yaml» "call" must not be an absolute path ` + relative},
		{"folder", oneStep("use: d"), []string{"d/a", ""}, `4:8 «d» "d" is not a file`},
		{"cycle", oneStep("call: d/a.yaml"), []string{"d/a.yaml", oneStep("use: ../flow.yaml")},
			`d/a.yaml:4:8 «../flow.yaml» use makes a cycle: flow.yaml leads back to itself (move the shared steps to a file of their own)`},
		{"two steps", oneStep("use: a.yaml"), []string{"a.yaml", oneStep(get) + "- {name: t, " + get + "}"},
			`4:8 «a.yaml» a file that is used must hold exactly one step (write "call" to run a whole flow)`},
		{"socket", oneStep("use: a.yaml"), []string{"a.yaml", oneStep("ws: {url: u}")},
			`4:8 «a.yaml» the step of a file that is used must be a request (write "call" to run any flow)`},
		{"asserted twice", oneStep("use: a.yaml", "assert: {status: 200}"), []string{"a.yaml", oneStep(get, "assert: {status: 201}")},
			`5:12 «status» "status" is also asserted by the step that is used (keep this one, or the one at a.yaml:5:20)`},
		{"own problems first", oneStep("use: a.yaml") + "- {name: t, call: a.yaml, retry: {count: 1}}", []string{"a.yaml", oneStep(get, "fresh: 1")},
			`5:27 «retry» "retry" cannot be used with "call" (set it on a step of the flow that is called)
a.yaml:5:10 «1» "fresh" must be true or false, not a number`},
		{"a used condition sees the caller's steps", oneStep(get) + "- {name: t, use: a.yaml}", []string{"a.yaml", oneStep(get, "if: steps.s.status == passed")}, ""},
		{"a called condition does not", oneStep(get) + "- {name: t, call: a.yaml}", []string{"a.yaml", oneStep(get, "if: steps.s.status == passed")},
			`a.yaml:5:13 «s» no step named "s" comes before step "s" (a condition can name only an earlier step of this flow)`},
		{"broken schema file", oneStep(get, "assert: {bodySchema: s.json}"), []string{"s.json", `{"type": `}, `s.json:1:10 «» invalid JSON: unexpected EOF`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			write(t, tt.flow, tt.others...)
			if _, err := Load("flow.yaml", ""); describe(err) != tt.want {
				t.Errorf("\n got %s\nwant %s", describe(err), tt.want)
			}
		})
	}
}

func TestTargetsStayInside(t *testing.T) {
	write(t, oneStep(get), "work/up.yaml", oneStep("use: ../flow.yaml"), "work/linked.yaml", oneStep("call: link.yaml"))
	t.Chdir("work")
	if err := os.Symlink(filepath.Join("..", "flow.yaml"), "link.yaml"); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	for _, path := range []string{"up.yaml", "linked.yaml"} {
		if _, err := Load(path, ""); !strings.Contains(describe(err), "is outside the project") {
			t.Errorf("%s with no root: got %v", path, err)
		}
		if _, err := Load(path, ".."); err != nil {
			t.Errorf("%s inside the root: %v", path, err)
		}
	}
}

func TestCorpus(t *testing.T) {
	root := filepath.Join("..", "testdata", "klaus-corpus")
	var group sync.WaitGroup
	for name, steps := range map[string]int{"control": 6, "matchers": 4, "paths": 1, "urls": 3, "first-wins": 1} {
		group.Go(func() {
			f, err := Load(filepath.Join(root, "flows", name+".yaml"), root)
			if err != nil {
				t.Error(err)
			} else if problems := slices.Concat(f.Warnings, f.CheckNames(nil)); len(model.Of(f).Steps) != steps || f.Env != "local" || len(problems) > 0 {
				t.Errorf("%s: %d steps in %q, problems %v", name, len(model.Of(f).Steps), f.Env, problems)
			}
		})
	}
	group.Wait()
}

func BenchmarkLoad(b *testing.B) {
	var flow strings.Builder
	flow.WriteString("name: f\nsteps:\n")
	for i := range 2000 {
		fmt.Fprintf(&flow, `- name: s%d
  request: {method: GET, url: "{{api}}/items/%d"}
  assert: {status: 200, body: [{path: $.id, equals: %d}, {path: $.name, regex: ^a}]}
  capture: {id: $.id}
`, i, i, i)
	}
	write(b, flow.String())
	for b.Loop() {
		if _, err := Load("flow.yaml", ""); err != nil {
			b.Fatal(err)
		}
	}
}
