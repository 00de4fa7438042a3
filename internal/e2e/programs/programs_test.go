// Package programs tests mock, proxy, exec and HAR through the binary, with real clients.
package programs

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/proxy"
)

func TestMain(m *testing.M) { clitest.Main(m, "./internal/e2e/programs/fetch") }

func suite() clitest.Suite {
	return clitest.Suite{Commands: map[string]func(*testscript.TestScript, bool, []string){"gateway": gateway}}
}

func TestScripts(t *testing.T) {
	clitest.Need(t, "curl", "sh")
	suite().Run(t, "programs")
}

func TestClients(t *testing.T) {
	clitest.Need(t, "curl", "python3", "node")
	suite().Run(t, "programs/clients")
}

func TestBrowser(t *testing.T) {
	clitest.Need(t, "chromium")
	s := suite()
	s.Commands["browse"] = func(ts *testscript.TestScript, _ bool, args []string) {
		flags := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			"--user-data-dir=" + ts.MkAbs("profile"), "--virtual-time-budget=10000", "--dump-dom", args[0],
		}
		if os.Geteuid() == 0 {
			flags = append(flags, "--no-sandbox")
		}
		ts.Setenv("HOME", ts.MkAbs("home"))
		ts.Setenv("TMPDIR", os.TempDir()) // the path of a socket must be short
		ts.Check(ts.Exec("chromium", flags...))
	}
	s.Run(t, "programs/browser")
}

// gateway starts the proxy $GATEWAY, behind which https://api.test and
// http://api.test are the server $URL. Its authority is written to api-ca.pem.
// Some clients use no proxy for loopback, and no name is looked up this way.
func gateway(ts *testscript.TestScript, _ bool, _ []string) {
	authority, err := proxy.NewAuthority()
	ts.Check(err)
	certificate, err := authority.Issue("api.test")
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("api-ca.pem"), authority.PEM(), 0o600))
	backend := ts.Getenv("URL_HOST")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		far, err := net.Dial("tcp", backend)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		if r.Method != http.MethodConnect {
			r.Close = true
			_ = r.Write(far)
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		if r.Method == http.MethodConnect {
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			near = tls.Server(near, &tls.Config{Certificates: []tls.Certificate{*certificate}})
			go func() { _, _ = io.Copy(far, near); far.Close() }()
		}
		_, _ = io.Copy(near, far)
		near.Close()
	}))
	ts.Defer(server.Close)
	ts.Setenv("GATEWAY", server.URL)
}
