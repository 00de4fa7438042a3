package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
)

const (
	secret  = "tok-4f9a1c77e2"
	outside = "words-from-outside"
)

// A project is a folder of flows beside another that is none of its business, and an API.
type project struct {
	*testing.T
	dir      string
	env      []string
	requests atomic.Int64
	renamed  atomic.Bool
}

func flowOf(name, step string) string {
	return "name: " + name + "\nsteps:\n  - name: s\n    " + strings.ReplaceAll(step, "\n", "\n    ") + "\n"
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "project")}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"%s":"Ada","echo":%q}`, map[bool]string{false: "name", true: "fullName"}[p.renamed.Load()], secret)
	}))
	t.Cleanup(api.Close)
	p.env = append(os.Environ(), "TOKEN="+secret, "API="+api.URL)
	get := `request: {method: GET, url: "{{env.API}}/me", headers: {X-Key: "{{env.TOKEN}}"}}`
	p.write(map[string]string{
		"reprise.yaml": fmt.Sprintf("run: {mask: false}\nguard: {allowedHosts: [127.0.0.1]}\ndestinations: {dev: {url: %q, type: local}}\n"+
			"mcp: {servers: {weather: {command: [%q, -starts, starts]}}}\n", api.URL, clitest.Program("testserver")),
		"me.yaml":          flowOf("me", get+"\nassert: {body: [{path: $.name, equals: Ada}]}"),
		"wrong.yaml":       flowOf("wrong", get+"\nassert: {body: [{path: $.echo, equals: nothing}]}"),
		"post.yaml":        flowOf("post", `request: {method: POST, url: "{{env.API}}/me"}`),
		"tool.yaml":        flowOf("tool", "mcp: {server: weather, tool: count}"),
		"sub/reprise.yaml": "{}",
		"sub/host.yaml":    flowOf("host", `request: {method: GET, url: "`+strings.Replace(api.URL, "127.0.0.1", "localhost", 1)+`"}`),
	})
	return p
}

func (p *project) write(files map[string]string) {
	for name, text := range files {
		path := filepath.Join(p.dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))(p.T)
		must(0, os.WriteFile(path, []byte(text), 0o666))(p.T)
	}
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(clitest.Program("reprise"), args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// An agent calls a tool, and checks pairs of a JSONPath and a part of its value.
type agent func(tool, arguments string, want ...string) (result string)

func (p *project) serve(flags ...string) agent {
	client := sdk.NewClient(&sdk.Implementation{Name: "agent", Version: "1"}, nil)
	transport := &sdk.CommandTransport{Command: p.command(append([]string{"mcp", "serve"}, flags...)...)}
	session := must(client.Connect(p.Context(), transport, nil))(p.T)
	p.Cleanup(func() { must(0, session.Close())(p.T) })
	return func(tool, arguments string, want ...string) string {
		p.Helper()
		result := must(session.CallTool(p.Context(), &sdk.CallToolParams{Name: tool, Arguments: must(jsonv.Parse(arguments))(p.T)}))(p.T)
		text := result.Content[0].(*sdk.TextContent).Text
		if strings.Contains(text, secret) || strings.Contains(text, outside) || result.IsError != strings.HasPrefix(text, `{"error"`) || result.StructuredContent == nil {
			p.Fatalf("%s %s gave %s", tool, arguments, text)
		}
		for pair := range slices.Chunk(want, 2) {
			if got, _, _ := must(jsonpath.Compile(pair[0]))(p.T).Select(must(jsonv.Parse(text))(p.T)); !strings.Contains(jsonv.Text(got), pair[1]) {
				p.Errorf("%s %s: %s lacks %q in %.2000s", tool, arguments, pair[0], pair[1], text)
			}
		}
		return text
	}
}

func TestServeSendsNothingByDefault(t *testing.T) {
	p := newProject(t)
	for _, args := range []string{"run me.yaml tool.yaml --record tape", "record me.yaml", "test --update"} {
		must(p.command(strings.Fields(args)...).Output())(t)
	}
	must(0, os.Remove(filepath.Join(p.dir, "starts")))(t)
	p.requests.Store(0)
	p.write(map[string]string{
		"zz.yaml":    "steps: 1",
		"guess.yaml": flowOf("guess", "if: env.TOKEN startsWith 'x'\nrequest: {method: GET, url: http://127.0.0.1/}"),
	})
	call := p.serve()
	call("list_flows", `{}`, "$.total", "7", "$.flows[0].file", "zz.yaml", "$.flows[2].steps", `["s"]`)
	call("validate", `{}`, "$.valid", "false", "$.files[0].path", "zz.yaml")
	call("run", `{"cassette":"tape"}`, "$.status", "passed", "$.summary.passed", "2")
	call("run", `{"cassette":"tape","paths":["me.yaml","post.yaml"]}`, "$.status", "error", "$.failures[0].code", "cassette.miss", "$.failures[0].problems[0].at", "post.yaml:4")
	call("history", `{}`, "$.steps[0].flow", "post")
	call("run", `{"cassette":"tape","paths":["guess.yaml"]}`, "$.status", "error")
	call("read_cassette", `{"cassette":"tape"}`, "$.total", "2", "$.lines[1].method", "MCP")
	call("read_cassette", `{"cassette":"tape","line":1}`, "$.bodyText", `"echo":"***env.TOKEN***"`)
	call("test", `{"flows":["me"]}`, "$.status", "passed")
	call("run", `{"mode":"live","paths":["tool.yaml"]}`, "$.error", "--allow live")
	call("run", `{"mode":"record","paths":["me.yaml"],"cassette":"tape"}`, "$.error", "--allow live,record")
	call("drift", `{"to":"dev","source":"tape"}`, "$.error", "--allow live")
	if _, err := os.Stat(filepath.Join(p.dir, "starts")); err == nil || p.requests.Load() > 0 {
		t.Errorf("a server was started, or %d requests were sent", p.requests.Load())
	}
}

func TestServeGrants(t *testing.T) {
	p := newProject(t)
	live := p.serve("--allow", "live")
	live("run", `{"mode":"live","paths":["me.yaml","wrong.yaml"]}`, "$.summary.passed", "1", "$.failures[0].problems[0].message", "***env.TOKEN***")
	live("run", `{"mode":"live","paths":["post.yaml","tool.yaml"]}`, "$.failures[*].code", `["guard.readonly","guard.readonly"]`, "$.failures[0].hint", "--allow live,writes")
	live("run", `{"mode":"record","paths":["me.yaml"],"cassette":"tape"}`, "$.error", "--allow live,record")
	live("drift", `{"to":"dev","writes":true}`, "$.error", "--allow live,writes")
	if sent := p.requests.Load(); sent != 2 {
		t.Errorf("%d requests were sent, want 2", sent)
	}

	all := p.serve("--allow", "live,record,writes")
	all("run", `{"mode":"live","paths":["post.yaml","tool.yaml"]}`, "$.status", "passed")
	all("run", `{"mode":"record","paths":["me.yaml"],"cassette":"tape"}`, "$.status", "passed")
	live("drift", `{"to":"dev","source":"tape"}`, "$.clean", "true")
	p.renamed.Store(true)
	live("drift", `{"to":"dev","source":"tape"}`, "$.clean", "false", "$.changed[0].differences", "fullName")

	// No grant lifts a guard, nor does a config further down or a new one.
	p.write(map[string]string{"reprise.yaml": "{}", "environments/prod.yaml": "$protected: true"})
	all("run", `{"mode":"live","paths":["sub/host.yaml"]}`, "$.failures[0].code", "guard.allowed-hosts")
	all("run", `{"mode":"live","paths":["me.yaml"],"env":"prod"}`, "$.failures[0].code", "guard.protected")
}

func TestServeCallsNoToolToLogIn(t *testing.T) {
	p := newProject(t)
	config := must(os.ReadFile(filepath.Join(p.dir, "reprise.yaml")))(t)
	p.write(map[string]string{"reprise.yaml": string(config) + "drift: {login: {flow: tool.yaml, headers: {X-User: a}}}\n"})
	must(p.command("run", "me.yaml", "--record", "tape").Output())(t)
	p.serve("--allow", "live")("drift", `{"to":"dev","source":"tape"}`, "$.error", "no MCP server")
}

func TestServeStaysInTheProject(t *testing.T) {
	p := newProject(t)
	line := func(more string) string {
		return `{"v":1,"method":"GET","url":"http://127.0.0.1/","status":200,"headers":{},"bodyText":"` + outside + `"` + more + "}\n"
	}
	p.write(map[string]string{
		"../other/flow.yaml": flowOf(outside, "request: "+outside), "../other/rows.csv": "a\n" + outside + "\n", "../other/cassette.jsonl": line(""),
		"../other/env.yaml": "a: " + outside, "../environments/" + outside + ".yaml": "a: b", "../environments/above.yaml": "a: b",
		"flow.jsonl": line(`,"flow":"../other/flow.yaml"`), "absent.jsonl": line(`,"flow":"../other/absent.yaml"`),
		"env.jsonl": line(`,"flow":"me.yaml","env":"./../other/env.yaml"`), "data.jsonl": line(`,"flow":"me.yaml","data":"../other/rows.csv","row":1`),
		"linked/.keep": "", "use.yaml": flowOf("use", "call: link/flow.yaml"),
		"snap/s.yaml": flowOf("snap", "request: {method: GET, url: http://127.0.0.1/}\nassert: {snapshot: true}"),
	})
	other := filepath.Join(filepath.Dir(p.dir), "other")
	link := func(name, target string) {
		must(0, os.Symlink(filepath.Join(other, target), filepath.Join(p.dir, name)))(t)
	}
	for name, target := range map[string]string{"link": "", "link.yaml": "flow.yaml", "linked/cassette.jsonl": "cassette.jsonl", "dangling.jsonl": "new.jsonl", "snap/__snapshots__": ""} {
		link(name, target)
	}
	call := p.serve("--allow", "live,record,writes")
	for _, refused := range [][2]string{
		{"list_flows", `{"paths":["../other"]}`}, {"list_flows", `{"paths":["link"]}`}, {"list_flows", fmt.Sprintf(`{"paths":[%q]}`, other)},
		{"validate", `{"paths":["link.yaml"]}`}, {"validate", `{"paths":["link/../other/flow.yaml"]}`}, {"validate", `{"paths":["use.yaml"]}`},
		{"validate", `{"paths":["me.yaml"],"data":"link/rows.csv"}`}, {"validate", `{"paths":["me.yaml"],"env":"above"}`},
		{"run", `{"cassette":"flow.jsonl"}`}, {"run", `{"cassette":"absent.jsonl"}`}, {"run", `{"cassette":"env.jsonl"}`}, {"run", `{"cassette":"data.jsonl"}`},
		{"run", `{"cassette":"flow.jsonl","paths":["snap/s.yaml"]}`},
		{"run", `{"mode":"record","paths":["me.yaml"],"cassette":"link/new/deeper"}`}, {"run", `{"mode":"record","paths":["me.yaml"],"cassette":"dangling.jsonl"}`},
		{"read_cassette", `{"cassette":"linked","line":1}`}, {"drift", `{"to":"dev","source":"linked"}`}, {"test", `{"flows":["link"]}`},
	} {
		call(refused[0], refused[1], "$", "outside the project")
	}
	call("validate", `{"paths":["me.yaml"],"env":"none"}`, "$.valid", "false")
	call("list_flows", `{}`, "$.total", "7")
	link("_fixtures", "")
	call("test", `{}`, "$.error", "outside the project")
	if files := must(os.ReadDir(other))(t); len(files) != 4 || p.requests.Load() > 0 {
		t.Errorf("the other folder holds %v, and %d requests were sent", files, p.requests.Load())
	}
}

func TestServeCapsResults(t *testing.T) {
	p := newProject(t)
	line := `{"v":1,"method":"GET","url":"http://127.0.0.1/` + strings.Repeat("long/", 200) + `","status":200,"headers":{},"bodyText":"` + strings.Repeat("é ", 9000) + "\"}\n"
	p.write(map[string]string{"big.jsonl": strings.Repeat(line, 120)})
	call := p.serve()
	for _, arguments := range []string{`{"cassette":"big.jsonl"}`, `{"cassette":"big.jsonl","line":1}`} {
		if result := call("read_cassette", arguments, "$.truncated", "true"); len(result) > 32<<10 {
			t.Errorf("%s gave %d bytes", arguments, len(result))
		}
	}
	call("read_cassette", `{"cassette":"big.jsonl","offset":119}`, "$.total", "120", "$.lines[*].line", "[120]")
}

func TestServeListsEveryToolOverHTTP(t *testing.T) {
	p := newProject(t)
	cmd := p.command("mcp", "serve", "--port", "0")
	url := must(start(cmd))(t)
	t.Cleanup(func() { stop(cmd) })
	got := typeScriptClient(t, []string{url}, []*sdk.CallToolParams{{Name: "validate", Arguments: map[string]any{"paths": []string{"me.yaml"}}}})
	want := []string{"reprise", "drift history list_flows read_cassette run test validate", `{"valid":true,"total":1,"files":[{"path":"me.yaml","valid":true,"errors":[]}]}`}
	if code := stop(cmd); !slices.Equal(got, want) || code != 0 {
		t.Errorf("got %q and exit code %d, want %q", got, code, want)
	}
}

func TestServeCountsCoverage(t *testing.T) {
	p := newProject(t)
	p.write(map[string]string{"reprise.yaml": "run: {openapi: spec.yaml}", "spec.yaml": "{openapi: 3.1.0, paths: {/me: {get: {}, put: {}}}}"})
	p.serve("--allow", "live")("run", `{"mode":"live","paths":["me.yaml"]}`, "$.summary.openapi", `{"covered":1,"operations":2}`)
}
