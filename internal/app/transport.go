package app

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// guarded returns next behind the config's guard.
func (w *workspace) guarded(next http.RoundTripper) http.RoundTripper {
	return guard.Transport{Next: next, Hosts: w.config.AllowedHosts, Proxied: w.config.Proxy != nil}
}

// liveTransport returns the only transport that reaches the network.
func (w *workspace) liveTransport() (http.RoundTripper, error) {
	proxy, err := w.proxy()
	if err != nil {
		return nil, err
	}
	tls := w.config.TLS
	base, err := guard.Base(guard.Options{Proxy: proxy, Getenv: w.getenv, CA: tls.CA, Cert: tls.Cert, Key: tls.Key, Insecure: tls.Insecure})
	if err != nil {
		return nil, w.masked(source.Problems{{Location: source.Location{File: w.config.File}, Message: err.Error()}})
	}
	if tls.Insecure {
		w.warn("http.tls.insecure is on, so servers' certificates are not checked")
	}
	return w.guarded(base), nil
}

func (w *workspace) proxy() (*url.URL, error) {
	setting := w.config.Proxy
	if setting == nil {
		return nil, nil
	}
	problem := func(message string) error {
		return w.masked(source.Problems{{Location: setting.At, Message: "http.proxy: " + message}})
	}
	text, err := setting.String(func(e *template.Expr) (any, error) { return e.Eval(envScope{w}) })
	if err != nil {
		return nil, problem(err.Error())
	}
	w.masker.Text(text) // learns its user and password
	proxy, err := url.Parse(text)
	if err != nil || proxy.Host == "" || proxy.Scheme != "http" && proxy.Scheme != "https" {
		return nil, problem("it is not an http or https URL")
	}
	return proxy, nil
}

// envScope serves templates in the config, which read only env.X.
type envScope struct{ *workspace }

func (s envScope) Lookup(name string) (any, bool) {
	name, ofEnv := strings.CutPrefix(name, "env.")
	value, set := s.LookupEnv(name)
	if ofEnv && set {
		s.masker.AddEnv(name, value)
	}
	return value, ofEnv && set
}

func (envScope) Draw(string) string { return "" }

// notSending is the transport of a dry run.
type notSending struct{}

func (notSending) RoundTrip(*http.Request) (*http.Response, error) { return nil, extra.ErrNotSent }
