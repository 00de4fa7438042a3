package guard_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/guard"
)

func code(err error) string {
	if refusal, ok := errors.AsType[*guard.Error](err); ok {
		return refusal.Code
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestParseHost(t *testing.T) {
	for entry, want := range map[string]string{
		"": "empty label", "a..test": "empty label", "a.test.": "empty label",
		"*": "wildcard", "*.test": "wildcard", "a.*.test": "wildcard", "*a.b.test": "wildcard", "*.127.0.0.1": "wildcard",
		"%61.test": "percent", "127.1": "four decimal", "0x7f000001": "four decimal", "1.2.3.256": "four decimal",
		"https://a.test": "only the host", "u@a.test": "only the host", "::1": "brackets",
		"a.test:": "port", "a.test:0": "port", "a.test:65536": "port",
		"a b.test": "character", "a.test,b.test": "character", "[nope]": "character",
	} {
		if _, err := guard.ParseHost(entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
}

func TestAllows(t *testing.T) {
	hosts := hostsOf("API.test", "*.shop.test:443", "[0::1]:81", "127.0.0.1", "bücher.test")
	for text, want := range map[string]bool{
		"http://api.test": true, "ws://Api.Test:9/": true, "http://xn--bcher-kva.test": true,
		"http://a.api.test": false, "http://api.test.other.test": false, "http://api.test@other.test": false,
		"https://a.b.shop.test": true, "wss://a.shop.test": true, "http://a.shop.test:443": true,
		"http://a.shop.test": false, "https://shop.test": false, "https://myshop.test": false,
		"http://[::1]:81": true, "http://[::1]": false, "http://127.0.0.1:1": true, "http://127.1": false, "/a": false,
	} {
		if hosts.Allows(must(url.Parse(text))) != want {
			t.Errorf("Allows(%s) is not %t", text, want)
		}
	}
}

func TestProtection(t *testing.T) {
	for _, tt := range []struct {
		protection           guard.Protection
		method, header, want string
	}{
		{guard.Open, "DELETE", "X-HTTP-Method", ""},
		{guard.Protected, "GET", "Accept", "guard.protected"},
		{guard.ReadOnly, "GET", "Accept", ""},
		{guard.ReadOnly, "HEAD", "Accept", ""},
		{guard.ReadOnly, "OPTIONS", "Accept", ""},
		{guard.ReadOnly, "POST", "Accept", "guard.readonly"},
		{guard.ReadOnly, "WS", "Accept", "guard.readonly"},
		{guard.ReadOnly, "GET", "x-http-method-override", "guard.method-override"},
		{guard.ReadOnly, "GET", "X-Http-Method", "guard.method-override"},
		{guard.ReadOnly, "GET", "X-Method-Override", "guard.method-override"},
	} {
		if got := code(tt.protection.Check(tt.method, http.Header{tt.header: {""}})); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

type counter int

func (c *counter) RoundTrip(*http.Request) (*http.Response, error) {
	*c++
	return &http.Response{Body: http.NoBody}, nil
}

func TestTransportRefuses(t *testing.T) {
	listed := guard.Transport{Hosts: hostsOf("secret.test")}
	proxied := guard.Transport{Proxied: true}
	for _, tt := range []struct {
		transport guard.Transport
		host      string
		header    http.Header
		want      string
	}{
		{guard.Transport{}, "other.test", http.Header{"Connection": {"close"}}, ""},
		{guard.Transport{Hosts: hostsOf("other.test")}, "", nil, "guard.allowed-hosts"},
		{listed, "SECRET.test:80", http.Header{"Connection": {"close"}}, ""},
		{listed, "secret.test:81", nil, "guard.host-header"},
		{listed, "", http.Header{"host": {"other.test"}}, "guard.host-header"},
		{proxied, "other.test", nil, "guard.host-header"},
		{proxied, "", http.Header{"Proxy-Authorization": {"secret"}}, "guard.proxy-header"},
		{proxied, "", http.Header{"Connection": {"Upgrade"}, "Upgrade": {"h2c"}}, "guard.proxy-header"},
		{proxied, "", http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Key": {"k"}}, ""},
	} {
		var sent counter
		tt.transport.Next = &sent
		req := &http.Request{Method: "GET", URL: must(url.Parse("http://secret.test/")), Host: tt.host, Header: tt.header}
		resp, err := tt.transport.RoundTrip(req)
		if err == nil {
			resp.Body.Close()
		}
		if code(err) != tt.want || (sent == 1) != (tt.want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %d sent, error %v", tt, sent, err)
		}
	}
}

func hostsOf(entries ...string) (hosts guard.Hosts) {
	for _, entry := range entries {
		hosts = append(hosts, must(guard.ParseHost(entry)))
	}
	return hosts
}
