package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/reply"
	"github.com/reprise/reprise/internal/weburl"
)

// A Forward is a proxy for clients that name their servers. It opens no tunnel:
// it answers CONNECT as the server itself, so every request goes through its relay.
type Forward struct {
	Relay       *Relay
	Authority   *Authority
	Credentials string // "user:password", which every client must give

	mu      sync.Mutex
	tunnels map[string]tunnelState // by host
}

// A tunnelState is the most that a host's TLS tunnels have shown.
type tunnelState int

const (
	dropped  tunnelState = iota // a client hung up in the handshake, as it may on a spare connection
	used                        // a handshake was finished
	rejected                    // a client sent an alert
)

func (p *Forward) note(host string, state tunnelState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tunnels == nil {
		p.tunnels = map[string]tunnelState{}
	}
	p.tunnels[host] = max(p.tunnels[host], state)
}

// Distrusted lists the hosts whose certificate a client did not accept, so that its request never came.
func (p *Forward) Distrusted() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.tunnels)), func(host string) bool { return p.tunnels[host] == used })
}

func (p *Forward) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, given, _ := strings.Cut(r.Header.Get("Proxy-Authorization"), " ")
	wanted := base64.StdEncoding.EncodeToString([]byte(p.Credentials))
	r.Header.Del("Proxy-Authorization")
	switch {
	case !strings.EqualFold(scheme, "Basic") || subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="reprise"`)
		reply.Problem{Code: "proxy.credentials", Message: "this proxy needs the user and password in HTTPS_PROXY"}.Send(w, http.StatusProxyAuthRequired)
	case r.URL.Host != "" && r.Method == http.MethodConnect:
		p.impersonate(w, r)
	case r.URL.Host != "" && (r.URL.Scheme == "http" || r.URL.Scheme == "https"):
		p.relay(w, r, r.URL.Scheme, r.URL.Host)
	default:
		reply.Fail(w, errors.New("a request to a proxy needs a whole http or https URL"))
	}
}

func (p *Forward) relay(w http.ResponseWriter, r *http.Request, scheme, host string) {
	origin, _, _ := weburl.Split(scheme + "://" + host)
	p.Relay.serve(w, r.Clone(r.Context()), passage{origin: origin, target: listen.Target(r), record: true})
}

// impersonate serves the requests inside a CONNECT, with TLS if the client starts it.
func (p *Forward) impersonate(w http.ResponseWriter, connect *http.Request) {
	raw, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer raw.Close()
	ctx, closed := context.WithCancel(connect.Context())
	defer closed()
	context.AfterFunc(ctx, func() { raw.Close() })

	_, _ = io.WriteString(raw, "HTTP/1.1 200 Connection established\r\n\r\n") // a failure shows in the next read
	first, err := buffered.Peek(1)
	if err != nil {
		return
	}
	scheme := "http"
	var conn net.Conn = &tunnel{raw, buffered.Reader, closed}
	const handshakeRecord = 0x16
	if first[0] == handshakeRecord {
		secure := tls.Server(conn, p.tlsConfig(connect.URL))
		p.note(connect.URL.Host, dropped)
		if err := secure.Handshake(); err != nil {
			// crypto/tls has no type for an alert, and may fail to decrypt one that was sent early.
			if alert, ok := errors.AsType[*net.OpError](err); ok && (alert.Op == "remote error" || alert.Op == "local error") {
				p.note(connect.URL.Host, rejected)
			}
			return
		}
		p.note(connect.URL.Host, used)
		scheme, conn = "https", secure
	}
	waiting := make(chan net.Conn, 1)
	waiting <- conn
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.relay(w, r, scheme, connect.URL.Host) })
	_ = listen.Serve(ctx, oneConn{waiting, ctx.Done(), raw.LocalAddr()}, handler) // oneConn never fails
}

func (p *Forward) tlsConfig(server *url.URL) *tls.Config {
	return &tls.Config{
		NextProtos: []string{"http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return p.Authority.Issue(cmp.Or(hello.ServerName, server.Hostname()))
		},
	}
}

// A tunnel is a hijacked connection, with what had been read ahead of it.
type tunnel struct {
	net.Conn
	reader *bufio.Reader
	closed func()
}

func (t *tunnel) Read(p []byte) (int, error) {
	if t.reader.Buffered() > 0 {
		return t.reader.Read(p)
	}
	return t.Conn.Read(p)
}

func (t *tunnel) Close() error {
	defer t.closed()
	return t.Conn.Close()
}

// oneConn is a listener that yields one connection, and ends with it.
type oneConn struct {
	waiting <-chan net.Conn
	done    <-chan struct{}
	address net.Addr
}

func (l oneConn) Accept() (net.Conn, error) {
	select {
	case conn := <-l.waiting:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

func (oneConn) Close() error     { return nil }
func (l oneConn) Addr() net.Addr { return l.address }
