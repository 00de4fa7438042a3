package flow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
)

func environmentFrom(t *testing.T, content string) (*Environment, error) {
	path := filepath.Join(t.TempDir(), "eu.prod.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadEnvironment(path)
}

func TestEnvironmentValues(t *testing.T) {
	env, err := environmentFrom(t, "\uFEFFzip: 02134\r\nversion: 1.10\r\nblank:\r\n$protected: readonly\r\n"+
		`url: "{{api.host}}/{{env}}"
env: "{{env.STAGE}}"
api: "{{api.host}}"
api.host: no
braces: '{{ "{{" }}'
`)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, value := range hidden.In(env).Values {
		got[name] = value.Source() + value.At.Text
	}
	want := map[string]string{
		"zip": "02134", "version": "1.10", "blank": "", "url": "{{api.host}}/{{env}}",
		"env": "{{env.STAGE}}", "api": "{{api.host}}", "api.host": "no", "braces": `{{ "{{" }}`,
	}
	if env.Name != "eu.prod" || hidden.In(env).Protection != guard.ReadOnly || !maps.Equal(got, want) {
		t.Errorf("got %s, %v, %q", env.Name, hidden.In(env).Protection, got)
	}
}

func TestEnvironmentProtection(t *testing.T) {
	for content, want := range map[string]guard.Protection{
		"{}":                guard.Open,
		"$protected: false": guard.Open,
		"$protected: True":  guard.Protected,
	} {
		if env, err := environmentFrom(t, content); err != nil || hidden.In(env).Protection != want {
			t.Errorf("%s: got %+v, %v", content, env, err)
		}
	}
}

func TestEnvironmentProblems(t *testing.T) {
	bomb := "v0: hunter2\n"
	for i := range 40 {
		bomb += fmt.Sprintf("v%d: '{{v%d}}{{v%[2]d}}'\n", i+1, i)
	}
	for content, want := range map[string]string{
		"a: 'hunter2{{a}}'":                      `:1:4: "a" reads itself`,
		"a: '{{b}}'\nb: '{{c + 1}}'\nc: '{{a}}'": `:3:4: "c" reads "a", which in turn needs it`,
		"a: '{{ hunter2(1) }}'":                  `"a" has a placeholder that is not valid`,
		"a: {{hunter2}}":                         "unquoted",
		"a: *hunter2":                            "unknown anchor",
		"a: [hunter2]":                           `"a" must be text`,
		"a: hunter2\na: hunter2":                 `duplicate key "a"`,
		"# nothing yet":                          "but it is empty",
		"a=hunter2":                              "must be a map",
		"$protected: hunter2":                    "must be true, false or readonly",
		"$protected:":                            "must be true, false or readonly",
		"$protect: true":                         `did you mean "$protected"?`,
		bomb:                                     "expands beyond the limit",
	} {
		_, err := environmentFrom(t, content)
		problems, _ := errors.AsType[Problems](err)
		if !strings.Contains(problems.Error(), want) || strings.Contains(fmt.Sprintf("%#v", problems), "hunter2") {
			t.Errorf("%.40q: got %#v, want %q and no value", content, problems, want)
		}
	}
}
