package har

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) ([]Exchange, error) {
	path := filepath.Join(t.TempDir(), "a.har")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func archive(request, response string) string {
	return "{\"log\": {\"entries\": [\n{\"request\": {" + request + "},\n\"response\": {" + response + "}}]}}\n"
}

const get = `"method": "get", "url": "https://a.test/"`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	plain := archive(get, `"status": 200, "content": {"text": "café"}`)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{plain, "\uFEFF" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), wide} {
		if got, err := read(t, text); err != nil || got[0].Request.Method != "GET" || got[0].Answer.Text != "café" {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestBadFilesAreNamedWithoutTheirValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "it is not JSON",
		"[]":                                "it has no log.entries",
		`{"log": {"entries": 1}}`:           "/log/entries has the wrong type",
		`{"log": {"entries": [{}, hunter2`:  "/log/entries/0: its request needs a method", // and the rest is not read
		`{"info": "hunter2"}`:               "it has no log.entries",
		archive(`"url": "hunter2"`, ""):     "/log/entries/0: its request needs a method",
		archive(get, `"status": "hunter2"`): "a.har:3: /log/entries/0/response/status has the wrong type",
		archive(get, `"content": {"text": "hunter2!", "encoding": "base64"}`): "is not base64",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestMultipartParamsBecomeParts(t *testing.T) {
	got, err := read(t, archive(get+`, "postData": {"mimeType": "multipart/form-data; boundary=b",
		"params": [{"name": "a", "value": "1"}, {"name": "f", "fileName": "x.txt", "value": "abc"}]}`, `"status": 204`))
	if err != nil {
		t.Fatal(err)
	}
	if parts := got[0].Request.Parts; len(parts) != 2 || parts[0].Value != "1" || parts[1].Describe() != "file x.txt, 3 bytes" {
		t.Errorf("got %+v", parts)
	}
}

func TestBodyOfUnknownSizeIsNotTakenForEmpty(t *testing.T) {
	for response, want := range map[string]string{
		`"status": 200, "content": {"size": -1}`:                                                        "saved without the body",
		`"status": 200, "content": {"size": -1, "text": ""}`:                                            "",
		`"status": 200, "content": {"size": 0}`:                                                         "",
		`"status": 204, "content": {"size": -1}`:                                                        "",
		`"status": 302, "content": {"size": -1}`:                                                        "",
		`"status": 200, "content": {"size": -1}, "headers": [{"name": "content-length", "value": "0"}]`: "",
	} {
		if got, err := read(t, archive(get, response)); err != nil || got[0].Unfit != want {
			t.Errorf("%s gave %+v, %v, want %q", response, got, err, want)
		}
	}
}
