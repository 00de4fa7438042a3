package config

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes the files named; "name=content" gives one content.
func tree(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for _, file := range files {
		name, content, _ := strings.Cut(file, "=")
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func load(cwd string) (*Config, error) { return Load(FindRoot("", cwd), cwd) }

func wantProblem(t *testing.T, err error, want string) {
	t.Helper()
	if problems, _ := errors.AsType[source.Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), want) {
		t.Errorf("error is %v, want one problem with %q", err, want)
	}
}

func TestFindRoot(t *testing.T) {
	dir := tree(t, "git/.git", "git/api/reprise.yaml", "git/api/flows/a.yaml", "old/klaus.config.yaml", "state/.git", "state/.klaus/x",
		"both/klaus.config.yaml", "both/reprise.yaml", "loose/a.yaml")
	for _, test := range []struct{ start, cwd, root, name string }{
		{"api/flows/a.yaml", "git", "git/api", "reprise"},
		{"api", "git", "git/api", "reprise"},
		{"not/yet", "git", "git", "reprise"},
		{"", "git/api/flows", "git/api", "reprise"},
		{filepath.Join(dir, "old", "a.yaml"), "git", "old", "klaus"},
		{"../loose/a.yaml", "state", "state", "klaus"},
		{"", "both", "both", "reprise"},
		{"a.yaml", "loose", "loose", "reprise"},
	} {
		root := filepath.Join(dir, test.root)
		want := Project{root, test.name == "klaus", filepath.Join(root, "."+test.name), test.name + "-report"}
		if got := FindRoot(test.start, filepath.Join(dir, test.cwd)); got != want {
			t.Errorf("%q from %s: got %+v, want %+v", test.start, test.cwd, got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	for _, file := range []string{".git", "reprise.yaml", "reprise.yaml=# later\n", "reprise.yaml=run:\nhttp:\nguard:\n"} {
		c, err := load(tree(t, file))
		must(t, err)
		want := &Config{File: c.File, Run: Run{History: true, Mask: true, Jobs: 1}, UI: UI{4884, "127.0.0.1", true}}
		if !reflect.DeepEqual(c, want) || (c.File == "") != (file == ".git") {
			t.Errorf("%q: got %+v", file, c)
		}
	}
}

func TestEveryKey(t *testing.T) {
	dir := tree(t, "sub/x", `klaus.config.yaml=
run: {env: dev, report: "tap, junit", reportFile: out.xml, history: false, mask: false, jobs: 4}
ui: {port: 80, host: localhost, open: false}
http:
  cookies: true
  proxy: "http://{{env.PROXY}}"
  tls: {ca: certs/ca.pem, cert: me.pem, key: me.key, insecure: true}
guard: {allowedHosts: ["*.shop.test"]}
replay: {match: [sequence]}
mask: {fields: [pin], headers: [X-Pin], keep: [env.REGION], patterns: ['k_\d+']}
`)
	c, err := load(filepath.Join(dir, "sub"))
	must(t, err)
	for _, pair := range [][2]any{
		{c.Run, Run{Env: "dev", Report: []string{"tap", "junit"}, ReportFile: "out.xml", Jobs: 4}},
		{c.UI, UI{80, "localhost", false}},
		{*c.HTTP.Cookies, true},
		{c.Proxy.Source(), "http://{{env.PROXY}}"},
		{c.TLS, TLS{filepath.Join(dir, "certs", "ca.pem"), filepath.Join(dir, "me.pem"), filepath.Join(dir, "me.key"), true}},
		{c.AllowedHosts.Allows(&url.URL{Scheme: "http", Host: "a.shop.test"}), true},
		{c.AllowedHosts.Allows(&url.URL{Scheme: "http", Host: "other.test"}), false},
		{c.Replay.Match, []string{"sequence"}},
		{slices.Concat(c.Mask.Fields, c.Mask.Headers, c.Mask.Keep), []string{"pin", "X-Pin", "env.REGION"}},
		{c.Mask.Patterns[0].String(), `k_\d+`},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got %+v, want %+v", pair[0], pair[1])
		}
	}
}

func TestProblems(t *testing.T) {
	for content, want := range map[string]string{
		"rnu: {}":                         `:1:1: unknown key "rnu" (did you mean "run"?)`,
		"run: {jobs: 33}":                 "from 1 to 32",
		"run: {openapi: [a.yaml, '']}":    "must not be empty",
		"run: {report: [tap, tap]}":       "named twice",
		"run: {report: xml}":              `unknown report "xml"`,
		"http: {proxy: 'proxy.test:80'}":  "must be an http or https URL",
		"http: {proxy: '{{host}}'}":       `cannot read the variable "host"`,
		"http: {tls: {cert: a.pem}}":      "go together",
		"guard: {allowedHosts: []}":       "must not be empty",
		"guard:\n  allowedHosts:\n":       "must be a list",
		"guard: {allowedHosts: ['a..b']}": ":1:24:",
		"mask: {patterns: ['(?=a)']}":     "invalid pattern",
		"mask: {patterns: ['a*']}":        "matches empty text",
	} {
		_, err := load(tree(t, "reprise.yaml="+content))
		wantProblem(t, err, want)
	}
	_, err := load(tree(t, "klaus.config.yaml"))
	wantProblem(t, err, "must be a map")
	_, err = load(tree(t, "reprise.yml"))
	wantProblem(t, err, "must be named reprise.yaml")
}

func TestWhichFile(t *testing.T) {
	dir := tree(t, "klaus.config.yaml={}", "repo/.git", "repo/old/klaus.config.yaml={}", "both/klaus.config.yaml={}", "both/reprise.yaml")
	for _, test := range []struct{ start, cwd, want string }{
		{"", "repo", ""},
		{"old/a.yaml", "repo", "repo/old/klaus.config.yaml"},
		{"repo/old/a.yaml", "", "klaus.config.yaml"},
		{"", "both", "both/reprise.yaml"},
	} {
		cwd := filepath.Join(dir, test.cwd)
		c, err := Load(FindRoot(test.start, cwd), cwd)
		must(t, err)
		if got := strings.TrimPrefix(c.File, dir+string(filepath.Separator)); got != filepath.FromSlash(test.want) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestFindEnvironment(t *testing.T) {
	dir := tree(t, "environments/outside.yaml", "repo/.git", "repo/environments/dev.yaml", "repo/environments/dev.yml", "repo/secret.yaml",
		"repo/api/environments/dev.yaml", "repo/api/environments/stage.yml", "repo/work/x")
	find := func(name string) (string, error) {
		return FindEnvironment(name, filepath.Join(dir, "repo", "work"), "../api/flows")
	}
	for name, want := range map[string]string{"dev": "repo/environments/dev.yaml", "stage": "repo/api/environments/stage.yml"} {
		if got, err := find(name); got != filepath.Join(dir, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"outside":   filepath.Join(dir, "repo", "api") + " (the environments are dev, stage)",
		"stge":      `did you mean "stage"?`,
		"../secret": "not the name of an environment",
		"":          "not the name of an environment",
	} {
		_, err := find(name)
		wantProblem(t, err, want)
	}

	if err := os.Symlink("../secret.yaml", filepath.Join(dir, "repo", "environments", "link.yaml")); err != nil {
		t.Skip(err)
	}
	_, err := find("link")
	wantProblem(t, err, "a link that leaves its folder")
}

func TestTrust(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes do not say who can write")
	}
	use := func(cwd string) error {
		_, configErr := load(cwd)
		_, envErr := FindEnvironment("dev", cwd, "")
		return errors.Join(configErr, envErr)
	}
	for _, open := range []string{".", "reprise.yaml", "environments", "environments/dev.yaml"} {
		dir := tree(t, "reprise.yaml", "environments/dev.yaml", "sub/x")
		must(t, use(filepath.Join(dir, "sub")))
		must(t, os.Chmod(filepath.Join(dir, open), 0o777))
		must(t, use(dir))
		wantProblem(t, use(filepath.Join(dir, "sub")), filepath.Join(dir, open)+" can be written by anyone")
	}
}
