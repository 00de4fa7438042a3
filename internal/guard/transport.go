package guard

import (
	"net/http"
	"slices"
	"strings"
)

// A Transport refuses requests with an *[Error], and passes the others on. It
// belongs directly above the transport of [Base], so that it sees every hop.
type Transport struct {
	// Next sends the request. It is required.
	Next http.RoundTripper

	// Hosts limits where requests go. With a list, a Host header must match the URL.
	Hosts Hosts

	// Proxied says that a proxy is configured. A Host header must then match the
	// URL, and hop-by-hop headers are refused, except those of a WebSocket upgrade.
	Proxied bool
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.Check(req); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	req = t.withProxyTarget(sendOnce(req))
	if req.URL.Scheme == "https" {
		return watchHandshake(t.Next, req)
	}
	return t.Next.RoundTrip(req)
}

// Check returns the *[Error] with which t would refuse req, or nil. It sends nothing.
func (t Transport) Check(req *http.Request) error {
	if !t.Hosts.Allows(req.URL) {
		return &Error{CodeAllowedHosts, "the host is not in guard.allowedHosts"}
	}
	if (len(t.Hosts) > 0 || t.Proxied) && !hostHeaderMatches(req) {
		return &Error{CodeHostHeader, "the Host header differs from the URL, which guard.allowedHosts or a proxy forbids"}
	}
	if !t.Proxied {
		return nil
	}
	hopByHop := []string{
		"Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "TE", "Trailer", "Transfer-Encoding",
	}
	if !isWebSocketUpgrade(req) {
		hopByHop = append(hopByHop, "Connection", "Upgrade")
	}
	for _, name := range hopByHop {
		if len(values(req.Header, name)) > 0 {
			return &Error{CodeProxyHeader, "the " + name + " header would speak to the proxy, not the server; remove it"}
		}
	}
	return nil
}

func hostHeaderMatches(req *http.Request) bool {
	return !slices.ContainsFunc(append(values(req.Header, "Host"), req.Host), func(host string) bool {
		if host == "" || host == req.URL.Host {
			return false
		}
		name, port := endpoint(host, req.URL.Scheme)
		wantName, wantPort := endpoint(req.URL.Host, req.URL.Scheme)
		return name == "" || name != wantName || port != wantPort
	})
}

func isWebSocketUpgrade(req *http.Request) bool {
	is := func(name, want string) bool {
		return strings.EqualFold(strings.Join(values(req.Header, name), ","), want)
	}
	return req.Method == http.MethodGet && is("Connection", "upgrade") && is("Upgrade", "websocket") && !is("Sec-WebSocket-Key", "")
}

// sendOnce keeps net/http from repeating a request that may change something.
// It does so when a reused connection dies, if it can rewind the body and finds
// an idempotency key; but the server may have acted, and may not honour the key.
func sendOnce(req *http.Request) *http.Request {
	switch req.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return req
	}
	once := *req
	once.GetBody = nil
	// A request without a body needs no rewinding. The key is looked up only in its
	// canonical spelling, and means the same to a server in lower case.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if keys, ok := req.Header[name]; ok {
			lower := strings.ToLower(name)
			once.Header = once.Header.Clone()
			once.Header[lower] = append(once.Header[lower], keys...)
			delete(once.Header, name)
		}
	}
	return &once
}

// withProxyTarget mends a path that weburl.Wire put in URL.Opaque: net/http
// sends that as it is, and a proxy for plain HTTP needs the whole URL.
func (t Transport) withProxyTarget(req *http.Request) *http.Request {
	base, ok := t.Next.(*http.Transport)
	path := req.URL.Opaque
	if !ok || base.Proxy == nil || req.URL.Scheme != "http" || path == "" || strings.HasPrefix(path, "//") {
		return req
	}
	if proxy, _ := base.Proxy(req); proxy == nil || !strings.HasPrefix(proxy.Scheme, "http") {
		return req
	}
	req = req.Clone(req.Context())
	req.URL.Opaque = "//" + req.URL.Host + path
	return req
}
