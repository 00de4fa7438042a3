package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
)

// describe writes each problem as "line:column+width message (hint)".
func describe(f *File) string {
	var lines []string
	for _, p := range f.Problems() {
		lines = append(lines, fmt.Sprintf("%d:%d+%d %s (%s)", p.Line, p.Column, p.Width, p.Message, p.Hint))
	}
	return strings.Join(lines, "\n")
}

func TestValues(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a.yaml", "", "null"},
		{"a.yaml", "# only a comment\n", "null"},
		{"a.yaml", "[010, 0o10, 0x1F, 1e3, +1, -007, .5, 1., 1.10, 12345678901234567890]", "[10,8,31,1e3,1,-7,0.5,1,1.10,12345678901234567890]"},
		{"a.yaml", "[yes, no, 2024-01-02, 1_000, 0b11, 0x, 1e, ., -, 12:30]", `["yes","no","2024-01-02","1_000","0b11","0x","1e",".","-","12:30"]`},
		{"a.yaml", "[True, FALSE, ~, Null, 'true', '1', !!str 5, !!int '5']", `[true,false,null,null,"true","1","5",5]`},
		{"a.yaml", "z: 1\n10: 2\n010: 3\nnull:\n", `{"z":1,"10":2,"010":3,"null":null}`},
		{"a.yaml", "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {k: 0, <<: [*a, *b], x: 3}", `{"a":{"x":1,"y":1},"b":{"y":2,"z":2},"c":{"k":0,"y":1,"z":2,"x":3}}`},
		{"a.yaml", `{"<<": 1, b: <<name>>}`, `{"<<":1,"b":"<<name>>"}`},
		{"a.yaml", "---\na: 1\n---\n", `{"a":1}`},
		{"a.yaml", "%YAML 1.2\n---\na: 1", `{"a":1}`},
		{"a.yaml", "a: { url: http://h/p?x=1&y=? }\nb: http://h/{{id}}?z", `{"a":{"url":"http://h/p?x=1&y=?"},"b":"http://h/{{id}}?z"}`},
		{"a.yaml", `["a\/b", 'a\/b', "a\\/b", "{{x}}"]`, `["a/b","a\\/b","a\\/b","{{x}}"]`},
		{"a.yaml", "a: \"x\u0085y\"\nb: x\u2028y", "{\"a\":\"x\u0085y\",\"b\":\"x\u2028y\"}"},
		{"a.JSON", "{\n\t\"a\": [\"\\/\\ud83d\\ude00\", 1.50, null, true, \"1\"], \"<<\": {}}", `{"a":["/😀",1.50,null,true,"1"],"<<":{}}`},
	}
	for _, tt := range tests {
		f := Parse(tt.name, []byte(tt.text))
		if got := jsonv.Compact(f.Root().Value()); got != tt.want || describe(f) != "" {
			t.Errorf("%q:\n got %s %s\nwant %s", tt.text, got, describe(f), tt.want)
		}
	}
}

func TestFaults(t *testing.T) {
	const unquoted = "YAML reads an unquoted {{...}} as a map"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	tests := []struct{ name, text, want string }{
		{"a.yaml", "body: {{user}}", `1:7+8 ` + unquoted + ` (quote it: "{{user}}")`},
		{"a.yaml", "a: {{x}}/y\nb: { c: é/{{ z }}, d: '{{ok}}' }\ne: v{{ok}}\ne: 1", `1:4+7 ` + unquoted + ` (quote it: "{{x}}/y")
2:9+9 ` + unquoted + ` (quote it: "é/{{ z }}")
4:1+1 duplicate key "e" (it is first set on line 3; keep one)`},
		{"a.yaml", `a: {{ b ?? "c" }}-d`, `1:4+16 ` + unquoted + ` (quote it: '{{ b ?? "c" }}-d')`},
		{"a.yaml", "a: {{ b ? 1 : 2 }}x", "1:13+1 invalid YAML: mapping values are not allowed in this context (put the whole of a value that holds {{...}} in quotes)"},
		{"a.yaml", "a:\n\tb: 1", "2:1+1 a tab is used for indentation (indent with spaces)"},
		{"a.yaml", "a:\n  b: 1\n\tc: 1", "3:1+1 a tab is used for indentation (indent with spaces)"},
		{"a.yaml", "a:\n  - b: 1\n    c: 1\n\n   d: 1", "5:4+1 invalid YAML: did not find expected '-' indicator (check the indentation and the quotes on this line and the one before)"},
		{"a.yaml", "a: 1\nb: \"x\nc: 2\n", "2:4+1 invalid YAML: this quote is never closed (add the closing quote)"},
		{"a.yaml", "a: 1\nb:2\nc: 3", `2:1+1 invalid YAML: could not find expected ':' (write "key: value", with a space after the colon)`},
		{"a.yaml", "a: { p: $.n[0] }", "1:12+1 invalid YAML: did not find expected ',' or '}' (close the bracket opened on line 1, or quote a value that holds any of , [ ] { })"},
		{"a.yaml", `a: "\d"`, `1:5+1 invalid YAML: found unknown escape character (between double quotes \ starts an escape: use single quotes, or write \\ or the character itself)`},
		{"a.yaml", "a: 1\nb: *c", "2:4+1 invalid YAML: unknown anchor 'c' referenced (define the anchor above its alias, or quote text that starts with *)"},
		{"a.yaml", "a: 1\nb: é\x1b", `2:5+1 invalid YAML: control characters are not allowed (remove it, or write it as an escape such as "\x1b" between double quotes)`},
		{"a.yaml", "a: 1\nb: é\xe9", "2:5+1 the file is not valid UTF-8 (save it as UTF-8)"},
		{"a.yaml", "a: 1\nb:\u00a02\nc: 3", "2:1+1 invalid YAML: could not find expected ':' (write \"key: value\", with a space after the colon)"},
		{"a.yaml", "a:\u00a01\nb: 2", "2:2+1 invalid YAML: mapping values are not allowed in this context (a no-break space stands here or on the line before; replace it with an ordinary one)"},
		{"a.yaml", "a: 1\n---\nb: 2", "2:1+3 the file holds a second YAML document (keep one document in each file)"},
		{"a.yaml", "a: !done\nb: ! done", "1:4+1 YAML reads a leading ! as a tag, and this one is not supported (put the whole value in quotes)\n2:4+1 YAML reads a leading ! as a tag, and this one is not supported (put the whole value in quotes)"},
		{"a.yaml", "[a]: 1", "1:1+3 a key must be text, not a map or a list (put it in quotes)"},
		{"a.yaml", "<<: 1", `1:1+2 << merges a map or a list of maps (write "<<" in quotes for an ordinary key)`},
		{"a.yaml", "a: &a .inf\nb: *a", "1:7+4 JSON cannot hold this number (write null, or put it in quotes)"},
		{"a.yaml", "a: &a [*a]", "1:8+1 the alias *a is inside the value that it repeats ()"},
		{"a.yaml", bomb, "6:38+1 " + nodesMessage + " ()"},
		{"a.yaml", "- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 70), "65:3+1 aliases expand the file beyond the limit of 64 MiB ()"},
		{"a.yaml", nested(200), ""},
		{"a.yaml", nested(201), "1:201+2 " + depthMessage + " ()"},
		{"a.yaml", "- &a " + nested(199) + "\n- [*a]", "2:4+1 " + depthMessage + " ()"},
		{"a.json", nested(200), ""},
		{"a.json", nested(201), "1:201+1 " + depthMessage + " ()"},
		{"a.json", "{\"é\": 1,\n  \"é\": 2}", `2:3+3 duplicate key "é" (it is first set on line 1; keep one)`},
		{"a.json", "[1,\n 2", "2:3+1 invalid JSON: unexpected EOF ()"},
		{"a.json", "{} {}", "1:4+1 invalid JSON: text follows the value (keep one value in the file)"},
		{"a.yaml", strings.Repeat(" ", MaxBytes+1), "0:0+0 cannot read the file: it is larger than the limit of 16 MiB ()"},
	}
	for _, tt := range tests {
		f := Parse(tt.name, []byte(tt.text))
		f.Root().Value()
		if got := describe(f); got != tt.want {
			t.Errorf("%.60q:\n got %s\nwant %s", tt.text, got, tt.want)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestEncodings(t *testing.T) {
	const text = "a: |\n  é\n  😀\nb: 1\nb: 2\n"
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for name, data := range map[string]string{
		"bom": "\uFEFF" + text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "cr": strings.ReplaceAll(text, "\n", "\r"),
		"utf16le": string(little), "utf16be": string(big),
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		f := Read(path)
		if got := jsonv.Compact(f.Root().Value()); got != `{"a":"é\n😀\n","b":1}` {
			t.Errorf("%s: got %s", name, got)
		}
		if p := f.Problems(); len(p) != 1 || p[0].Line != 5 || p[0].Text != "b: 2" || p[0].File != path {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestMissingFile(t *testing.T) {
	f := Read(filepath.Join(t.TempDir(), "none.yaml"))
	if got := describe(f); f.Root() != nil || !strings.HasPrefix(got, "0:0+0 cannot read the file: ") || strings.Contains(got, "none.yaml") {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a {b: [1, 'c']}\nd: {<<: *a}", "a: {{x}}/y?z", `{"a": [1, "\/"]}`, "a: |\n  é\n? b\n: !!str\n", "- >-\n  a\n\n  b\n- !!int 0o7\n- \"a\\\n b\"\n---\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.yaml", "a.json"} {
			file := Parse(name, []byte(text))
			if want, err := jsonv.Parse(text); err == nil && file.Problems() == nil && !jsonv.Equal(file.Root().Value(), want) {
				t.Errorf("%s: got %s", name, jsonv.Compact(file.Root().Value()))
			}
			value := file.Root().ValueWith(func(n *Node, text string) any {
				n.ReportAt(n.PartAt(len(printable.Prefix(text, len(text)/2)), 2), "text", "")
				n.ReportKey("key", "")
				return text
			})
			if !jsonv.Valid(jsonv.Compact(value)) {
				t.Errorf("not JSON: %s", jsonv.Compact(value))
			}
			fuzztest.Placed(t, file.Problems().Err(), text)
			for _, p := range file.Problems() {
				if p.Line < 1 || p.Column < 1 {
					t.Errorf("no position: %+v", p)
				}
			}
		}
	})
}
