package stream

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzRead wants the same events however the bytes arrive, and from their own encoding.
func FuzzRead(f *testing.F) {
	f.Add("\uFEFFid: 1\r\nevent:a\rdata\ndata:  b\n\n: c\n\ndata: cut", "text/event-stream")
	f.Add("{}\r\n \n[1]", "application/x-ndjson")
	f.Fuzz(func(t *testing.T, text, contentType string) {
		events, err := Read(strings.NewReader(text), contentType, 100)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range []io.Reader{iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(bytes.NewReader(Encode(events, contentType)))} {
			if again, err := Read(r, contentType, 100); err != nil || !slices.Equal(again, events) {
				t.Fatalf("%q became %q: %v", events, again, err)
			}
		}
	})
}
