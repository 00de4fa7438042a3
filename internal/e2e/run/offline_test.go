package run

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mccutchen/go-httpbin/v2/httpbin"

	"github.com/reprise/reprise/internal/clitest"
)

// offline returns a project with a recording, and a flow that tempts a replay
// to go live in every way; and the count of its server's connections since.
func offline(t *testing.T) (project, *atomic.Int64) {
	connections := new(atomic.Int64)
	server := httptest.NewUnstartedServer(httpbin.New().Handler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	// By name, so that a request that went live would look it up.
	p := newProject(t, map[string]string{
		"recorded.yaml": `
name: recorded
http: {followRedirects: true}
steps:
  - {name: get, request: {method: GET, url: "http://{{host}}/redirect/2"}, assert: {status: 200}}`,
		"tempting.yaml": `
name: tempting
steps:
  - {name: miss, continueOnError: true, retry: {count: 2}, request: {method: GET, url: "http://{{host}}/uuid"}}
  - {name: sse, continueOnError: true, request: {method: GET, url: "http://{{host}}/sse"}, sse: {}}
  - {name: ws, continueOnError: true, ws: {url: "ws://{{host}}/websocket/echo"}}
  - name: token
    request:
      method: GET
      url: "http://{{host}}/bearer"
      auth: {oauth2: {grant: client_credentials, tokenUrl: "http://{{host}}/token", clientId: id, clientSecret: not-a-secret}}`,
		"local.yaml": "host: " + strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1),
	}, "HTTP_PROXY="+server.URL)
	p.exits(0, p.command("run", "recorded.yaml", "--env-file", "local.yaml", "--record", "tape"))
	if connections.Swap(0) == 0 {
		t.Fatal("recording made no connection")
	}
	return p, connections
}

var replays = []struct {
	code int
	args string
}{
	{0, "run --replay tape --report junit"},
	{3, "run tempting.yaml --env-file local.yaml --replay tape"},
	{3, "run tempting.yaml --env-file local.yaml --replay tape --streams"},
	{3, "run . --env-file local.yaml --replay missing"},
}

func TestReplayMakesNoConnection(t *testing.T) {
	p, connections := offline(t)
	for _, replay := range replays {
		p.exits(replay.code, p.command(strings.Fields(replay.args)...))
	}
	if n := connections.Load(); n != 0 {
		t.Errorf("replay made %d connections", n)
	}
}

// This sees what a count of connections cannot: a socket to anywhere, and a lookup.
func TestReplayOpensNoSocketAndLooksUpNoName(t *testing.T) {
	strace, err := exec.LookPath("strace")
	if err != nil || exec.Command(strace, "-e", "trace=none", "true").Run() != nil {
		clitest.Missing(t, "strace is not installed, or may not trace here")
	}
	p, _ := offline(t)
	networking := regexp.MustCompile(`socket\(|connect\(|/etc/hosts|resolv\.conf|nsswitch\.conf`)
	traced := func(code int, args string) []string {
		c := p.command(strings.Fields(args)...)
		c.Path, c.Args = strace, slices.Concat([]string{strace, "-f", "-o", "trace.txt", "-e", "trace=%network,%file"}, c.Args)
		p.exits(code, c)
		return networking.FindAllString(p.read("trace.txt"), -1)
	}
	if live := traced(0, "run recorded.yaml --env-file local.yaml"); !slices.Contains(live, "socket(") || !slices.Contains(live, "/etc/hosts") {
		t.Fatalf("the trace of a live run shows only %q", live)
	}
	for _, replay := range replays {
		if found := traced(replay.code, replay.args); found != nil {
			t.Errorf("%s: the trace shows %q", replay.args, found)
		}
	}
}
