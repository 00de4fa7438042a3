package proxy

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/tape"
)

const testLimit = 1 << 20

// A rig is a recording reverse proxy in front of a handler.
type rig struct {
	*testing.T
	url, path string
	events    chan string // "saved", and each warning or fault
}

func newRig(t *testing.T, upstream http.HandlerFunc) *rig {
	server := httptest.NewServer(upstream)
	t.Cleanup(server.Close)
	r := &rig{T: t, path: tape.Path(t.TempDir()), events: make(chan string, 1000)}
	live, err := guard.Base(guard.Options{})
	r.check(err)
	recorder := &cassette.Recorder{Path: r.path, Transport: live}
	r.check(recorder.Open())
	relay := &Relay{
		Tape: exchange.TapeOf(recorder), Execution: &exchange.Execution{Masker: masking.New(masking.Rules{})}, Live: live, Limit: testLimit,
		OnSave:  func(exchange.Sealed) { r.events <- "saved" },
		OnFault: func(err error) { r.events <- err.Error() },
		Warn:    func(message string) { r.events <- message },
	}
	front := httptest.NewServer(&Reverse{Relay: relay, Origin: server.URL, Records: Paths(nil, nil)})
	t.Cleanup(func() { front.Close(); relay.Wait(); r.check(recorder.Close()) })
	r.url = front.URL
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) expect(event string) {
	r.Helper()
	if got := <-r.events; !strings.Contains(got, event) {
		r.Fatalf("got %q, want %q", got, event)
	}
}

func (r *rig) post(path, body string) (string, error) {
	response, err := http.Post(r.url+path, "text/plain", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func (r *rig) dial(request string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	r.check(err)
	r.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, request)
	r.check(err)
	return conn
}

func (r *rig) lines() (lines []*tape.Line) {
	data, err := os.ReadFile(r.path)
	r.check(err)
	for text := range strings.Lines(string(data)) {
		line, err := tape.Decode([]byte(text))
		r.check(err)
		lines = append(lines, line)
	}
	return lines
}

func TestConcurrentCallsGiveRightLines(t *testing.T) {
	const calls = 200
	var arrived, done sync.WaitGroup
	arrived.Add(calls)
	answer := func(n, token string) string { return fmt.Sprintf(`{"n":%s,"token":"%s"}`, n, token) }
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.ReadAll(r.Body)
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, answer(string(n), "secret-"+string(n)+"-value"))
	})
	for i := range calls {
		done.Go(func() {
			n := fmt.Sprint(i)
			if got, err := r.post("/"+n, n); got != answer(n, "secret-"+n+"-value") {
				t.Errorf("call %s got %q, %v", n, got, err)
			}
		})
	}
	done.Wait()
	numbers, masks := map[string]bool{}, map[string]bool{}
	lines := r.lines()
	for _, line := range lines {
		n, token := line.Request.BodyText, strings.Split(line.BodyText, `"`)[5]
		if !strings.HasSuffix(line.URL, "/"+n) || line.BodyText != answer(n, token) || !strings.HasPrefix(token, "***token") {
			t.Errorf("wrong line %s", line.Encode())
		}
		numbers[n], masks[token] = true, true
	}
	if len(lines) != calls || len(numbers) != calls || len(masks) != calls {
		t.Errorf("got %d lines, of %d calls, with %d masks", len(lines), len(numbers), len(masks))
	}
}

func TestBadClientsHarmNoOther(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		for r.URL.Path == "/endless" && r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 1<<16))
		}
		_, _ = io.WriteString(w, "fine")
	})
	r.dial("GET /endless HTTP/1.1\r\nHost: a\r\n\r\n") // and never reads
	r.expect("/endless was not recorded: the body is larger than the limit")
	r.dial("POST /slow HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\nhal")
	r.dial("POST /gone HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\nhal").Close()
	for request, want := range map[string]string{
		"\x16\x03 nonsense\r\n\r\n": "HTTP/1.1 400 Bad Request\r\n",
		"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n": "",
	} {
		if got, _ := bufio.NewReader(r.dial(request)).ReadString('\n'); got != want {
			t.Errorf("%q got %q, want %q", request, got, want)
		}
	}
	if got, err := r.post("/good", ""); got != "fine" || len(r.lines()) != 1 {
		t.Errorf("got %q, %v, and %d lines", got, err, len(r.lines()))
	}
}

func TestBodiesThatCannotBeKeptStillPass(t *testing.T) {
	large := strings.Repeat("x", testLimit+1)
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/count":
			n, _ := io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, n)
		case "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = io.WriteString(zipped, large)
			zipped.Close()
		case "/cut":
			w.Header().Set("Content-Length", "9")
			_, _ = io.WriteString(w, "half")
		}
	})
	for _, c := range []struct{ path, send, want, warning string }{
		{"/count", large + large, fmt.Sprint(2 * len(large)), "larger than the limit"},
		{"/bomb", "", large, "larger than the limit"},
		{"/cut", "", "half", "cut short"},
	} {
		if got, err := r.post(c.path, c.send); got != c.want || (err != nil) != (c.path == "/cut") {
			t.Errorf("%s gave %.20q, %v", c.path, got, err)
		}
		r.expect(c.warning)
	}
	if lines := r.lines(); lines != nil {
		t.Errorf("got %d lines, want none", len(lines))
	}
}

func TestClientThatReadsOnlyTheStatusGetsItsLine(t *testing.T) {
	gone := make(chan struct{})
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		<-gone
		_, _ = io.WriteString(w, strings.Repeat("late", 100_000))
	})
	response, err := http.Get(r.url)
	r.check(err)
	response.Body.Close()
	close(gone)
	r.expect("saved")
	if got := len(r.lines()[0].BodyText); got != 400_000 {
		t.Errorf("the line has %d bytes", got)
	}
}

func TestClientThatWaitsForNothingGetsItsLine(t *testing.T) {
	arrived, gone := make(chan struct{}), make(chan struct{})
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-gone
		_, _ = io.WriteString(w, "noted")
	})
	conn := r.dial("GET /beacon HTTP/1.1\r\nHost: a\r\n\r\n")
	<-arrived
	conn.Close()
	time.AfterFunc(lingerTime/40, func() { close(gone) })
	r.expect("saved")
	if got := r.lines()[0].BodyText; got != "noted" {
		t.Errorf("the line has %q", got)
	}
}

func TestCompressedStreamIsSavedWhenItsClientLeaves(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, "{\"token\":\"whole-secret\"}\n{\"token\":\"hal")
		zipped.Flush()
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	response, err := http.Get(r.url)
	r.check(err)
	if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != "{\"token\":\"whole-secret\"}\n" {
		t.Errorf("got %q, %v", line, err)
	}
	response.Body.Close()
	r.expect("saved")
	if got := r.lines()[0].BodyText; got != "{\"token\":\"***token***\"}\n" {
		t.Errorf("the line has %q", got)
	}
}

func TestOnlyWebSocketsAreUpgraded(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			return
		}
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			kind, text, _ := conn.Read(context.Background())
			_ = conn.Write(context.Background(), kind, append(text, '!'))
			_ = conn.CloseNow()
		}
	})
	conn, _, err := websocket.Dial(t.Context(), r.url, nil) //nolint:bodyclose // Dial does
	r.check(err)
	r.check(conn.Write(t.Context(), websocket.MessageText, []byte("hi")))
	if _, text, err := conn.Read(t.Context()); string(text) != "hi!" {
		t.Errorf("got %q, %v", text, err)
	}
	r.check(conn.CloseNow())
	r.expect("was not recorded: it opens a WebSocket")

	r.dial("GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
	r.expect("saved")
	if lines := r.lines(); len(lines) != 1 || lines[0].Status != http.StatusOK {
		t.Errorf("got the lines %v", lines)
	}
}
