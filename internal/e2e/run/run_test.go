// Package run tests the main job through the binary: running, recording, replaying and reporting.
package run

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) {
	clitest.Suite{Commands: map[string]func(*testscript.TestScript, bool, []string){
		"follow-hint": followHint, "refused": refused, "steady": steady,
	}}.Run(t, "run")
}

// followHint gives a shell the command that the last output suggests.
func followHint(ts *testscript.TestScript, _ bool, _ []string) {
	hint := regexp.MustCompile(`(?m)record it: (reprise .*?)( \(|$)`).FindStringSubmatch(ts.ReadFile("stdout"))
	if hint == nil {
		ts.Fatalf("there is no hint")
	}
	ts.Check(ts.Exec("sh", "-c", hint[1]))
}

// refused MESSAGE ARG... runs reprise, which must print only that message and exit with 1.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	failure, _ := errors.AsType[*exec.ExitError](ts.Exec("reprise", args[1:]...))
	if failure == nil || failure.ExitCode() != 1 || ts.ReadFile("stdout") != "" || ts.ReadFile("stderr") != "reprise: "+args[0]+"\n" {
		ts.Fatalf("the command ended with %v, want exit 1 and only the message", failure)
	}
}

// steady FILE copies FILE to steady.txt, with every duration as 0.
func steady(ts *testscript.TestScript, _ bool, args []string) {
	text := regexp.MustCompile(`\([\d.]+m?s\b`).ReplaceAllString(ts.ReadFile(args[0]), "(0ms")
	text = regexp.MustCompile(`time="[\d.]+"`).ReplaceAllString(text, `time="0"`)
	ts.Check(os.WriteFile(ts.MkAbs("steady.txt"), []byte(text), 0o600))
}

// A project is a folder to run reprise in, for what a script cannot do.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T, files map[string]string, env ...string) project {
	p := project{t, t.TempDir(), append(env, "GORACE="+os.Getenv("GORACE"))}
	p.check(os.Mkdir(filepath.Join(p.dir, ".git"), 0o777))
	for name, text := range files {
		p.check(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
	}
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// A process is reprise, with its output kept unless the test sends it elsewhere.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (p project) command(args ...string) *process {
	c := &process{Cmd: exec.CommandContext(p.Context(), clitest.Program("reprise"), args...)}
	c.Dir, c.Env, c.Stdout, c.Stderr = p.dir, p.env, &c.stdout, &c.stderr
	return c
}

// exits starts c if need be, and waits for it to end with code.
func (p project) exits(code int, c *process) *process {
	p.Helper()
	if c.Process == nil {
		p.check(c.Start())
	}
	if err := c.Wait(); c.ProcessState.ExitCode() != code {
		p.Fatalf("%s: %v, want exit %d\n%s%s", c, err, code, &c.stdout, &c.stderr)
	}
	return c
}

// read returns the text of the files that match a pattern.
func (p project) read(pattern string) string {
	p.Helper()
	files, err := filepath.Glob(filepath.Join(p.dir, pattern))
	p.check(err)
	var all []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		p.check(err)
		all = append(all, text...)
	}
	if len(all) == 0 {
		p.Fatalf("%s is missing or empty", pattern)
	}
	return string(all)
}

func (p project) contains(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q is missing from %q", part, text)
		}
	}
}
