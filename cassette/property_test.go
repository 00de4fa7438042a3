package cassette_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func answering(status int, header http.Header, body []byte) http.RoundTripper {
	return transportFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: header.Clone(), ContentLength: -1, Body: io.NopCloser(bytes.NewReader(body))}, nil
	})
}

func TestAnyAnswerRoundTrips(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		header := http.Header{"Content-Type": {rapid.SampledFrom([]string{
			"application/json", "text/plain", "text/html; charset=iso-8859-1", "text/plain; charset=utf-16le",
			"text/xml; charset=shift_jis", "text/plain; charset=unknown", "image/png", "",
		}).Draw(rt, "type")}}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"Link", "Vary", "X-Note"}), 0, 5).Draw(rt, "names") {
			value := rapid.SliceOfN(rapid.ByteRange(' ', 255), 0, 12).Draw(rt, "value")
			header.Add(name, string(value))
		}
		body := rapid.OneOf(
			rapid.SliceOf(rapid.Byte()),
			rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }),
			rapid.Map(rapid.String(), func(s string) []byte { return []byte("\uFEFF" + s) }),
			rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) []byte { return append([]byte{0xFF, 0xFE}, b...) }),
		).Draw(rt, "body")
		header.Set("Content-Length", strconv.Itoa(len(body)))
		status := rapid.SampledFrom([]int{200, 201, 302, 404, 500, 599}).Draw(rt, "status")

		dir := t.TempDir()
		do(rt, &cassette.Recorder{Path: dir, Transport: answering(status, header, body)}, "GET", "http://api.test/", "")
		if !json.Valid([]byte(stored(rt, dir))) {
			rt.Fatalf("the line is not JSON: %s", stored(rt, dir))
		}
		response, got := do(rt, replayerOf(t, dir, cassette.Match{}), "GET", "http://api.test/", "")
		if response.StatusCode != status || got != string(body) || fmt.Sprintf("%q", response.Header) != fmt.Sprintf("%q", header) {
			rt.Fatalf("got %d %q %q from %s", response.StatusCode, response.Header, got, stored(rt, dir))
		}
	})
}

func TestNoSecretSurvivesInALine(t *testing.T) {
	quote := func(s string) string { text, _ := json.Marshal(s); return string(text) }
	forms := []func(string) string{
		func(s string) string { return s }, url.QueryEscape, url.PathEscape, html.EscapeString, quote,
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte("a" + s)) },
		func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("ab" + s + "c")) },
	}
	rapid.Check(t, func(rt *rapid.T) {
		// The core survives every escaping, so that a fragment shows.
		const core = "Zq7Xw3Kp"
		secret := rapid.StringMatching(`[a-z][ -)+-~é東]{0,8}`).Draw(rt, "head") + core + rapid.StringMatching(`[ -)+-~]{0,8}[a-z]`).Draw(rt, "tail")
		spelt := rapid.SampledFrom(forms).Draw(rt, "form")(secret)
		spread := answering(200, http.Header{"Content-Type": {"application/json"}, "X-Echo": {spelt}}, []byte(`{"seen":`+quote("it was "+spelt+" indeed")+`}`))
		reveal := answering(200, http.Header{"Content-Type": {"application/json"}}, []byte(`{"client_secret":`+quote(secret)+`}`))
		answers := []http.RoundTripper{reveal, spread}
		if rapid.Bool().Draw(rt, "learnt late") {
			slices.Reverse(answers)
		}

		dir, turn := t.TempDir(), 0
		recorder := &cassette.Recorder{Path: dir, Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			turn++
			return answers[turn-1].RoundTrip(r)
		})}
		for range answers {
			do(rt, recorder, "POST", "http://api.test/?q="+url.QueryEscape(spelt), spelt)
		}
		text := stored(rt, dir)
		for _, leak := range slices.Concat([]string{core}, clitest.Spellings(secret), clitest.Spellings(spelt)) {
			if strings.Contains(text, leak) {
				rt.Fatalf("%q is in %s", leak, text)
			}
		}
		for line := range strings.Lines(text) {
			var decoded struct{ BodyText string }
			if json.Unmarshal([]byte(line), &decoded) != nil || !json.Valid([]byte(decoded.BodyText)) {
				rt.Fatalf("masking damaged %s", line)
			}
		}
	})
}
