package tape

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sample = `{"v":1,"method":"get","url":"http://a.test/\u00e9","status":200,"headers":{"flow":"decoy"},"bodyText":"{\"step\":\"\\\\\"}","flow":"f.yaml","step":"s"}`

func open(t *testing.T, text string) (*Index, error) {
	path := filepath.Join(t.TempDir(), "c.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	index, err := Open(path)
	if err == nil {
		t.Cleanup(index.Close)
	}
	return index, err
}

func TestOpenReadsFilesAsTheyAreSaved(t *testing.T) {
	for name, text := range map[string]string{
		"plain":            sample + "\n",
		"no final newline": sample,
		"BOM and CRLF":     "\uFEFF" + sample + "\r\n\r\n",
		"spaced":           " " + strings.NewReplacer(`":`, `" : `, `,"`, ` , "`).Replace(sample[:60]) + sample[60:] + " \n",
		"torn":             sample + "\n" + sample[:70],
	} {
		index, err := open(t, text)
		if err != nil || len(index.Entries) != 1 {
			t.Fatalf("%s: %v, %+v", name, err, index)
		}
		e := index.Entries[0]
		line, err := index.Line(0)
		if err != nil || e.Key != "GET http://a.test/é" || e.Step != "s" || e.Group.Flow != "f.yaml" || line.BodyText != `{"step":"\\"}` || (index.Torn == 2) != (name == "torn") {
			t.Errorf("%s: %v, %+v, %+v", name, err, e, line)
		}
	}
}

func TestOpenNamesABrokenLine(t *testing.T) {
	for text, want := range map[string]string{
		"<<<<<<< HEAD":         "merge conflict",
		sample[:70]:            "not one whole JSON object",
		sample[:70] + sample:   "not one whole JSON object",
		sample + sample:        "not one whole JSON object",
		sample + "\r" + sample: "bare CR",
		"[1]":                  "not one whole JSON object",
		`{"v":2}`:              "version 2",
		`{"v":1,"url":"u"}`:    `"method"`,
		"{\x00\"\x00":          "UTF-8",
		`{"method":"GET","url":"u","status":"ok"}`:            `"status"`,
		`{"method":"GET","url":"u","status":200,"masked":{}}`: `"masked"`,
	} {
		if _, err := open(t, sample+"\n\n"+text+"\n"+sample+"\n"); err == nil || !strings.Contains(err.Error(), "c.jsonl:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestSectionsOfALargeFileJoinUp(t *testing.T) {
	var text strings.Builder
	const count = 3000
	for i := range count {
		fmt.Fprintf(&text, `{"method":"GET","url":"/%d","status":200,"bodyText":"%s","flow":"f%d","masked":["M%d"]}`+"\n\n", i, strings.Repeat("x", 1000), i%2, i/1000)
	}
	index, err := open(t, text.String())
	if err != nil || len(index.Entries) != count || len(index.Groups) != 2 || len(index.Groups[1].Entries) != count/2 || len(index.Groups[1].Masked) != 3 {
		t.Fatalf("%v, %d groups", err, len(index.Groups))
	}
	for i, e := range index.Entries {
		if line, err := index.Line(int32(i)); err != nil || line.URL != fmt.Sprint("/", i) || int(e.Number) != 2*i+1 || e.Group != index.Groups[i%2] {
			t.Fatalf("entry %d: %v, %+v", i, err, e)
		}
	}
	if _, err := open(t, text.String()+"=======\n"); err == nil || !strings.Contains(err.Error(), fmt.Sprintf(":%d: ", 2*count+1)) {
		t.Errorf("got %v", err)
	}
}

func TestSkipStringAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = `\\""ab,}`[random.IntN(8)]
		}
		quoted, _ := json.Marshal(string(text))
		if got := skipString([]byte("{"+string(quoted)+`,"next":"\"value\""}`), 1); got != 1+len(quoted) {
			t.Fatalf("%s ends at %d", quoted, got)
		}
	}
}
