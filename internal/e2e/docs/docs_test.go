// Package docs holds README.md and docs/*.md to the binary. For their authors:
//
//   - A yaml block must parse. If its first line is a comment that holds only a
//     path, such as "# shared/login.yaml", it is that file in the page's project.
//   - A yaml block with a top-level steps is a whole flow, and must validate.
//     If its fence is "yaml run", it must also pass while it is recorded, and
//     replay with an empty environment. It may read HTTPBIN_URL, HTTPBIN_HOST,
//     SHOP_URL, SHOP_ADMIN_PASSWORD and SHOP_CUSTOMER_PASSWORD.
//   - A yaml block named reprise.yaml, or with only the config's top-level
//     keys, must load as a config. It applies only to the page's flows with an mcp step.
//   - In sh and yaml blocks, each reprise command line must name a real command
//     and real flags. Those in the README are run, in order.
//   - The tutorial is followed step by step: see TestTutorial.
//   - Relative links and their anchors must resolve.
//   - Each flag in a command's help must appear on some page.
package docs

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/sample/shop"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestYAMLBlocks(t *testing.T) {
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if b.is("yaml") && p.path != tutorial {
				t.Run(fmt.Sprintf("%s:%d", p.path, b.line), func(t *testing.T) { checkYAML(t, p, b) })
			}
		}
	}
}

func checkYAML(t *testing.T, p page, b block) {
	var document any
	if err := yaml.Unmarshal([]byte(b.text), &document); err != nil {
		t.Fatal(err)
	}
	top, _ := document.(map[string]any)
	isConfig := len(top) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(top)), func(key string) bool {
		return !slices.Contains([]string{"run", "http", "guard", "replay", "mask", "ui", "destinations", "drift", "mcp"}, key)
	})
	const trivial = "{name: a, steps: [{name: a, request: {method: GET, url: '{{base}}'}}]}"
	dir, file, runs := newProject(t, p), b.file(), slices.Contains(b.info, "run")
	switch {
	case top["steps"] != nil:
		if file == "" {
			file = "flow.yaml"
			write(t, dir, file, b.text)
		}
		for _, config := range p.blocks {
			if config.file() == "reprise.yaml" && strings.Contains(b.text, " mcp:") {
				write(t, dir, "reprise.yaml", config.text)
			}
		}
		reprise(t, dir, nil, "validate", file)
		if runs {
			reprise(t, dir, serve(t), "run", file, "--record", "cassettes")
			reprise(t, dir, nil, "run", "--replay", "cassettes")
		}
	case runs:
		t.Error("only a flow can be marked to run")
	case isConfig || file == "reprise.yaml":
		write(t, dir, "reprise.yaml", b.text)
		write(t, dir, "flow.yaml", trivial)
		write(t, dir, "any.yaml", "base: none")
		reprise(t, dir, nil, "validate", "flow.yaml", "--env-file", "any.yaml")
	case strings.HasPrefix(file, "environments/"):
		write(t, dir, "flow.yaml", trivial)
		reprise(t, dir, nil, "validate", "flow.yaml", "--env-file", file)
	}
}

func TestReadmeCommandsRun(t *testing.T) {
	readme := readPage(t, "README.md")
	dir, env := newProject(t, readme), serve(t)
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(clitest.Root(), "examples"))); err != nil {
		t.Fatal(err)
	}
	lines := readme.commandLines()
	if len(lines) < 4 {
		t.Fatalf("found only these commands: %v", lines)
	}
	for _, line := range lines {
		if slices.Contains(line.args, "--replay") {
			reprise(t, dir, nil, line.args...)
		} else {
			reprise(t, dir, env, line.args...)
		}
	}
	for file, want := range map[string]string{"cassettes/cassette.jsonl": "***access_token***", "reprise-report.xml": `<testsuite name="who am I" tests="2" failures="0"`} {
		if text, err := os.ReadFile(filepath.Join(dir, file)); !strings.Contains(string(text), want) {
			t.Errorf("%s does not hold %s: %s (%v)", file, want, text, err)
		}
	}
}

// newProject returns a folder with the files that a page names, but no config.
func newProject(t *testing.T, p page) string {
	dir := t.TempDir()
	write(t, dir, ".git", "")
	for _, b := range p.blocks {
		if file := b.file(); b.is("yaml") && filepath.IsLocal(file) && file != "reprise.yaml" {
			write(t, dir, file, b.text)
		}
	}
	return dir
}

func write(t *testing.T, dir, file, text string) {
	t.Helper()
	path := filepath.Join(dir, file)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// serve starts go-httpbin and a shop, and returns the environment that names them.
func serve(t *testing.T) []string {
	passwords := shop.Passwords{Admin: "admin-5d1e07c4", Customer: "customer-9b3f62a8"}
	bin, shop := httptest.NewServer(httpbin.New().Handler()), httptest.NewServer(shop.New(passwords))
	t.Cleanup(bin.Close)
	t.Cleanup(shop.Close)
	return []string{
		"HTTPBIN_URL=" + bin.URL, "HTTPBIN_HOST=" + bin.Listener.Addr().String(), "SHOP_URL=" + shop.URL,
		"SHOP_ADMIN_PASSWORD=" + passwords.Admin, "SHOP_CUSTOMER_PASSWORD=" + passwords.Customer,
	}
}

// reprise runs the binary with only env set, and returns its stdout. It must
// succeed, with no warning and nothing left unchecked.
func reprise(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.Command(clitest.Program("reprise"), args...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = append([]string{"GORACE=" + os.Getenv("GORACE")}, env...)
	if err := command.Run(); err != nil || stderr.Len() > 0 || strings.Contains(stdout.String(), " not checked") {
		t.Fatalf("reprise %s: %v\n%s%s", strings.Join(args, " "), err, &stdout, &stderr)
	}
	return stdout.String()
}
