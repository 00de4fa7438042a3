package ui

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/reply"
)

const (
	tokenHeader = "X-Reprise-Token"
	policy      = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// A gate lets in only whoever has seen the printed link.
//
// A browser sends a cookie to every port of a host, the user's own dev server
// included. So the cookie is a second secret that opens only the static files,
// and all data needs the token in a header.
type gate struct {
	token  string
	cookie http.Cookie
}

func newGate(address net.Addr) *gate {
	name := fmt.Sprint("reprise-ui-", address.(*net.TCPAddr).Port)
	return &gate{rand.Text(), http.Cookie{Name: name, Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}}
}

func (g *gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")

		reads, origin := r.Method == http.MethodGet || r.Method == http.MethodHead, r.Header.Get("Origin")
		switch {
		case origin != "http://"+r.Host && (origin != "" || !reads):
			reply.Problem{Code: "ui.origin", Message: "the Origin header must be this server's"}.Send(w, http.StatusForbidden)
		case reads && r.URL.Path == "/" && same(r.URL.Query().Get("token"), g.token):
			http.SetCookie(w, &g.cookie)
			next.ServeHTTP(w, r)
		case same(r.Header.Get(tokenHeader), g.token), reads && !strings.HasPrefix(r.URL.Path, "/api/") && g.hasCookie(r):
			next.ServeHTTP(w, r)
		default:
			reply.Problem{Code: "ui.token", Message: "open the link that reprise ui printed; each launch has a new one"}.Send(w, http.StatusUnauthorized)
		}
	})
}

func (g *gate) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookie.Name)
	return err == nil && same(cookie.Value, g.cookie.Value)
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
