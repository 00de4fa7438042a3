package app

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// Guarded returns next behind the config's guard.
func (w *Workspace) Guarded(next http.RoundTripper) http.RoundTripper {
	return guard.Transport{Next: next, Hosts: w.Config.AllowedHosts, Proxied: w.Config.Proxy != nil}
}

// LiveTransport returns the only transport that reaches the network.
func (w *Workspace) LiveTransport() (http.RoundTripper, error) {
	proxy, err := w.proxy()
	if err != nil {
		return nil, err
	}
	tls := w.Config.TLS
	base, err := guard.Base(guard.Options{Proxy: proxy, Getenv: w.Getenv, CA: tls.CA, Cert: tls.Cert, Key: tls.Key, Insecure: tls.Insecure})
	if err != nil {
		return nil, w.Masked(source.Problems{{Location: source.Location{File: w.Config.File}, Message: err.Error()}})
	}
	if tls.Insecure {
		w.Warn("http.tls.insecure is on, so servers' certificates are not checked")
	}
	return w.Guarded(base), nil
}

func (w *Workspace) proxy() (*url.URL, error) {
	setting := w.Config.Proxy
	if setting == nil {
		return nil, nil
	}
	problem := func(message string) error {
		return w.Masked(source.Problems{{Location: setting.At, Message: "http.proxy: " + message}})
	}
	text, err := setting.String(func(e *template.Expr) (any, error) { return e.Eval(envScope{w}) })
	if err != nil {
		return nil, problem(err.Error())
	}
	w.Masker.Text(text) // learns its user and password
	proxy, err := url.Parse(text)
	if err != nil || proxy.Host == "" || proxy.Scheme != "http" && proxy.Scheme != "https" {
		return nil, problem("it is not an http or https URL")
	}
	return proxy, nil
}

// EnvScope serves templates in the config, which read only env.X.
func (w *Workspace) EnvScope() template.Scope { return envScope{w} }

type envScope struct{ *Workspace }

func (s envScope) Lookup(name string) (any, bool) {
	name, ofEnv := strings.CutPrefix(name, "env.")
	value, set := s.LookupEnv(name)
	if ofEnv && set {
		s.Masker.AddEnv(name, value)
	}
	return value, ofEnv && set
}

func (envScope) Draw(string) string { return "" }

// NotSending is the transport of a dry run.
type NotSending struct{}

// RoundTrip returns [extra.ErrNotSent].
func (NotSending) RoundTrip(*http.Request) (*http.Response, error) { return nil, extra.ErrNotSent }

// Listen opens a socket, and warns if other machines can reach it.
func (w *Workspace) Listen(address listen.Address) (*listen.Listener, error) {
	socket, err := listen.Open(address)
	if err != nil {
		return nil, Usagef("%v; choose another --port or --host", err)
	}
	if socket.Public {
		w.Warn("listening on " + address.Host + ", which other machines may reach; there is no password")
	}
	return socket, nil
}
