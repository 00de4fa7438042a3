package yamlfile

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestDecoding(t *testing.T) {
	text := func(n *Node) any { s, _ := n.Text(); return s }
	boolean := func(n *Node) any { b, _ := n.Bool(); return b }
	digit := func(n *Node) any { i, _ := n.Int(1, 9); return i }
	count := func(n *Node) any { i, _ := n.Int(0, math.MaxInt); return i }
	list := func(n *Node) any { return n.Strings() }
	choice := func(n *Node) any { s, _ := n.Choice("basic", "bearer"); return s }
	url := func(n *Node) any { return text(n.Map("url", "method").Require("url")) }
	either := func(n *Node) any { return n.Map("url", "file").OneOf("url", "file").Key() }
	tests := []struct {
		value         string
		decode        func(*Node) any
		want, problem string
	}{
		{"02134", text, "02134", ""},
		{"1.10", text, "1.10", ""},
		{"[a]", text, "", `1:4+3 "k" must be text, not a list (put it in quotes)`},
		{"True", boolean, "true", ""},
		{"yes", boolean, "false", `1:4+3 "k" must be true or false, not text ()`},
		{"'true'", boolean, "false", `1:4+6 "k" must be true or false, not text (remove the quotes)`},
		{"09", digit, "9", ""},
		{"10", digit, "0", `1:4+2 "k" must be a whole number from 1 to 9 ()`},
		{"1.5", digit, "0", `1:4+3 "k" must be a whole number from 1 to 9 ()`},
		{"", digit, "0", `1:1+1 "k" must be a number, but it is empty ()`},
		{"-1", count, "0", `1:4+2 "k" must be a whole number, 0 or more ()`},
		{"[a, 1, '']", list, "[a 1]", `1:11+2 an item of "k" must not be empty ()`},
		{"baerer", choice, "", `1:4+6 "k" must be one of basic, bearer (did you mean "bearer"?)`},
		{"{url: a, method: }", url, "a", ""},
		{"{ulr: a}", url, "", `1:5+3 unknown key "ulr" (did you mean "url"?)`},
		{"{url:a}", url, "", `1:5+5 unknown key "url:a" (put a space after the colon)`},
		{"{url: }", url, "", `1:5+3 "url" needs a value ()`},
		{"{zone: a}", url, "", "1:1+1 \"k\" lacks the key \"url\" ()\n1:5+4 unknown key \"zone\" (the keys here are url, method)"},
		{"5", url, "", `1:4+1 "k" must be a map, not a number (write "key: value", with a space after the colon)`},
		{"{{x}}", url, "", `1:4+5 YAML reads an unquoted {{...}} as a map (quote it: "{{x}}")`},
		{"{url: , file: b}", either, "file", ""},
		{"{url: a, file: b}", either, "url", `1:13+4 "file" cannot be used with "url" (keep one of them)`},
		{"{}", either, "", `1:1+1 "k" needs one of url, file ()`},
	}
	for _, tt := range tests {
		f := Parse("a.yaml", []byte("k: "+tt.value))
		got := fmt.Sprint(tt.decode(f.Root().Map("k").Lookup("k")))
		if got != tt.want || describe(f) != tt.problem {
			t.Errorf("%s:\n got %q, %s\nwant %q, %s", tt.value, got, describe(f), tt.want, tt.problem)
		}
	}
}

func TestPartAt(t *testing.T) {
	padding := strings.Repeat("é", shortLine)
	tests := []struct{ text, want string }{
		{"k: é + bad", "1:8+3"},
		{"k: &a 'é + bad'", "1:12+3"},
		{`k: "\t + bad"`, "1:4+10"},
		{"k: |\n  one\n  é bad\n", "3:5+3"},
		{"k: >\n  one\n  bad\n", "1:4+1"},
		{"{" + padding + ": 1, k: a bad}", fmt.Sprintf("1:%d+3", shortLine+12)},
	}
	for _, tt := range tests {
		n := Parse("a.yaml", []byte(tt.text)).Root().Map("k").Get("k")
		value, _ := n.Text()
		at := n.PartAt(strings.Index(value, "bad"), 3)
		if got := fmt.Sprintf("%d:%d+%d", at.Line, at.Column, at.Width); got != tt.want {
			t.Errorf("%.30q: got %s, want %s", tt.text, got, tt.want)
		}
	}
}

func TestNear(t *testing.T) {
	keys := []string{"name", "steps", "url", "timeoutMs", "headers", "if", "assert"}
	for name, want := range map[string]string{
		"anme": "name", "step": "steps", "URL": "url", "timeout": "timeoutMs", "header": "headers", "assertions": "assert",
		"id": "", "specs": "", "": "",
	} {
		if got := Near(name, keys); got != want {
			t.Errorf("Near(%q) = %q, want %q", name, got, want)
		}
	}
}
