package sniff

import (
	"os"
	"testing"
)

func TestIsFlow(t *testing.T) {
	for text, want := range map[string]bool{
		"name: f\nsteps:\n":                            true,
		"# c\n---\n  name: f\n  'steps' : [\n":         true,
		"name: \"f\nsteps:\n\t- {{x}}":                 true,
		"\uFEFFsteps:\r\n":                             true,
		"\xff\xfes\x00t\x00e\x00p\x00s\x00:\x00":       true,
		"name: f\nstep:\n":                             true,
		"Steps:\nname: f\n":                            true,
		`{"name":"a\"}","steps":[]}`:                   true,
		"--- { name: it's, # the, steps\n steps: [] }": true,
		"":                             false,
		"step: 1\n":                    false,
		"name: f\nspecs: 1\n":          false,
		"name: ci\njobs:\n  steps:\n":  false,
		"- steps: 1\n":                 false,
		"# steps:\n":                   false,
		`{a: {steps: 1}, b: "steps:"}`: false,
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("flow.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := IsFlow("flow.yaml"); got != want {
			t.Errorf("IsFlow(%q) = %v", text, got)
		}
	}
	if !IsFlow("absent.yaml") {
		t.Error("a file that cannot be read would go unreported")
	}
}
