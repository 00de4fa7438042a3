package reply

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzCookies edits any Set-Cookie header: the name and the value stay, and Domain goes.
func FuzzCookies(f *testing.F) {
	f.Add(`__Host-a={"b"}; Path=/api/v1; Domain=a.test; Secure; SameSite=None; Expires=Wed, 01 Jan 2025 00:00:00 GMT`, "/api")
	f.Fuzz(func(t *testing.T, line, base string) {
		header := http.Header{"Set-Cookie": {line}}
		keepCookiesAlive(header)
		AdoptCookies(header, base)
		before, _, _ := strings.Cut(line, ";")
		after, attributes, _ := strings.Cut(header.Get("Set-Cookie"), ";")
		if cookie, err := http.ParseSetCookie("a=b;" + attributes); after != before || err == nil && cookie.Domain != "" {
			t.Fatalf("got %q", header)
		}
	})
}

// FuzzLinks wants the same links however a body arrives.
func FuzzLinks(f *testing.F) {
	f.Add(`{"a":"http:\/\/a.test\/b"} <http://a.test> http://a.test.b http://a.test:81 ***base***.`)
	links := Links{From: []string{"http://a.test", "***base***"}, To: "http://b.test"}
	f.Fuzz(func(t *testing.T, text string) {
		streamed, err := io.ReadAll(&rewriter{ReadCloser: io.NopCloser(iotest.OneByteReader(strings.NewReader(text))), links: links})
		if whole := links.rewrite([]byte(text)); err != nil || !bytes.Equal(streamed, whole) {
			t.Fatalf("%q at once, but %q as a stream: %v", whole, streamed, err)
		}
	})
}
