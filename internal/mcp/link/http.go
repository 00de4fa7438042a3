package link

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/stream"
)

// The headers of Streamable HTTP.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

// An Endpoint is a server that speaks Streamable HTTP.
type Endpoint struct {
	URL       string
	Header    http.Header
	Transport http.RoundTripper
	MaxBytes  int  // of a message; 0 means exchange.MaxBodyBytes
	Listen    bool // also hear what the server says unasked
}

// A StatusError is an HTTP answer that holds no JSON-RPC one.
type StatusError struct {
	Status    int
	Challenge []string // WWW-Authenticate
}

func (e *StatusError) Error() string {
	if e.Status/100 == 3 {
		return fmt.Sprintf("the server answered with status %d; redirects are not followed, so give its final URL", e.Status)
	}
	return fmt.Sprintf("the server answered with status %d, and no JSON-RPC answer", e.Status)
}

// Fault implements [exchange.Fault].
func (e *StatusError) Fault() (code, message string, details []string) {
	return CodeServer, e.Error(), nil
}

type remote struct {
	Endpoint
	to     Listener
	ctx    context.Context
	cancel context.CancelFunc
	active sync.WaitGroup

	mu               sync.Mutex
	session, version string
	caller           http.Header // the last that a client sent, for the requests that are ours
}

// Dial sends nothing yet.
func (e Endpoint) Dial(ctx context.Context, to Listener) (Link, error) {
	if u, err := url.Parse(e.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, faultf("the server's URL is not an http or https URL")
	}
	e.MaxBytes = cmp.Or(e.MaxBytes, exchange.MaxBodyBytes)
	r := &remote{Endpoint: e, to: to}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return r, nil
}

// Send waits for the handshake and for notifications, on whose order the server relies.
func (r *remote) Send(ctx context.Context, m *Message, header http.Header) {
	over := make(chan struct{})
	r.mu.Lock()
	if header != nil {
		r.caller = header
	}
	if r.ctx.Err() != nil {
		r.mu.Unlock()
		return
	}
	r.active.Go(func() {
		defer close(over)
		own, cancel := context.WithCancel(r.ctx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		if err := r.post(own, m, header); err != nil {
			r.to.Fail(m, err)
		} else if m.Method == "notifications/initialized" && r.Listen {
			r.active.Go(r.listen)
		}
	})
	r.mu.Unlock()
	if !m.IsCall() || exchange.IsMCPHandshake(m.Method) {
		<-over
	}
}

func (r *remote) request(ctx context.Context, method string, m *Message, header http.Header) (*http.Response, error) {
	var body []byte
	if m != nil {
		body = m.Raw
	}
	request, err := http.NewRequestWithContext(ctx, method, r.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	session, version := r.session, r.version
	if m == nil {
		header = r.caller
	}
	r.mu.Unlock()
	maps.Copy(request.Header, header)
	maps.Copy(request.Header, r.Header)
	if user := request.URL.User; user != nil && request.Header["Authorization"] == nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	set := func(name, value string) {
		if value != "" && request.Header[name] == nil {
			request.Header.Set(name, value)
		}
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	request.Header.Set("Accept", "application/json, text/event-stream")
	if m != nil {
		request.Header.Set("Content-Type", "application/json")
		if stated := m.Version(); stated != "" {
			version = stated
			set("Mcp-Method", m.Method)
			set("Mcp-Name", routingName(m))
		}
	}
	set(SessionHeader, session)
	set(VersionHeader, version)
	return r.Transport.RoundTrip(request)
}

// routingName returns what a stateless request repeats in its Mcp-Name header.
func routingName(m *Message) string {
	member := map[string]string{"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}[m.Method]
	name, _ := Member(Value(m.Params), member).(string)
	return name
}

func (r *remote) post(ctx context.Context, m *Message, header http.Header) error {
	response, err := r.request(ctx, http.MethodPost, m, header)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	status := response.StatusCode
	// The stateless protocol gives some JSON-RPC errors these two statuses.
	accepted, refused := status/100 == 2, m.IsCall() && (status == http.StatusBadRequest || status == http.StatusNotFound)
	if !accepted && !refused {
		return &StatusError{status, response.Header.Values("WWW-Authenticate")}
	}
	if !m.IsCall() {
		return nil
	}
	answered := false
	err = r.each(response, func(heard *Message) bool {
		answered = heard.Method == "" && heard.Key() == m.Key()
		if answered && m.Method == "initialize" {
			r.mu.Lock()
			r.session = response.Header.Get(SessionHeader)
			r.version, _ = Member(Value(heard.Result), "protocolVersion").(string)
			r.mu.Unlock()
		}
		if answered || accepted {
			r.to.Receive(heard)
		}
		return !answered
	})
	if answered || accepted && err != nil {
		return err
	}
	return &StatusError{Status: status}
}

// each hands the messages of a response to yield, until that returns false.
func (r *remote) each(response *http.Response, yield func(*Message) bool) (err error) {
	take := func(data []byte) bool {
		messages, _, parseErr := Parse(data)
		if parseErr != nil {
			err = faultf("the server's answer, with status %d, is not JSON-RPC", response.StatusCode)
		}
		for _, m := range messages {
			if !yield(m) {
				return false
			}
		}
		return err == nil
	}
	const events = "text/event-stream"
	if !strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), events) {
		body, readErr := content.Read(response.Body, content.Encoding(response.Header), response.ContentLength, int64(r.MaxBytes))
		if readErr != nil {
			return readErr
		}
		take(body)
		return err
	}
	readErr := stream.Each(response.Body, events, r.MaxBytes, func(e stream.Event) bool {
		return e.Data == "" || e.Event != "" && e.Event != "message" || take([]byte(e.Data))
	})
	if errors.Is(readErr, bufio.ErrTooLong) {
		readErr = &content.TooLargeError{Limit: int64(r.MaxBytes)}
	}
	return cmp.Or(err, readErr)
}

// listen reads the stream of what the server says unasked. A server need not offer one.
func (r *remote) listen() {
	response, err := r.request(r.ctx, http.MethodGet, nil, nil)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		_ = r.each(response, func(m *Message) bool { r.to.Receive(m); return true })
	}
}

func (r *remote) Close() {
	r.mu.Lock()
	r.cancel()
	session := r.session
	r.mu.Unlock()
	r.active.Wait()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), grace)
	defer cancel()
	if response, err := r.request(ctx, http.MethodDelete, nil, nil); err == nil {
		response.Body.Close()
	}
}
