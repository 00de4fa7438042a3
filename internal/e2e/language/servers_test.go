package language

import (
	"compress/gzip"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/rogpeppe/go-internal/testscript"
)

// start serves handler until the script ends, with TLS if there is a config.
func start(ts *testscript.TestScript, config *tls.Config, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if server.TLS = config; config != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	ts.Defer(server.Close)
	return server
}

// serve-mutual starts a server at $MUTUAL that wants the certificate in
// client.pem and client.key, and answers with the name in it.
func serveMutual(ts *testscript.TestScript, _ bool, _ []string) {
	write := func(file, kind string, der []byte) {
		ts.Check(os.WriteFile(ts.MkAbs(file), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	}
	public, private, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "courier"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	ts.Check(err)
	certificate, err := x509.ParseCertificate(der)
	ts.Check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	ts.Check(err)

	clients := x509.NewCertPool()
	clients.AddCert(certificate)
	server := start(ts, &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients}, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.TLS.PeerCertificates[0].Subject.CommonName)
	})
	write("client.pem", "CERTIFICATE", der)
	write("client.key", "PRIVATE KEY", key)
	write("ca.pem", "CERTIFICATE", server.Certificate().Raw)
	ts.Setenv("MUTUAL", server.URL)
}

// proxy forwards and tunnels to loopback, for a client that gives a password.
func proxy() http.Handler {
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{DisableKeepAlives: true}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") == "":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.URL.Hostname() != "127.0.0.1":
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodConnect:
			tunnel(w, r.Host)
		default:
			forward.ServeHTTP(w, r)
		}
	})
}

func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
	}()
	_, _ = io.Copy(server, client)
}

// bomb answers with a gzip stream of spaces that never ends.
func bomb() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed, spaces := gzip.NewWriter(w), []byte(strings.Repeat(" ", 1<<20))
		for r.Context().Err() == nil {
			_, _ = packed.Write(spaces)
			_ = packed.Flush()
			_ = http.NewResponseController(w).Flush()
		}
	})
}

// overtake holds the answer to /first until /last has been asked for.
func overtake() http.Handler {
	last := make(chan struct{}, 100)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/last":
			last <- struct{}{}
		case "/first":
			select {
			case <-last:
			case <-r.Context().Done():
			}
		}
		fmt.Fprint(w, r.URL.Path)
	})
}

// streams serves streams that stay open, unless their name says otherwise.
// Each gives back the request's X-Key header.
func streams() http.Handler {
	mux := http.NewServeMux()
	open := func(pattern, contentType, text string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			if r.URL.Query().Has("gzip") {
				w.Header().Set("Content-Encoding", "gzip")
			}
			fmt.Fprint(w, strings.ReplaceAll(text, "KEY", r.Header.Get("X-Key")))
			_ = http.NewResponseController(w).Flush()
			if r.URL.Query().Has("broken") {
				panic(http.ErrAbortHandler)
			}
			<-r.Context().Done()
		})
	}
	open("/events", "text/event-stream", ": hello\n\nevent: start\nid: 1\ndata: {\"key\":\"KEY\"}\n\ndata: {\"job\":41}\r\n\r\ndata: one\ndata: two\n\ndata: unfinished")
	open("/lines", "application/x-ndjson", "{\"n\":1,\"key\":\"KEY\"}\n\n{\"n\":2}\r\n{\"n\":3}\n{\"n\":")
	open("/silent", "text/event-stream", "")
	mux.Handle("/moved", http.RedirectHandler("/events", http.StatusFound))
	mux.HandleFunc("/socket", echo)
	return mux
}

// echo greets, and then sends back each frame, except for three that are orders.
func echo(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"chat"}})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	kind, data := websocket.MessageText, fmt.Appendf(nil, `{"key":%q,"protocol":%q}`, r.Header.Get("X-Key"), conn.Subprotocol())
	for conn.Write(r.Context(), kind, data) == nil {
		if kind, data, err = conn.Read(r.Context()); err != nil {
			return
		}
		switch string(data) {
		case "binary":
			kind, data = websocket.MessageBinary, []byte{0xff, 0xfe}
		case "close":
			_ = conn.Close(4000, "as asked")
		case "drop":
			return
		}
	}
}
