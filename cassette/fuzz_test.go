package cassette_test

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/fuzztest"
)

// FuzzRecordThenReplay records any exchange, multipart included, and must find it again under every rule.
func FuzzRecordThenReplay(f *testing.F) {
	f.Add("/a b?b=1&a=%zz&token=abcdefgh", "application/json", `{"n":1.0,"pin":"12345678","at":["abcdefgh"]}`, `{"token":"ijklmnop"}`)
	f.Add("/***a***?at=1#b", "application/x-www-form-urlencoded", "a=1&a=+&password=abcdefgh", "\xff\x00")
	f.Add("/", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=pin\r\n\r\n1234\r\n"+
		"--b\r\nContent-Disposition: form-data; name=f; filename=a\r\n\r\n\x00\r\n--b--", "")
	f.Add("/", "text/plain; charset=utf-16le", "a\x00", "b\x00")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, target, contentType, body, answer string) {
		fuzztest.Write(t, filepath.Join(dir, "cassette.jsonl"), "")
		recorder := &cassette.Recorder{Path: dir, Transport: answering(201, http.Header{"Content-Type": {contentType}}, []byte(answer))}
		_, _, err := try(recorder, "POST", "http://api.test/"+target, body, "Content-Type", contentType)
		if errors.Join(err, recorder.Close()) != nil {
			return
		}
		for _, match := range []cassette.Match{{}, {Sequence: true, Body: true, SortedQuery: true, IgnoreQuery: []string{"at"}, IgnoreFields: []string{"at"}}} {
			response, _, err := try(replayerOf(t, dir, match), "POST", "http://api.test/"+target, body, "Content-Type", contentType)
			if err != nil || response.StatusCode != 201 {
				t.Fatalf("%s is not found under %+v: %v", stored(t, dir), match, err)
			}
		}
	})
}

// FuzzMiss asks any cassette for any request. A miss is explained, and an answer is one that HTTP can carry.
func FuzzMiss(f *testing.F) {
	f.Add(`{"v":1,"method":"POST","url":"http://api.test/***a***?b=1","status":200,"searched":["a"],"request":{"bodyText":"{\"c\":[\"***a***\"]}"}}`, "x?b=1", `{"c":[1,2]}`)
	f.Add(`{"method":"POST","url":"***/a?b=***","status":200,"headers":{"content-length":"9"},"bodyText":"a"}`+"\n"+
		`{"v":1,"method":"POST","url":"http://api.test/","status":204,"request":{"parts":[{"name":"a","sha256":"b"}]},"bodyOmitted":true}`, "", "a=1")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, lines, target, body string) {
		fuzztest.Write(t, filepath.Join(dir, "cassette.jsonl"), lines)
		for _, match := range []cassette.Match{{}, {Sequence: true, Body: true, SortedQuery: true}} {
			response, _, err := try(replayerOf(t, dir, match), "POST", "http://api.test/"+target, body)
			if miss, ok := errors.AsType[*cassette.MissError](err); ok && (miss.Request == "" || miss.Line > 1+strings.Count(lines, "\n")) {
				t.Fatalf("got %#v", miss)
			} else if err == nil && (response.StatusCode < 100 || response.StatusCode > 999) {
				t.Fatalf("got status %d", response.StatusCode)
			}
		}
	})
}
