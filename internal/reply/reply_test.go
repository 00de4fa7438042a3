package reply

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reprise/reprise/internal/exchange"
)

func TestRepliesOnTheWire(t *testing.T) {
	for _, c := range []struct {
		name, method string
		answer       exchange.Answer
		want         string
	}{
		{"a stale length and coding", "GET", exchange.Answer{Status: 200, Text: "<p>", Header: http.Header{"Content-Length": {"99"}, "Content-Encoding": {"gzip"}}}, "200 OK|Content-Length: 3||<p>"},
		{"an unknown coding", "GET", exchange.Answer{Status: 200, Text: "a", Header: http.Header{"Content-Encoding": {"odd"}}}, "200 OK|Content-Length: 1|Content-Encoding: odd||a"},
		{"hop by hop", "GET", exchange.Answer{Status: 200, Header: http.Header{"Connection": {"close, X-Hop"}, "X-Hop": {"1"}, "Transfer-Encoding": {"chunked"}}}, "200 OK|Content-Length: 0||"},
		{"a line break in a header", "GET", exchange.Answer{Status: 200, Header: http.Header{"X-A": {"1\r\nX-B: 2"}}}, "200 OK|X-A: 1  X-B: 2|Content-Length: 0||"},
		{"HEAD", "HEAD", exchange.Answer{Status: 200, Header: http.Header{"Content-Length": {"99"}}}, "200 OK|Content-Length: 99||"},
		{"204", "GET", exchange.Answer{Status: 204, Text: "stray", Header: http.Header{"Content-Length": {"5"}}}, "204 No Content||"},
		{"304", "GET", exchange.Answer{Status: 304, Text: "stray", Header: http.Header{"Etag": {"1"}}}, "304 Not Modified|Etag: 1||"},
		{"a body left out", "GET", exchange.Answer{Status: 200, Omitted: true, Header: http.Header{}}, "200 OK|Reprise-Body: omitted|Content-Length: 0||"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { New(r.Method, &c.answer).Send(w) }))
		request, _ := http.NewRequest(c.method, server.URL, nil)
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		response.Header.Del("Date")
		dump, err := httputil.DumpResponse(response, true)
		if got := strings.ReplaceAll(string(dump), "\r\n", "|"); got != "HTTP/1.1 "+c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
		response.Body.Close()
		server.Close()
	}
}

func TestRecordedCookiesAreUsable(t *testing.T) {
	for recorded, want := range map[string]string{
		"a=1; Domain=shop.test; Secure; HttpOnly":    "a=1; HttpOnly",
		"a=1; secure; SameSite=None":                 "a=1; secure; SameSite=None",
		"__Host-a=1; Secure; Path=/":                 "__Host-a=1; Secure; Path=/",
		"a=1; Path=/v1/cart":                         "a=1; Path=/cart",
		"a=1; Path=/v1":                              "a=1; Path=/",
		"a=1; Path=/v10":                             "a=1; Path=/v10",
		"a=1; Expires=Tue, 02 Jan 2024 00:00:00 GMT": "a=1",
		"a=; Expires=Sun, 31 Dec 2023 00:00:00 GMT":  "a=; Expires=Sun, 31 Dec 2023 00:00:00 GMT",
		`odd name={"é"}; Domain=shop.test`:           `odd name={"é"}`,
		"":                                           "",
	} {
		r := New("GET", &exchange.Answer{Status: 200, Header: http.Header{"Date": {"Mon, 01 Jan 2024 00:00:00 GMT"}, "Set-Cookie": {recorded}}})
		if AdoptCookies(r.Header, "/v1"); r.Header.Get("Set-Cookie") != want {
			t.Errorf("%s became %s, want %s", recorded, r.Header.Get("Set-Cookie"), want)
		}
	}
}

func TestLinksAreRewrittenHoweverTheBodyIsCut(t *testing.T) {
	links := Links{From: []string{"https://a.test"}, To: "http://here"}
	const others = "https://a.test.org https://a.test:8443/x https://a.tests https://a.test@b.test"
	for text, want := range map[string]string{
		`{"next":"https://a.test/2","up":"https://a.test"}`: `{"next":"http://here/2","up":"http://here"}`,
		`"https:\/\/a.test\/2"`:                             `"http:\/\/here\/2"`,
		"See https://a.test. Or https://a.test":             "See http://here. Or http://here",
		others:                                              others,
	} {
		header := func() http.Header { return http.Header{"Content-Type": {"text/plain"}, "Link": {text}} }
		recorded := &Reply{Header: header(), Body: []byte(text)}
		if links.Rewrite(recorded); string(recorded.Body) != want || recorded.Header.Get("Link") != want {
			t.Errorf("got %s and %v, want %s", recorded.Body, recorded.Header, want)
		}
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			live := &http.Response{Header: header(), Body: io.NopCloser(cut(strings.NewReader(text)))}
			if err := links.RewriteLive(live); err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(live.Body); string(got) != want {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		}
	}
}
