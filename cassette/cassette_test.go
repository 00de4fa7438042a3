package cassette_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/mask"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type failer interface {
	Helper()
	Fatal(...any)
}

type head struct {
	StatusCode int
	Header     http.Header
}

// do sends a request, given its headers as name and value, and returns the response with its body.
func do(t failer, transport http.RoundTripper, method, url, body string, header ...string) (head, string) {
	t.Helper()
	response, text, err := try(transport, method, url, body, header...)
	if err != nil {
		t.Fatal(err)
	}
	return response, text
}

func try(transport http.RoundTripper, method, url, body string, header ...string) (head, string, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return head{}, "", err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return head{}, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return head{response.StatusCode, response.Header}, string(text), err
}

func stored(t failer, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "cassette.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprint(w, r.URL.RequestURI(), " ", string(body))
}

func replayerOf(t *testing.T, dir string, match cassette.Match) *cassette.Replayer {
	replayer := &cassette.Replayer{Path: dir, Match: match}
	t.Cleanup(func() { replayer.Close() })
	return replayer
}

// A scope is a test that ends when it is told to.
type scope struct {
	*testing.T
	failed   bool
	cleanups []func()
}

func (s *scope) Failed() bool      { return s.failed }
func (s *scope) Cleanup(do func()) { s.cleanups = append(s.cleanups, do) }
func (s *scope) end() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
}

func TestClientRecordsOnlyWhenToldAndOnlyIfTheTestPasses(t *testing.T) {
	var hits atomic.Int32
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, hits.Add(1)) })
	dir := t.TempDir()
	if _, _, err := try(cassette.NewClient(t, dir, cassette.Options{}).Transport, "GET", base, ""); err == nil || hits.Load() != 0 {
		t.Fatalf("with no cassette: error %v after %d requests", err, hits.Load())
	}
	for _, failed := range []bool{false, false, true} {
		test := &scope{T: t, failed: failed}
		client := cassette.NewClient(test, dir, cassette.Options{Record: true})
		do(t, client.Transport, "GET", base, "")
		do(t, client.Transport, "GET", base, "")
		test.end()
	}
	client := cassette.NewClient(t, dir, cassette.Options{})
	for _, want := range []string{"3", "4", "4"} {
		if _, got := do(t, client.Transport, "GET", base, ""); got != want {
			t.Errorf("got %s, want %s from the last test that passed", got, want)
		}
	}
}

func TestRecorderNeedsATransport(t *testing.T) {
	base := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went out") })
	if _, _, err := try(&cassette.Recorder{Path: t.TempDir()}, "GET", base, ""); err == nil {
		t.Error("no error")
	}
}

func TestConcurrentUse(t *testing.T) {
	base, dir := serve(t, echo), t.TempDir()
	recorder := &cassette.Recorder{Path: dir, Transport: http.DefaultTransport}
	for _, transport := range []http.RoundTripper{recorder, replayerOf(t, dir, cassette.Match{Sequence: true, Body: true})} {
		var calls sync.WaitGroup
		for i := range 100 {
			calls.Go(func() {
				_, got, err := try(transport, "POST", base+"/n", fmt.Sprint(i), "Authorization", fmt.Sprint("Bearer secret-token-", i))
				if want := fmt.Sprint("/n ", i); got != want || err != nil {
					t.Errorf("got %q, %v; want %q", got, err, want)
				}
			})
		}
		calls.Wait()
	}
	if err := recorder.Close(); err != nil || strings.Count(stored(t, dir), "\n") != 100 {
		t.Errorf("error %v, cassette:\n%s", err, stored(t, dir))
	}
}

func TestReplayTakesAnotherSecretOrTheMaskItGaveOut(t *testing.T) {
	base, dir := serve(t, echo), t.TempDir()
	masker := mask.New(mask.Rules{})
	masker.Add("bot", "123456:real-bot-key")
	recorder := &cassette.Recorder{Path: dir, Transport: http.DefaultTransport, Masker: masker}
	do(t, recorder, "GET", base+"/bot123456:real-bot-key/me?api_key=real-api-key", "")
	if text := stored(t, dir); strings.Contains(text, "real-") {
		t.Fatal(text)
	}
	replayer := replayerOf(t, dir, cassette.Match{})
	do(t, replayer, "GET", base+"/botdummy/me?api_key=x", "")
	do(t, replayer, "GET", base+"/botdummy/me?api_key="+url.QueryEscape("***api_key***"), "")
	if _, _, err := try(replayer, "GET", base+"/botdummy/other/me?api_key=x", ""); err == nil {
		t.Error("a mask stood for two pieces of the path")
	}
}

func TestMissingSendsOnlyMissesAndNoMask(t *testing.T) {
	var sent []string
	base, dir := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.URL.Path)
		fmt.Fprint(w, `{"token":"tok-4f9a1c77"}`)
	}), t.TempDir()
	for range 2 {
		recorder := &cassette.Recorder{Path: dir, Transport: http.DefaultTransport, Mode: cassette.Missing}
		if _, body := do(t, recorder, "POST", base+"/login", ""); strings.Contains(body, "***") {
			if _, _, err := try(recorder, "GET", base+"/me", "", "Authorization", "Bearer ***token***"); err == nil || !strings.Contains(err.Error(), "Authorization") {
				t.Errorf("sending a mask: %v", err)
			}
			do(t, recorder, "POST", base+"/notes", "***bold***")
		}
		recorder.Close()
	}
	if got := strings.Join(sent, " "); got != "/login /notes" {
		t.Errorf("sent %s", got)
	}
}

func TestCompressedAnswerIsStoredDecodedAndPassedOnAsItCame(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, `{"password":"correct-horse"}`)
	w.Close()
	base, dir := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = zipped.WriteTo(w)
	}), t.TempDir()
	want := zipped.String()
	if _, got := do(t, &cassette.Recorder{Path: dir, Transport: http.DefaultTransport}, "GET", base, "", "Accept-Encoding", "gzip"); got != want {
		t.Errorf("the caller got %q", got)
	}
	response, got := do(t, replayerOf(t, dir, cassette.Match{}), "GET", base, "")
	if got != `{"password":"***password***"}` || response.Header.Get("Content-Encoding") != "" || response.Header.Get("Content-Length") != "29" {
		t.Errorf("replayed %q with %v", got, response.Header)
	}
}

func TestGzipFileThatHoldsASecretIsLeftOut(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		zipped := gzip.NewWriter(w)
		fmt.Fprint(zipped, strings.Repeat("padding ", 100), "DB=", r.URL.Path[1:])
		zipped.Close()
	})
	masker := mask.New(mask.Rules{})
	masker.Add("db", "correct-horse")
	for content, omitted := range map[string]bool{"correct-horse": true, "nothing": false} {
		dir, warning := t.TempDir(), ""
		do(t, &cassette.Recorder{Path: dir, Transport: http.DefaultTransport, Masker: masker, Warn: func(m string) { warning = m }}, "GET", base+"/"+content, "")
		if text := stored(t, dir); strings.Contains(text, "bodyBase64") == omitted || !strings.Contains(warning, "archive") {
			t.Errorf("%s: warned %q, stored %s", content, warning, text)
		}
	}
}

func TestStreamFlowsThroughAndIsSavedWhenClosed(t *testing.T) {
	base, dir := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: one\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}), t.TempDir()
	response, err := (&http.Client{Transport: &cassette.Recorder{Path: dir, Transport: http.DefaultTransport}}).Get(base)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadFull(response.Body, make([]byte, len("data: one\n\n"))); err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if _, got := do(t, replayerOf(t, dir, cassette.Match{}), "GET", base, ""); got != "data: one\n\n" {
		t.Errorf("replayed %q", got)
	}
}

func TestMultipartMatchesByItsParts(t *testing.T) {
	base, dir := serve(t, func(http.ResponseWriter, *http.Request) {}), t.TempDir()
	send := func(transport http.RoundTripper, content string) error {
		var body bytes.Buffer
		w := multipart.NewWriter(&body)
		_ = w.WriteField("password", "correct-horse")
		file, _ := w.CreateFormFile("photo", "a.png")
		fmt.Fprint(file, content)
		w.Close()
		_, _, err := try(transport, "POST", base, body.String(), "Content-Type", w.FormDataContentType())
		return err
	}
	replayer := replayerOf(t, dir, cassette.Match{Body: true})
	if err := errors.Join(send(&cassette.Recorder{Path: dir, Transport: http.DefaultTransport}, "\x00pixels"), send(replayer, "\x00pixels")); err != nil {
		t.Fatal(err)
	}
	if text := stored(t, dir); strings.Contains(text, "correct-horse") || strings.Contains(text, "pixels") {
		t.Error(text)
	}
	miss, _ := errors.AsType[*cassette.MissError](send(replayer, "\x00pixelz"))
	if miss == nil || len(miss.Differs) != 1 || !strings.HasPrefix(miss.Differs[0], "part $.photo: ") {
		t.Errorf("got %v", miss)
	}
}
