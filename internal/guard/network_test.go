package guard_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/weburl"
)

func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Proto, " ", r.RequestURI, r.Header.Get("Accept-Encoding"))
}

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// serve starts a loopback server, with TLS and HTTP/2 if config is not nil.
func serve(t *testing.T, handler http.HandlerFunc, config *tls.Config) string {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	if s.TLS, s.EnableHTTP2 = config, config != nil; config != nil {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s.URL
}

type identity struct {
	cert, key string
	pair      []tls.Certificate
}

// newIdentity makes a self-signed certificate, in files that start with a BOM.
func newIdentity(t *testing.T, ip string, life time.Duration) identity {
	public, private, _ := ed25519.GenerateKey(nil)
	cert := &x509.Certificate{NotAfter: time.Now().Add(life), IPAddresses: []net.IP{net.ParseIP(ip)}}
	der := must(x509.CreateCertificate(rand.Reader, cert, cert, public, private))
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, append([]byte("\ufeff"), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	pair := []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}
	return identity{write("CERTIFICATE", der), write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private))), pair}
}

func base(t *testing.T, opts guard.Options) *http.Transport {
	transport := must(guard.Base(opts))
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

func send(transport http.RoundTripper, req *http.Request) (string, error) {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func get(transport http.RoundTripper, text string) (string, error) {
	return send(guard.Transport{Next: transport}, &http.Request{URL: must(weburl.Wire(text)), Header: http.Header{}})
}

func TestBase(t *testing.T) {
	id := newIdentity(t, "127.0.0.1", time.Hour)
	plain := serve(t, echo, nil)
	secure := serve(t, echo, &tls.Config{Certificates: id.pair})
	mutual := serve(t, echo, &tls.Config{Certificates: id.pair, ClientAuth: tls.RequireAnyClientCert})
	for _, tt := range []struct {
		opts      guard.Options
		url, want string
	}{
		{guard.Options{}, plain + "/a|b?%", "HTTP/1.1 /a|b?%"},
		{guard.Options{CA: id.cert}, secure + "/a|b", "HTTP/2.0 /a|b"},
		{guard.Options{Insecure: true}, secure, "HTTP/2.0 /"},
		{guard.Options{CA: id.cert, Cert: id.cert, Key: id.key}, mutual, "HTTP/2.0 /"},
		{guard.Options{Proxy: must(url.Parse(plain))}, plain + "/a|b?c", "HTTP/1.1 " + plain + "/a|b?c"},
	} {
		if got, err := get(base(t, tt.opts), tt.url); err != nil || got != tt.want {
			t.Errorf("%s gives %q, %v; want %q", tt.url, got, err, tt.want)
		}
	}
	for _, opts := range []guard.Options{{CA: id.key}, {CA: id.cert + ".gone"}, {Cert: id.cert}, {Cert: id.cert, Key: id.cert}} {
		if _, err := guard.Base(opts); err == nil {
			t.Errorf("%+v is accepted", opts)
		}
	}
}

func TestProxyFromEnvironment(t *testing.T) {
	env := map[string]string{"http_proxy": "plain.test:1", "HTTPS_PROXY": "http://secure.test", "NO_PROXY": ".direct.test"}
	transport := base(t, guard.Options{Getenv: func(name string) string { return env[name] }})
	for text, want := range map[string]string{
		"http://a.test": "http://plain.test:1", "https://a.test": "http://secure.test", "http://a.direct.test": "<nil>",
	} {
		if got := must(transport.Proxy(&http.Request{URL: must(url.Parse(text))})); fmt.Sprint(got) != want {
			t.Errorf("%s goes through %v, want %s", text, got, want)
		}
	}
}

func TestPostIsSentOnce(t *testing.T) {
	for _, key := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		for _, body := range []string{"", "pay"} {
			for _, guarded := range []bool{false, true} {
				var posts atomic.Int32
				server := serve(t, func(w http.ResponseWriter, r *http.Request) {
					if r.Header.Get(key) == "k" && posts.Add(1) == 1 {
						drop(w, r)
					}
				}, nil)
				var transport http.RoundTripper = base(t, guard.Options{})
				must(get(transport, server)) // leaves a connection to reuse
				want := int32(2)             // what net/http does by itself
				if guarded {
					transport, want = guard.Transport{Next: transport}, 1
				}
				req := must(http.NewRequest("POST", server, strings.NewReader(body)))
				req.Header.Set(key, "k")
				_, err := send(transport, req)
				if posts.Load() != want || (err != nil) != guarded || req.Header.Get(key) != "k" {
					t.Errorf("%s, body %q, guarded %t: sent %d times, error %v", key, body, guarded, posts.Load(), err)
				}
			}
		}
	}
}

func TestExplain(t *testing.T) {
	good, other, old := newIdentity(t, "127.0.0.1", time.Hour), newIdentity(t, "127.0.0.2", time.Hour), newIdentity(t, "127.0.0.1", -time.Hour)
	secure := func(id identity) string { return serve(t, echo, &tls.Config{Certificates: id.pair}) }
	trusting := func(id identity) *http.Transport { return base(t, guard.Options{CA: id.cert}) }
	failing := func(opts guard.Options, err error) *http.Transport {
		transport := base(t, opts)
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Addr: &net.UnixAddr{Name: "secret.test"}, Err: err}
		}
		return transport
	}
	refused := os.NewSyscallError("connect", syscall.ECONNREFUSED)
	proxy := guard.Options{Proxy: must(url.Parse(serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(407) }, nil)))}
	cutOff := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }
	const fake = "http://secret.test"

	for _, tt := range []struct {
		transport          *http.Transport
		url, code, message string
	}{
		{failing(guard.Options{}, refused), fake, "network.refused", "refused"},
		{failing(guard.Options{}, &net.DNSError{Name: "secret.test", IsNotFound: true}), fake, "network.dns", "unknown host"},
		{failing(guard.Options{}, context.DeadlineExceeded), fake, "network.timeout", "timed out"},
		{failing(guard.Options{}, os.ErrInvalid), fake, "network.other", "failed"},
		{failing(proxy, refused), fake, "network.proxy", "proxy: connection refused"},
		{base(t, proxy), secure(good), "network.proxy", "407"},
		{trusting(good), serve(t, drop, nil), "network.dropped", "dropped"},
		{trusting(good), serve(t, cutOff, nil), "network.dropped", "dropped"},
		{trusting(good), serve(t, drop, &tls.Config{Certificates: good.pair}), "network.dropped", "dropped"},
		{trusting(other), secure(good), "network.tls", "unknown authority"},
		{trusting(other), secure(other), "network.tls", "another host name"},
		{trusting(old), secure(old), "network.tls", "expired"},
		{trusting(good), strings.Replace(serve(t, echo, nil), "http", "https", 1), "network.tls", "plain HTTP"},
		{
			trusting(good), serve(t, echo, &tls.Config{Certificates: good.pair, ClientAuth: tls.RequireAnyClientCert}),
			"network.tls", "client certificate",
		},
	} {
		_, err := get(tt.transport, tt.url)
		code, message := guard.Explain(err)
		if code != tt.code || !strings.Contains(message, tt.message) || strings.Contains(message, "secret") || strings.Contains(message, "127.") {
			t.Errorf("%v: got %s %q, want %s %q", err, code, message, tt.code, tt.message)
		}
	}
}
