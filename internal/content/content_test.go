package content_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/reprise/reprise/internal/content"
)

func compress(t *testing.T, data []byte, formats ...string) []byte {
	t.Helper()
	for _, format := range formats {
		var out bytes.Buffer
		var w io.WriteCloser
		switch format {
		case "gzip":
			w = gzip.NewWriter(&out)
		case "zlib":
			w = zlib.NewWriter(&out)
		case "flate":
			w, _ = flate.NewWriter(&out, flate.BestSpeed)
		case "br":
			w = brotli.NewWriterLevel(&out, 1)
		case "zstd":
			w, _ = zstd.NewWriter(&out)
		}
		if _, err := w.Write(data); err != nil || w.Close() != nil {
			t.Fatalf("cannot compress with %s", format)
		}
		data = out.Bytes()
	}
	return data
}

func TestRead(t *testing.T) {
	plain := bytes.Repeat([]byte("0123456789"), 20_000)
	size := int64(len(plain))
	for _, tt := range []struct{ header, formats string }{
		{"", ""}, {"identity", ""}, {"compress", ""}, {"gzip, sdch", ""},
		{"gzip", "gzip"}, {"X-GZIP", "gzip"}, {"deflate", "zlib"}, {"deflate", "flate"},
		{"br", "br"}, {"zstd", "zstd"}, {"zstd , identity,br, gzip", "zstd br gzip"},
	} {
		t.Run(tt.header, func(t *testing.T) {
			body := compress(t, plain, strings.Fields(tt.formats)...)
			for _, hint := range []int64{-1, 0, int64(len(body)), 1 << 60} {
				if got, err := content.Read(bytes.NewReader(body), tt.header, hint, size); err != nil || !bytes.Equal(got, plain) {
					t.Errorf("with hint %d: %d bytes, %v", hint, len(got), err)
				}
			}
			_, err := content.Read(bytes.NewReader(body), tt.header, -1, size-1)
			if large, ok := errors.AsType[*content.TooLargeError](err); !ok || large.Limit != size-1 {
				t.Errorf("past the limit: %v", err)
			}
			if got, err := content.Read(strings.NewReader(""), tt.header, 1<<40, size); err != nil || len(got) > 0 {
				t.Errorf("an empty body gives %q, %v", got, err)
			}
			if content.Decodes(tt.header) != (tt.formats != "") {
				t.Errorf("Decodes is %t", content.Decodes(tt.header))
			}
			if _, err := content.Read(bytes.NewReader(body[:len(body)/2]), tt.header, -1, size); tt.formats != "" && err == nil {
				t.Error("half a body is accepted")
			}
		})
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	body := bytes.NewReader(make([]byte, 1<<20))
	if _, err := content.Read(body, "", -1, 1000); err == nil || body.Len() < 1<<20-4000 {
		t.Errorf("got %v with %d bytes left", err, body.Len())
	}
	emptyMembers := bytes.Repeat(compress(t, nil, "gzip"), 20_000)
	_, err := content.Read(bytes.NewReader(compress(t, emptyMembers, "gzip")), "gzip, gzip", -1, 1000)
	if !errors.As(err, new(*content.TooLargeError)) {
		t.Errorf("an outer layer past the limit gives %v", err)
	}
}

func TestEncoding(t *testing.T) {
	if got := content.Encoding(http.Header{"Content-Encoding": {"br", "gzip"}}); got != "br, gzip" {
		t.Errorf("got %q", got)
	}
}

func TestReadErrors(t *testing.T) {
	if _, err := content.Read(strings.NewReader("this is not gzip"), "gzip", -1, 99); !errors.Is(err, gzip.ErrHeader) {
		t.Errorf("plain text as gzip: %v", err)
	}
	if _, err := content.Read(iotest.ErrReader(io.ErrClosedPipe), "br", -1, 99); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failing source: %v", err)
	}
	if _, err := content.Decoder(strings.NewReader(""), strings.Repeat("gzip,", 6)); err == nil {
		t.Error("six codings are accepted")
	}
}

func TestDecoderStreams(t *testing.T) {
	r, w := io.Pipe()
	decoder, err := content.Decoder(r, "gzip")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		z := gzip.NewWriter(w)
		_, _ = z.Write([]byte("event"))
		_ = z.Flush()
	}()
	got := make([]byte, 5)
	if _, err := io.ReadFull(decoder, got); err != nil || string(got) != "event" {
		t.Errorf("got %q, %v", got, err)
	}
	decoder.Close()
	if _, err := w.Write([]byte("x")); err == nil {
		t.Error("the body is still open")
	}
}

func TestText(t *testing.T) {
	for _, tt := range []struct {
		body, contentType, text string
		exact                   bool
	}{
		{"", "", "", true},
		{"é", "text/plain", "é", true},
		{"é", "text/plain; charset=made-up", "é", true},
		{"\ufeffé", "application/json", "\ufeffé", true},
		{"\ufeffé", "text/plain; charset=latin1", "\ufeffé", true},
		{"\xe9\x80", `text/plain;; CHARSET="ISO-8859-1"`, "é€", true},
		{"\x93\xfa", "text/html; charset=Shift_JIS, text/html", "日", true},
		{"\xff\xfea\x00", "text/plain; charset=utf-16", "\ufeffa", true},
		{"\xfe\xff\x00a", "text/plain; charset=utf-16", "\ufeffa", false},
		{"\xff\xfea\x00", "", "\ufeffa", false},
		{"a\xe9", "text/plain", "a\ufffd", false},
		{"\x93", "text/plain; charset=shift_jis", "\ufffd", false},
		{"a\x00", "", "a\x00", false},
	} {
		text, exact := content.Text([]byte(tt.body), tt.contentType)
		if text != tt.text || exact != tt.exact {
			t.Errorf("Text(%q, %q) = %q, %t", tt.body, tt.contentType, text, exact)
		}
		if back := content.Bytes(text, tt.contentType); exact && string(back) != tt.body {
			t.Errorf("Bytes(%q, %q) = %q", text, tt.contentType, back)
		}
	}
	if got := content.Bytes("é日", "text/plain; charset=latin1"); string(got) != "é日" {
		t.Errorf("text beyond the charset gives %q", got)
	}
}

func TestIsJSON(t *testing.T) {
	for contentType, want := range map[string]bool{
		"application/json": true, "Application/JSON; charset=utf-8": true, "application/problem+JSON ; v=1": true,
		"": false, "text/json": false, "text/plain; of=a+json": false, "application/x-ndjson": false,
	} {
		if content.IsJSON(contentType) != want {
			t.Errorf("IsJSON(%q) is not %t", contentType, want)
		}
	}
}

func TestIsArchive(t *testing.T) {
	var zipped, tarred bytes.Buffer
	if err := errors.Join(zip.NewWriter(&zipped).Close(), tar.NewWriter(&tarred).WriteHeader(&tar.Header{Name: "a"})); err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]bool{
		zipped.String(): true, tarred.String(): true,
		string(compress(t, []byte("a"), "gzip")): true, string(compress(t, []byte("a"), "zstd")): true,
		"7z\xbc\xaf\x27\x1c": true, "\xfd7zXZ\x00": true, "BZh91AY&SY": true, "Rar!\x1a\x07\x01": true,
		"": false, "PK": false, "BZh is text": false, "\x89PNG": false,
	} {
		if content.IsArchive([]byte(body)) != want {
			t.Errorf("IsArchive(%.20q) is not %t", body, want)
		}
	}
}
