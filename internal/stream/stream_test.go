package stream

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

const (
	sse   = "text/event-stream; charset=utf-8"
	lines = "application/x-ndjson"
)

func TestRead(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, tt := range []struct {
		name, contentType, text string
		want                    []Event
	}{
		{"nothing", sse, "", []Event{}},
		{"type and id do not carry over", sse, "event: a\nid: 1\ndata: x\n\ndata: y\n\n", []Event{{"a", "1", "x"}, {Data: "y"}}},
		{"data lines are joined", sse, "data: a\ndata\ndata:  b\n\n", []Event{{Data: "a\n\n b"}}},
		{"empty data", sse, "data:\n\n", []Event{{}}},
		{"a block without data", sse, ": hi\nevent: a\nretry: 5\n\ndata:x\n\n", []Event{{Data: "x"}}},
		{"an unfinished block", sse, "data: a\n\ndata: b\n", []Event{{Data: "a"}}},
		{"every line end", sse, "data: a\r\n\r\ndata: b\r\rdata: c\r\n\n", []Event{{Data: "a"}, {Data: "b"}, {Data: "c"}}},
		{"a BOM", sse, "\uFEFFdata: a\n\n", []Event{{Data: "a"}}},
		{"bad UTF-8", sse, "data: a\xff\n\n", []Event{{Data: "a\uFFFD"}}},
		{"a long line", sse, "data: " + long + "\n\n", []Event{{Data: long}}},
		{"no content type", "", "data: a\n\n", []Event{{Data: "a"}}},
		{"JSON lines", lines, "\uFEFF{\"a\":1}\r\n \n2\n3", []Event{{Data: `{"a":1}`}, {Data: "2"}, {Data: "3"}}},
		{"JSON lines called JSON", "Application/JSON", "1\n2\n", []Event{{Data: "1"}, {Data: "2"}}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for name, r := range map[string]io.Reader{
				"whole":         strings.NewReader(tt.text),
				"byte by byte":  iotest.OneByteReader(strings.NewReader(tt.text)),
				"EOF with data": iotest.DataErrReader(strings.NewReader(tt.text)),
				"encoded again": strings.NewReader(string(Encode(tt.want, tt.contentType))),
			} {
				if got, err := Read(r, tt.contentType, 100); err != nil || !reflect.DeepEqual(got, tt.want) {
					t.Errorf("%s: got %q, %v; want %q", name, got, err, tt.want)
				}
			}
		})
	}
}

func TestReadOfABrokenStream(t *testing.T) {
	broken := errors.New("broken")
	for _, tt := range []struct {
		name, contentType, text string
		limit                   int
		wantErr                 error
	}{
		{"a cut line is no event", lines, "1\n{\"a\":", 2, broken},
		{"nor is a cut block", sse, "data: 1\n\ndata: 2\n", 2, broken},
		{"the limit comes first", lines, "1\n2\n", 1, nil},
		{"a CR ends an event at once", sse, "data: 1\r\r", 1, nil},
	} {
		got, err := Read(io.MultiReader(strings.NewReader(tt.text), iotest.ErrReader(broken)), tt.contentType, tt.limit)
		if !errors.Is(err, tt.wantErr) || !reflect.DeepEqual(got, []Event{{Data: "1"}}) {
			t.Errorf("%s: got %q, %v; want one event and %v", tt.name, got, err, tt.wantErr)
		}
	}
}

func TestIs(t *testing.T) {
	for contentType, want := range map[string]bool{
		sse: true, lines: true, "Application/JSONL": true, "application/stream+json": true,
		"application/json": false, "text/plain": false, "": false,
	} {
		if got := Is(contentType); got != want {
			t.Errorf("Is(%q) = %v, want %v", contentType, got, want)
		}
	}
}
