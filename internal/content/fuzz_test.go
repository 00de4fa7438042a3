package content_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/andybalholm/brotli"

	"github.com/reprise/reprise/internal/content"
)

// FuzzRead holds a whole read to a streamed one, and to its limit.
func FuzzRead(f *testing.F) {
	const limit = 1000
	var zipped, deflated, squeezed bytes.Buffer
	for _, w := range []io.WriteCloser{gzip.NewWriter(&zipped), zlib.NewWriter(&deflated), brotli.NewWriter(&squeezed)} {
		_, _ = io.WriteString(w, strings.Repeat("abc", 30))
		w.Close()
	}
	f.Add(zipped.Bytes(), "identity, GZIP", int64(5))
	f.Add(deflated.Bytes(), "deflate", int64(-1))
	f.Add(squeezed.Bytes(), "br", int64(90))
	f.Add([]byte("\x28\xb5\x2f\xfd\x20\x01\x09\x00\x00a"), "zstd", int64(0))
	f.Fuzz(func(t *testing.T, body []byte, encoding string, hint int64) {
		whole, err := content.Read(bytes.NewReader(body), encoding, hint, limit)
		if err != nil {
			return
		}
		r, err := content.Decoder(iotest.OneByteReader(bytes.NewReader(body)), encoding)
		if err != nil {
			t.Fatal(err)
		}
		if streamed, err := io.ReadAll(r); len(whole) > limit || !bytes.Equal(streamed, whole) {
			t.Fatalf("%q at once, but %q as a stream: %v", whole, streamed, err)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, charset := range []string{"utf-8", `"latin1"`, "utf-16le", "shift_jis", "iso-2022-jp", "gb18030, a"} {
		f.Add([]byte("\xff\xfea\x00\x1b$B\x82\xa0"), "text/html; charset="+charset)
	}
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		text, exact := content.Text(body, contentType)
		if !utf8.ValidString(text) || exact && !bytes.Equal(content.Bytes(text, contentType), body) {
			t.Fatalf("got %q, %v", text, exact)
		}
	})
}
