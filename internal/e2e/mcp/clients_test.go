package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/clitest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func npmFile(t *testing.T, path string) string {
	dir := filepath.Join(clitest.Root(), "testdata", "mcp")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		clitest.Missing(t, "the npm packages are not installed: run npm ci in testdata/mcp")
	}
	return filepath.Join(dir, path)
}

// A server is a real one, with calls that need no network and their answers.
type server struct {
	name    string
	calls   []*sdk.CallToolParams
	answers []string
	start   func(t *testing.T, overHTTP bool) (recordArgs []string)
}

func goServer(flags ...string) server {
	return server{
		name:    "weather",
		calls:   []*sdk.CallToolParams{{Name: "weather", Arguments: map[string]any{"city": "Tromsø"}}, {Name: "count", Arguments: map[string]any{}}},
		answers: []string{"sunny in Tromsø", "1"},
		start: func(t *testing.T, overHTTP bool) []string {
			if !overHTTP {
				return append([]string{"--", clitest.Program("testserver")}, flags...)
			}
			cmd := exec.Command(clitest.Program("testserver"), append([]string{"-http"}, flags...)...)
			url := must(start(cmd))(t)
			t.Cleanup(func() { stop(cmd) })
			return []string{"--url", url}
		},
	}
}

func everything() server {
	return server{
		name:    "mcp-servers/everything",
		calls:   []*sdk.CallToolParams{{Name: "echo", Arguments: map[string]any{"message": "hi"}}, {Name: "get-sum", Arguments: map[string]any{"a": 2, "b": 3}}},
		answers: []string{"Echo: hi", "The sum of 2 and 3 is 5."},
		start: func(t *testing.T, overHTTP bool) []string {
			script := npmFile(t, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")
			if !overHTTP {
				return []string{"--", "node", script}
			}
			free := must(net.Listen("tcp", "127.0.0.1:0"))(t)
			port := free.Addr().(*net.TCPAddr).Port
			free.Close()
			cmd := exec.Command("node", script, "streamableHttp")
			cmd.Env = append(os.Environ(), fmt.Sprint("PORT=", port))
			log := bufio.NewScanner(must(cmd.StderrPipe())(t))
			must(0, cmd.Start())(t)
			t.Cleanup(func() { stop(cmd) })
			for !strings.Contains(log.Text(), "listening") {
				if !log.Scan() {
					t.Fatal("the server did not start")
				}
			}
			return []string{"--url", fmt.Sprintf("http://127.0.0.1:%d/mcp", port)}
		},
	}
}

// A client returns the server's name, its tools and the text of each answer. Target is a URL or a command.
type client func(t *testing.T, target []string, calls []*sdk.CallToolParams) []string

func connect(t *testing.T, target []string, options *sdk.ClientOptions) *sdk.ClientSession {
	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: target[0]}
	if len(target) > 1 {
		transport = &sdk.CommandTransport{Command: exec.Command(target[0], target[1:]...)}
	}
	return must(sdk.NewClient(&sdk.Implementation{Name: "go", Version: "1"}, options).Connect(t.Context(), transport, nil))(t)
}

func goClient(t *testing.T, target []string, calls []*sdk.CallToolParams) []string {
	session := connect(t, target, nil)
	var tools []string
	for _, tool := range must(session.ListTools(t.Context(), nil))(t).Tools {
		tools = append(tools, tool.Name)
	}
	outcomes := []string{session.InitializeResult().ServerInfo.Name, strings.Join(tools, " ")}
	for _, call := range calls {
		result := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: call.Name, Arguments: call.Arguments}))(t)
		outcomes = append(outcomes, result.Content[0].(*sdk.TextContent).Text)
	}
	must(0, session.Close())(t) // which for a command is its exit code
	return outcomes
}

func typeScriptClient(t *testing.T, target []string, calls []*sdk.CallToolParams) (outcomes []string) {
	cmd := exec.Command("node", append([]string{npmFile(t, "client.js"), string(must(json.Marshal(calls))(t))}, target...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	must(0, json.Unmarshal(output, &outcomes))(t)
	return outcomes
}

// standIn returns the target by which a client reaches reprise mcp VERB DIR ARGS, and what checks its end.
func standIn(t *testing.T, overHTTP bool, verb, dir string, args ...string) (target []string, finish func(wantCode int)) {
	if !overHTTP {
		return append([]string{clitest.Program("reprise"), "mcp", verb, dir}, args...), func(int) {}
	}
	cmd := exec.Command(clitest.Program("reprise"), append([]string{"mcp", verb, dir, "--port", "0"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	url := must(start(cmd))(t)
	t.Cleanup(func() { stop(cmd) })
	return []string{url}, func(wantCode int) {
		t.Helper()
		if code := stop(cmd); code != wantCode {
			t.Errorf("mcp %s exited with %d, want %d:\n%s", verb, code, wantCode, &stderr)
		}
	}
}

// What one client records over one transport, the other replays over the other.
// Each server meets each client and each pair of transports.
func TestRecordAndReplay(t *testing.T) {
	clients := map[bool]client{false: goClient, true: typeScriptClient}
	transports := map[bool]string{false: "stdio", true: "http"}
	for name, s := range map[string]server{"go": goServer(), "everything": everything()} {
		for _, way := range []struct{ typeScript, front, back bool }{{false, false, false}, {true, false, true}, {true, true, false}, {false, true, true}} {
			t.Run(name+"/"+transports[way.front]+" to "+transports[way.back], func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				target, finish := standIn(t, way.front, "record", dir, s.start(t, way.back)...)
				live := clients[way.typeScript](t, target, s.calls)
				finish(0)
				if live[0] != s.name || !strings.Contains(live[1], s.calls[0].Name) || !slices.Equal(live[2:], s.answers) {
					t.Fatalf("through the recorder: %q", live)
				}
				target, finish = standIn(t, !way.front, "replay", dir)
				if replayed := clients[!way.typeScript](t, target, s.calls); !slices.Equal(replayed, live) {
					t.Errorf("replayed %q, want %q", replayed, live)
				}
				finish(0)
			})
		}
	}
}

func TestStatelessServerOverHTTP(t *testing.T) {
	t.Parallel()
	s, dir := goServer("-stateless"), t.TempDir()
	for _, front := range []bool{false, true} {
		target, finish := standIn(t, front, "record", dir, s.start(t, true)...)
		if got := goClient(t, target, s.calls); !slices.Equal(got[2:], s.answers) {
			t.Errorf("got %q", got)
		}
		finish(0)
	}
}

// What the server asks of the client, and what it says unasked, passes through too.
func TestServerSpeaksFirst(t *testing.T) {
	t.Parallel()
	for _, overHTTP := range []bool{false, true} {
		target, finish := standIn(t, overHTTP, "record", t.TempDir(), everything().start(t, overHTTP)...)
		var progress atomic.Int64
		session := connect(t, target, &sdk.ClientOptions{
			ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { progress.Add(1) },
			ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				return &sdk.ElicitResult{Action: "decline"}, nil
			},
		})
		slow := &sdk.CallToolParams{Name: "trigger-long-running-operation", Arguments: map[string]any{"duration": 0.2, "steps": 2}}
		slow.SetProgressToken("p")
		must(session.CallTool(t.Context(), slow))(t)
		asked := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: "trigger-elicitation-request"}))(t)
		session.Close()
		if text := asked.Content[0].(*sdk.TextContent).Text; !strings.Contains(text, "declined") || progress.Load() != 2 {
			t.Errorf("over HTTP %t: %d progress notifications, and %q", overHTTP, progress.Load(), text)
		}
		finish(0)
	}
}

func TestHTTPRules(t *testing.T) {
	t.Parallel()
	const token = "tk-81c0d2aa4b"
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`
	dir := t.TempDir()
	recorder, finishRecording := standIn(t, true, "record", dir, goServer("-token", token).start(t, true)...)
	send := func(want int, method string, target []string, body string, header ...string) http.Header {
		t.Helper()
		request := must(http.NewRequestWithContext(t.Context(), method, target[0], strings.NewReader(body)))(t)
		for pair := range slices.Chunk(header, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		must(0, err)(t)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s %s with %q: status %d, want %d", method, body, header, response.StatusCode, want)
		}
		return response.Header
	}
	if challenge := send(401, "POST", recorder, initialize).Get("WWW-Authenticate"); challenge != "Bearer" {
		t.Errorf("the challenge is %q", challenge)
	}
	id := send(200, "POST", recorder, initialize, "Authorization", "Bearer "+token).Get("Mcp-Session-Id")
	send(200, "POST", recorder, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"city":"`+token+`"}}}`,
		"Authorization", "Bearer "+token, "Mcp-Session-Id", id)
	finishRecording(0)
	if saved := must(os.ReadFile(filepath.Join(dir, "cassette.jsonl")))(t); bytes.Contains(saved, []byte(token)) || bytes.Count(saved, []byte("\n")) != 2 {
		t.Errorf("recorded:\n%s", saved)
	}

	player, finish := standIn(t, true, "replay", dir)
	id = send(200, "POST", player, initialize).Get("Mcp-Session-Id")
	send(202, "POST", player, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, "Mcp-Session-Id", id)
	send(400, "POST", player, `{`)
	send(405, "GET", player, "")
	send(403, "POST", player, initialize, "Origin", "http://elsewhere.test")
	send(403, "POST", player, initialize, "Host", "elsewhere.test")
	send(200, "POST", player, `{"jsonrpc":"2.0","id":2,"method":"prompts/list"}`)
	send(204, "DELETE", player, "", "Mcp-Session-Id", id)
	send(404, "POST", player, `{"jsonrpc":"2.0","id":2,"method":"ping"}`, "Mcp-Session-Id", id)
	finish(3)
}
