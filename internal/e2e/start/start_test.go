// Package start tests a newcomer's way in: init, shell completion and the CI recipes.
package start

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "start") }

// A project is a folder in which init has run.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir()}
	p.run(nil, "sh", "-c", "reprise init")
	return p
}

// run returns the stdout of a program that must succeed, with reprise on its PATH.
func (p project) run(env []string, program string, args ...string) string {
	p.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = p.dir, &stderr
	command.Env = append(slices.Clip(env), "HOME="+p.TempDir(), "GORACE="+os.Getenv("GORACE"),
		"PATH="+filepath.Dir(clitest.Program("reprise"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	stdout, err := command.Output()
	if err != nil {
		p.Fatalf("%s %q: %v\n%s%s", program, args, err, stdout, &stderr)
	}
	return string(stdout)
}

func (p project) read(name string) string {
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		p.Fatal(err)
	}
	return string(text)
}

func (p project) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
}

// serve starts go-httpbin, points the environment at it, and returns its host and port.
func (p project) serve() string {
	server := httptest.NewServer(httpbin.New().Handler())
	p.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	p.write("environments/local.yaml", strings.Replace(p.read("environments/local.yaml"), "localhost:8080", host, 1))
	return host
}

func TestExampleCassetteIsWhatGoHTTPBinAnswers(t *testing.T) {
	p := newProject(t)
	embedded, host := p.read("cassettes/cassette.jsonl"), p.serve()
	p.run(nil, "sh", "-c", regexp.MustCompile(`API_TOKEN=.*--refresh`).FindString(p.read("flows/example.yaml")))
	fresh := p.read("cassettes/cassette.jsonl")
	varying := regexp.MustCompile(`localhost:8080|` + host + `|"(date|content-length|sha256)":"[^"]*"|reprise/[^\\]+|[0-9a-f-]{36}`)
	if !strings.Contains(fresh, host) || varying.ReplaceAllString(fresh, "*") != varying.ReplaceAllString(embedded, "*") {
		t.Errorf("a fresh recording is\n%s\nand the embedded one\n%s", fresh, embedded)
	}

	version := regexp.MustCompile(`go-httpbin@(\S+)`).FindStringSubmatch(p.read("flows/example.yaml"))[1]
	if !strings.Contains(project{t, clitest.Root()}.read("go.mod"), "go-httpbin/v2 "+version) {
		t.Errorf("the flow names go-httpbin %s, and go.mod another", version)
	}
}

func TestCommentedKeysAreValid(t *testing.T) {
	for name, prepare := range map[string]string{"new": "true", "beside a cassette": "rm reprise.yaml; echo >> cassettes/cassette.jsonl; reprise init"} {
		p := newProject(t)
		p.run(nil, "sh", "-c", prepare)
		text := regexp.MustCompile(`(?m)^( *)# ( *[a-z]\w*:)`).ReplaceAllString(p.read("reprise.yaml"), "$1$2")
		var sections map[string]map[string]any
		if err := yaml.Unmarshal([]byte(text), &sections); err != nil || len(sections) != 5 || len(sections["replay"]) != 3 {
			t.Errorf("%s: got %v, %v", name, sections, err)
		}
		p.write("reprise.yaml", text)
		p.run(nil, "sh", "-c", "reprise run --replay cassettes")
	}
}

// The recipes for GitHub and GitLab pass in a new project, and only their nightly jobs need a secret.
func TestCIRecipes(t *testing.T) {
	page := project{t, clitest.Root()}.read("docs/ci.md")
	commands := regexp.MustCompile(`(?m)^ {4,6}- (?:run: )?(reprise .*)$`).FindAllStringSubmatch(page, -1)
	p, nightly := newProject(t), 0
	p.serve()
	p.run([]string{"API_TOKEN=first-token"}, "sh", "-c", "reprise run flows --record cassettes --refresh")
	for _, match := range commands {
		env := []string{"CI=true"}
		if strings.Contains(match[1], "--compare") {
			env, nightly = append(env, "API_TOKEN=second-token"), nightly+1
		}
		if out := p.run(env, "sh", "-c", match[1]); !strings.Contains(out, "3 steps: 3 passed") && !strings.Contains(out, "0 likely secrets in 3 lines") {
			t.Errorf("%s:\n%s", match[1], out)
		}
	}
	if nightly != 2 || len(commands) != 6 {
		t.Errorf("found only these commands: %q", commands)
	}
}
