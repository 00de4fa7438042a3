// Package listen is what the commands that serve HTTP share: the socket, the
// check of the Host header, and the way they stop.
package listen

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/reply"
)

// Loopback is the host to listen on unless the user names another.
const Loopback = "127.0.0.1"

// An Address says where to listen, and under which names.
type Address struct {
	Host    string
	Port    int      // 0 takes a free one
	Allowed []string // more names that a request's Host header may have
}

// A Listener is an open socket.
type Listener struct {
	net.Listener
	URL    string // by which this machine reaches it
	Public bool   // other machines may reach it too

	names []string
}

// Open starts listening.
func Open(a Address) (*Listener, error) {
	host := strings.Trim(a.Host, "[]")
	address := net.JoinHostPort(host, strconv.Itoa(a.Port))
	socket, err := net.Listen("tcp", address)
	if err != nil {
		if call, ok := errors.AsType[*os.SyscallError](err); ok {
			err = call.Err
		}
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	bound := socket.Addr().(*net.TCPAddr)
	l := &Listener{Listener: socket, Public: !bound.IP.IsLoopback()}
	for _, name := range append([]string{host, "localhost"}, a.Allowed...) {
		l.names = append(l.names, hostName(name))
	}
	if bound.IP.IsUnspecified() {
		host = Loopback
	}
	l.URL = "http://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
	return l, nil
}

// Serve answers requests on l until ctx ends. It then cancels their contexts
// and closes their connections, but does not wait for their handlers.
func Serve(ctx context.Context, l net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { l.Close() })()
	if err := server.Serve(l); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// CheckHost refuses requests that name another host. Without it, a web page
// could point its own name at this machine and read the answers.
func (l *Listener) CheckHost(next http.Handler) http.Handler {
	own := strings.TrimPrefix(l.URL, "http://")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Host != own && !l.answersTo(hostName(r.Host)):
			reply.Problem{Code: "listen.host", Message: "the Host header names another server; if it is meant for this one, pass --allow-host NAME"}.Send(w, http.StatusForbidden)
		case r.Method == http.MethodConnect:
			reply.Problem{Code: "listen.method", Message: "this is no forward proxy; reprise exec has one"}.Send(w, http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (l *Listener) answersTo(name string) bool {
	if slices.Contains(l.names, name) || strings.HasSuffix(name, ".localhost") {
		return true
	}
	ip, err := netip.ParseAddr(name)
	return err == nil && (l.Public || ip.IsLoopback())
}

func hostName(authority string) string {
	if name, _, err := net.SplitHostPort(authority); err == nil {
		authority = name
	}
	return strings.ToLower(strings.Trim(authority, "[]."))
}

// Target returns a request's path and query as the client wrote them, which
// net/url may spell otherwise.
func Target(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	_, rest, _ := strings.Cut(r.RequestURI, "://")
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		return "/" + strings.TrimPrefix(rest[i:], "/")
	}
	return "/"
}
