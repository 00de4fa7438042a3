package browser

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
)

// failureHeader marks a response that the gate made up, and names its error.
const failureHeader = "Reprise-Failure"

// A gate is the proxy that a page's requests go through. It opens every tunnel,
// with a key that only this browser trusts, so that the guard sees methods too.
type gate struct {
	address, keyHash string

	transport http.RoundTripper
	plan      exchange.Visit
	tls       *tls.Config
	server    *http.Server
	tunnels   tunnels
	cancel    context.CancelFunc

	mu       sync.Mutex
	failures map[string]error
	busy     int
	changed  time.Time // when busy last did
}

func openGate(transport http.RoundTripper, plan exchange.Visit) (*gate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), DNSNames: []string{"reprise.invalid"}}
	certificate, errCertificate := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	public, errKey := x509.MarshalPKIXPublicKey(key.Public())
	if err := errors.Join(errCertificate, errKey); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(public)
	ctx, cancel := context.WithCancel(context.Background())
	g := &gate{
		address: listener.Addr().String(), keyHash: base64.StdEncoding.EncodeToString(hash[:]),
		transport: transport, plan: plan, cancel: cancel, failures: map[string]error{},
		tls:     &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
		tunnels: tunnels{Listener: listener, opened: make(chan net.Conn), done: ctx.Done()},
	}
	g.server = &http.Server{Handler: g, ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return ctx }}
	go g.server.Serve(listener)   //nolint:errcheck // it ends when the gate closes
	go g.server.Serve(&g.tunnels) //nolint:errcheck // likewise
	return g, nil
}

func (g *gate) close() {
	g.cancel()
	g.server.Close()
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		g.openTunnel(w)
		return
	}
	done := g.begin()
	defer done()
	(&httputil.ReverseProxy{
		Transport: g, FlushInterval: -1, ErrorLog: g.server.ErrorLog, ErrorHandler: g.fail,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery = "http", r.Host, r.URL.RawQuery
			if r.TLS != nil {
				p.Out.URL.Scheme = "https"
			}
		},
		ModifyResponse: func(response *http.Response) error {
			kind := strings.ToLower(response.Header.Get("Content-Type"))
			if response.StatusCode == http.StatusSwitchingProtocols || strings.HasPrefix(kind, "text/event-stream") ||
				strings.HasPrefix(kind, "video/") || strings.HasPrefix(kind, "audio/") {
				done() // it may never end
			}
			return nil
		},
	}).ServeHTTP(w, r)
}

// RoundTrip sends a request of the page, if it is allowed.
func (g *gate) RoundTrip(r *http.Request) (*http.Response, error) {
	method := r.Method
	if r.Header.Get("Upgrade") != "" {
		method = exchange.MethodWebSocket
	}
	body, err := peekBody(r, g.plan.MaxBytes)
	if err != nil {
		return nil, err
	}
	g.plan.Sent(exchange.NewRequest(method, r.URL.String(), r.Header, body))
	if err := g.plan.Allow(method, r.Header); err != nil {
		return nil, err
	}
	response, err := g.transport.RoundTrip(r)
	if err == nil {
		g.plan.Received(&exchange.Answer{Header: response.Header})
	}
	return response, err
}

// peekBody returns the start of a request's body, which can still be sent whole.
func peekBody(r *http.Request, limit int64) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, limit))
	var again io.Reader = bytes.NewReader(start)
	if err != nil || int64(len(start)) == limit { // a whole body is not asked again: the server may have closed it by then
		again = io.MultiReader(again, r.Body)
	}
	r.Body = struct {
		io.Reader
		io.Closer
	}{again, r.Body}
	return start, err
}

// fail answers in place of the server. A dropped connection would make the browser send again.
func (g *gate) fail(w http.ResponseWriter, r *http.Request, err error) {
	id, status := rand.Text(), http.StatusBadGateway
	g.mu.Lock()
	g.failures[id] = err
	g.mu.Unlock()
	if refusal, ok := errors.AsType[*guard.Error](err); ok {
		status = http.StatusForbidden
		g.plan.Warn(fmt.Sprintf("the page's %s to %s://%s was not sent: %s", r.Method, r.URL.Scheme, r.URL.Host, refusal.Message))
	}
	w.Header().Set(failureHeader, id)
	http.Error(w, http.StatusText(status), status)
}

// failure returns why the gate made up a response, or nil if it is the server's.
func (g *gate) failure(header http.Header) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failures[header.Get(failureHeader)]
}

// begin counts a request as under way, until done is called.
func (g *gate) begin() (done func()) {
	count := func(n int) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.busy, g.changed = g.busy+n, time.Now()
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

// quietFor reports whether no request has been under way for that long.
func (g *gate) quietFor(d time.Duration) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.busy == 0 && time.Since(g.changed) >= d
}

// openTunnel serves what the browser says inside a CONNECT: TLS, or a plain WebSocket handshake.
func (g *gate) openTunnel(w http.ResponseWriter) {
	const tlsHandshake = 0x16
	raw, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n") // Peek meets the same fault
	first, err := buffered.Peek(1)
	if err != nil {
		raw.Close()
		return
	}
	var conn net.Conn = peeked{raw, buffered.Reader}
	if first[0] == tlsHandshake {
		conn = tls.Server(conn, g.tls)
	}
	select {
	case g.tunnels.opened <- conn:
	case <-g.tunnels.done:
		raw.Close()
	}
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(data []byte) (int, error) { return p.reader.Read(data) }

// tunnels is a listener of the connections that CONNECT has opened.
type tunnels struct {
	net.Listener
	opened chan net.Conn
	done   <-chan struct{}
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.done:
		return nil, net.ErrClosed
	}
}
