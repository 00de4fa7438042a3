package data

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/source"
)

func write(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func utf16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func wantProblem(t *testing.T, err error, want string) {
	t.Helper()
	problems, ok := errors.AsType[source.Problems](err)
	if !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("error is %v, want %q", err, want)
	} else if strings.Contains(problems[0].Text+err.Error(), "hunter2") {
		t.Errorf("a value is shown: %#v", problems)
	}
}

func TestLoad(t *testing.T) {
	const two = `{"id":"007","name":"Ann"}{"id":"8","name":""}`
	for _, test := range []struct{ file, content, want string }{
		{"plain.csv", "id,name\n007,Ann\n8,", two},
		{"excel.CSV", "\uFEFFid;name;;\r\n007;Ann;;\r\n;;;\r\n\r\n8;;;\r\n", two},
		{"mac.csv", "id,name\r007,Ann\r8,\r", two},
		{"unicode.txt", utf16("id\tname\r\n007\tAnn\r\n8\t\r\n"), two},
		{"margins.csv", "\n,,\n, id ,name\n,007,Ann\n,8,\n", two},
		{"typed.csv", "id, name\n007, \"Ann\"\n8, \n", two},
		{"declared.csv", "sep=:\nid:name\n007:Ann\n8:\n", two},
		{"quotes.csv", "\"a,b\";c\n\"x;\"\"\ny\";1,5\n", `{"a,b":"x;\"\ny","c":"1,5"}`},
		{"one.csv", "agent\n\"a; b\"\n c\n", `{"agent":"a; b"}{"agent":" c"}`},
		{"types.json", `[{"n":12345678901234567890,"gone":null,"deep":{"a":[null,"\/"]}},{}]`, `{"n":12345678901234567890,"deep":{"a":[null,"/"]}}{}`},
		{"types.yml", "- {n: 1.50, ok: true, no: no, zip: '01', gone: ~}", `{"n":1.50,"ok":true,"no":"no","zip":"01"}`},
	} {
		rows, err := Load(write(t, test.file, test.content))
		var got string
		for _, row := range rows {
			got += jsonv.Compact(row)
		}
		if err != nil || got != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.file, got, err, test.want)
		}
	}
}

func TestLoadProblems(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"a.csv", "Users\nid,pw\n1,hunter2\n", "a.csv:2: column 2 has a value, but no name on line 1 (" + titleHint},
		{"a.csv", "Users;\n\nid;pw\n1;hunter2\n", "a.csv:3: column 2 has a value, but no name on line 1 (" + titleHint},
		{"a.csv", "Users\nid;pw\n1;hunter2\n", "a.csv:1: the first row has one cell, but ';' splits the rows below it"},
		{"a.csv", "id,pw, id\n1,2,3\n", `a.csv:1: columns 1 and 3 are both named "id"`},
		{"a.csv", "sep=,\nid,pw\n\"1\n\",2\nhunter2\n", "a.csv:5: the row ends after column 1, but line 2 names 2 columns"},
		{"a.csv", "id,pw\n1,2\nid,pw\n", "a.csv:3: the row repeats the column names"},
		{"a.csv", "id,pw\n1,\"hunter2\n2,b\n", "a.csv:2: a quote is misplaced or never closed"},
		{"a.csv", "a,b;c\n1,2;3\n", "cannot tell which character separates"},
		{"a.csv", "id\ncaf\xe9\n", "a.csv:2: the file is not UTF-8"},
		{"a.csv", "sep=\uFFFD\nid\n1\n", "this separator cannot be used"},
		{"a.csv", "id,pw\n", "no rows"},
		{"a.json", "[]", "no rows"},
		{"a.json", `{"pw":"hunter2"}`, "must be a list"},
		{"a.yaml", "- hunter2", "a.yaml:1:3: a row must be a map"},
		{"a.yaml", "- pw: *hunter2", "unknown anchor"},
		{"a.yaml", "- pw: {{hunter2}}", "unquoted"},
		{"a.xlsx", "", "save it as .csv"},
	} {
		_, err := Load(write(t, test.file, test.content))
		wantProblem(t, err, test.want)
	}
	_, err := Load(filepath.Join(t.TempDir(), "absent.csv"))
	wantProblem(t, err, "absent.csv: cannot read the file")
}

func TestDotenv(t *testing.T) {
	got, err := Dotenv(write(t, ".env", "\uFEFF"+strings.ReplaceAll(`P=xy#99
Q=z # note
  # comment

export  A = old
A=ab$CD1x${Q}=\n
export=it's
HASH=#1
EMPTY= # nothing
SINGLE='a\n $B # "c"' # note
DOUBLE="a\n\"\\\$ \d"
PEM="one
two"
LAST=`, "\n", "\r\n")+"\u00a0# pasted from a page"))
	want := map[string]string{
		"P": "xy#99", "Q": "z", "A": `ab$CD1x${Q}=\n`, "export": "it's", "HASH": "#1", "EMPTY": "",
		"SINGLE": `a\n $B # "c"`, "DOUBLE": "a\n\"\\$ \\d", "PEM": "one\ntwo", "LAST": "",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestDotenvProblems(t *testing.T) {
	for content, want := range map[string]string{
		"A='1\n2'\nhunter2\n":  ".env:3: the line is not NAME=value",
		"A: hunter2=\n":        ".env:1: the line is not NAME=value",
		"=hunter2":             ".env:1: the line is not NAME=value",
		"\nA=\"hunter2\\":      ".env:2: the quote that opens the value is never closed",
		"A=\"1\nB=\"hunter2\"": ".env:1: text follows the quote",
		"A=1\nB=hunter2\xe9\n": ".env:2: the file is not UTF-8",
	} {
		_, err := Dotenv(write(t, ".env", content))
		wantProblem(t, err, want)
	}
}

func BenchmarkLoad(b *testing.B) {
	const rows = 10_000
	for name, content := range map[string]string{
		"a.csv":  "id,name\n" + strings.Repeat("1,Ann\n", rows),
		"a.json": fmt.Sprintf("[%s{}]", strings.Repeat(`{"id":1,"name":"Ann"},`, rows)),
		"a.yaml": strings.Repeat("- id: 1\n  name: Ann\n", rows),
	} {
		path := write(b, name, content)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Load(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
