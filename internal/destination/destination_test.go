package destination

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
)

func open(t *testing.T, url string, allowPrivate bool, dialer guard.Dialer) (*Sender, audit.Log) {
	log := audit.Log{StateDir: t.TempDir()}
	dev := config.Destination{Name: "dev", URL: model.Text{Template: template.Literal(url)}, Type: "test", Enabled: true, AllowPrivate: allowPrivate}
	s, err := Open(Options{Config: &config.Config{Destinations: []config.Destination{dev}}, Name: "dev", Masker: masking.New(masking.Rules{}), Log: log, Dialer: dialer})
	if err != nil {
		t.Fatal(err)
	}
	return s, log
}

// fakeNetwork resolves every name to address, and leaves connecting to dial.
func fakeNetwork(address string, dial func() (net.Conn, error)) guard.Dialer {
	return guard.Dialer{
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(address)}, nil
		},
		Dial: func(context.Context, string, string) (net.Conn, error) { return dial() },
	}
}

func TestAddressIsCheckedAndAudited(t *testing.T) {
	for _, test := range []struct {
		address      string
		allowPrivate bool
		status       string
	}{{"169.254.7.7", true, audit.Refused}, {"10.1.2.3", false, audit.Refused}, {"10.1.2.3", true, audit.Failed}} {
		dialled := false
		s, log := open(t, "http://dev.invalid", test.allowPrivate, fakeNetwork(test.address, func() (net.Conn, error) {
			dialled = true
			return nil, errors.New("no network")
		}))
		_, err := s.Send(t.Context(), Request{Method: "GET", Path: "/a"})
		entries, _ := log.Last(5, nil)
		if refused := test.status == audit.Refused; Is(err, CodeRefused) != refused || dialled == refused || len(entries) != 1 || entries[0].Status != test.status {
			t.Errorf("%+v: error %v, dialled %v, audit %+v", test, err, dialled, entries)
		}
	}
}

func TestSilentServerTimesOut(t *testing.T) {
	for method, want := range map[string]string{
		"GET": "the request timed out", "PUT": "the request timed out; the server may still carry it out, even after a restore",
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			defer far.Close()
			s, _ := open(t, "http://dev.invalid", true, fakeNetwork("192.0.2.1", func() (net.Conn, error) { return near, nil }))
			started := time.Now()
			_, err := s.Send(t.Context(), Request{Method: method, Path: "/a"})
			if !Is(err, CodeFailed) || err.Error() != want || time.Since(started) != 10*time.Second {
				t.Errorf("%s: %v after %v", method, err, time.Since(started))
			}
		})
	}
}

func TestPathsStayUnderTheURL(t *testing.T) {
	s, _ := open(t, "https://dev.invalid/api", true, guard.Dialer{})
	for path, want := range map[string]string{
		"/a?b=c": "https://dev.invalid/api/a?b=c", "/b/../a": "https://dev.invalid/api/a", "/@other.invalid": "https://dev.invalid/api/@other.invalid",
		"/a\r\nX: 1": "https://dev.invalid/api/aX:%201", "/..//other.invalid": "", "/../../a": "", "/%2e%2e/api2": "", `/a\..\..`: "",
		"//other.invalid": "", `/\other.invalid`: "", ".other.invalid": "", ":81/": "", "": "",
	} {
		if got, err := s.Preview(Request{Method: "GET", Path: path}); got.URL != want || Is(err, CodeRefused) != (want == "") {
			t.Errorf("%q gives %q (%v), want %q", path, got.URL, err, want)
		}
	}
}

func TestAuditComesFirstAndLosesLateSecrets(t *testing.T) {
	const secret = "c0ffee-4f9a1c77e0"
	var log audit.Log
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if entries, _ := log.Last(1, nil); len(entries) != 1 || entries[0].Status != audit.Pending || entries[0].Path != r.URL.Path {
			t.Errorf("when %s arrives, the log has %+v", r.URL.Path, entries)
		}
		fmt.Fprintf(w, `{%q:%q}`, r.URL.Path[1:], secret)
	}))
	defer server.Close()
	s, log := open(t, server.URL, true, guard.Dialer{})
	for _, path := range []string{"/note", "/access_token"} {
		if _, err := s.Send(t.Context(), Request{Method: "GET", Path: path}); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(filepath.Join(log.StateDir, "audit.jsonl")); strings.Contains(string(text), secret) || strings.Count(string(text), "\n") != 4 {
		t.Errorf("the log is:\n%s", text)
	}
}
