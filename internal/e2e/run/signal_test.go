//go:build unix

package run

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

// stalling returns a project whose flow slow.yaml has a second step that is
// answered only once release is closed. arrived hears of that request.
func stalling(t *testing.T, env ...string) (p project, arrived, release chan struct{}) {
	arrived, release = make(chan struct{}, 1), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stall" {
			arrived <- struct{}{}
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
	}))
	t.Cleanup(server.Close)
	return newProject(t, map[string]string{
		"slow.yaml": `
name: slow
steps:
  - {name: first, request: {method: GET, url: "{{env.URL}}/first"}}
  - {name: stall, request: {method: GET, url: "{{env.URL}}/stall"}}
  - {name: last, request: {method: GET, url: "{{env.URL}}/last"}}`,
		"quick.yaml": `
name: quick
steps:
  - {name: only, request: {method: GET, url: "{{env.URL}}/only"}}`,
	}, append(env, "URL="+server.URL)...), arrived, release
}

func TestInterruptKeepsWhatRan(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p, arrived, _ := stalling(t)
			run := p.command("run", "slow.yaml", "quick.yaml", "--record", "tape", "--report", "junit,tap")
			p.check(run.Start())
			<-arrived
			p.check(run.Process.Signal(signal))
			p.exits(130, run)

			p.contains(run.stdout.String(), "PASS first", "SKIP last", "SKIP only", "2 flows, 4 steps: 1 passed", "the run was interrupted")
			p.contains(p.read("reprise-report.xml"), `<testcase name="first" classname="slow"`, `<error message="the run was interrupted">`)
			p.contains(p.read("reprise-report.tap"), "\nok 1 - slow > first\n", "\nnot ok 5 - reprise > run\n")
			p.contains(p.read(".reprise/history/*.jsonl"), `"step":"first"`)
			if tape := p.read("tape/cassette.jsonl"); strings.Count(tape, "\n") != 1 || !strings.Contains(tape, `"step":"first"`) {
				t.Errorf("want only the first step in %s", tape)
			}
		})
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	p, _, _ := stalling(t)
	for _, args := range [][]string{
		{"run", "quick.yaml", "--json"},
		{"run", "quick.yaml", "--dry-run"},
		{"run", "quick.yaml", "slow.yaml", "--report", "tap"},
		{"validate"}, {"history"}, {"schema"}, {"--version"},
	} {
		reader, writer, err := os.Pipe()
		p.check(err)
		reader.Close()
		run := p.command(args...)
		run.Stdout = writer
		if p.exits(141, run); run.stderr.Len() > 0 {
			t.Errorf("%v wrote %s", args, &run.stderr)
		}
		writer.Close()
	}
	p.contains(p.read("reprise-report.tap"), "\nok 1 - quick > only\n", "\nok 2 - slow > first # SKIP", "\nnot ok 5 - reprise > run\n")
}
