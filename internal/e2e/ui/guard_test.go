package ui

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestOnlyTheTokenGetsIn(t *testing.T) {
	p := newProject(t).start()
	status, header, _ := send("GET", p.origin+"/?token="+p.token, "")
	cookie, flags, _ := strings.Cut(header.Get("Set-Cookie"), ";")
	if status != 200 || strings.Contains(cookie, p.token) || !strings.Contains(flags, "HttpOnly") || header.Get("Referrer-Policy") != "no-referrer" {
		t.Errorf("the link got %d %v", status, header)
	}
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	const name = "X-Reprise-Token"
	_, cookieValue, _ := strings.Cut(cookie, "=")
	for _, c := range []struct {
		want         int
		method, path string
		headers      []string
	}{
		{401, "GET", "/", nil},
		{401, "GET", "/main.js", nil},
		{401, "GET", "/nothing", nil},
		{401, "GET", "/?token=wrong", nil},
		{401, "GET", "/api/flows?token=" + p.token, nil},
		{401, "GET", "/api/flows", []string{"Cookie", cookie}},
		{401, "GET", "/%61pi/flows", []string{"Cookie", cookie}},
		{401, "GET", "//api/flows", []string{"Cookie", cookie}},
		{401, "GET", "/api/flows", []string{name, cookieValue}},
		{401, "POST", "/api/run", []string{"Cookie", cookie, "Origin", p.origin}},
		{403, "POST", "/api/run", []string{name, p.token}},
		{403, "POST", "/api/run", []string{name, p.token, "Origin", p.shop}},
		{403, "GET", "/api/flows", []string{name, p.token, "Origin", "null"}},
		{403, "GET", "/api/flows", []string{name, p.token, "Host", "other.test"}},
		{200, "GET", "/main.js", []string{"Cookie", cookie}},
		{200, "GET", "/api/flows", []string{name, p.token}},
	} {
		if got, _, _ := send(c.method, p.origin+c.path, "", c.headers...); got != c.want {
			t.Errorf("%s %s %v: %d, want %d", c.method, c.path, c.headers, got, c.want)
		}
	}
	if token := p.token; p.start().token == token {
		t.Error("two launches share a token")
	}
}

func TestNothingOutsideTheProjectIsUsed(t *testing.T) {
	p := newProject(t)
	p.write("../outside/cassette.jsonl", p.read("cassettes/cassette.jsonl"))
	p.write("../outside/flow.yaml", productFlow)
	outside := filepath.Join(filepath.Dir(p.dir), "outside")
	for _, link := range []string{"link", "flows/recorded"} {
		must(0, os.Symlink(outside, filepath.Join(p.dir, link)))
	}
	p.start()
	const refusal = "outside the project"
	for _, dir := range []string{"../outside", "link", filepath.ToSlash(outside)} {
		for _, path := range []string{"cassette", "cassette/line", "cassette/scan"} {
			p.api(path+"?line=1&name="+dir, "", 400, refusal)
		}
		p.api("run", `{"mode":"live","paths":["`+dir+`/flow.yaml"]}`, 400, refusal)
		p.api("run", `{"mode":"record","paths":["flows"],"cassette":"`+dir+`"}`, 400, refusal)
		p.api("resend/review", `{"to":"dev","line":1,"cassette":"`+dir+`"}`, 400, refusal)
	}
	p.api("traffic/save", `{"id":"a"}`, 400, refusal)
	p.api("project", "", 200, `"cassettes":["cassettes/cassette.jsonl"]`)
}

func TestProtectionAndMasksCannotBeLifted(t *testing.T) {
	const written = "sk-live-51f0c9a7e2d84b36"
	p := newProject(t)
	p.write("reprise.yaml", "run: { mask: false, env: local }")
	p.write("environments/prod.yaml", "$protected: true\nshop: '{{env.SHOP_URL}}'")
	p.write("key.yaml", `{name: key, steps: [{name: a, request: {method: POST, url: "{{shop}}/login", headers: {Authorization: Bearer `+written+
		`}, body: {note: "{{env.SHOP_ADMIN_PASSWORD}}"}}, assert: {status: 418}}]}`)
	p.write(".reprise/history/2026-01-02.jsonl", `{"v":1,"runId":"old","flow":"f","step":"s","startedAt":"2026-01-02T03:04:05.000Z","durationMs":1,"status":"passed",`+
		`"request":{"method":"GET","url":"/","headers":{"Authorization":"Bearer `+written+`"}}}`+"\n")
	p.start()
	p.api("run", `{"mode":"live","paths":["key.yaml"],"env":"prod"}`, 200, "protected", `"status":"error"`)
	p.api("run", `{"mode":"live","paths":["key.yaml"],"env":"prod","allowProtected":true}`, 400, "unknown field")
	p.api("run", `{"mode":"live","paths":["key.yaml"],"noMask":true}`, 400, "unknown field")
	if n := p.requests.Load(); n != 0 {
		t.Errorf("sent %d requests", n)
	}
	shown := p.api("run", `{"mode":"live","paths":["key.yaml"]}`, 200, `Authorization: Bearer ***`, "***env.SHOP_ADMIN_PASSWORD***") + p.api("history/run?id=old", "", 200, "***")
	if strings.Contains(shown, written) || strings.Contains(shown, adminPassword) {
		t.Errorf("a secret is in %s", shown)
	}
}

func TestOldHistoryIsMaskedAsAWhole(t *testing.T) {
	const start = `{"v":1,"runId":"old","flow":"f","startedAt":"2026-01-02T03:04:05.000Z","durationMs":1,"status":"failed",`
	p := newProject(t)
	p.write(".reprise/history/2026-01-02.jsonl", start+`"step":"a","request":{"method":"GET","url":"/keys/clear-51f0c9a7"}}`+"\n"+
		start+`"step":"b","response":{"status":200,"body":{"access_token":"clear-51f0c9a7"}},"assertions":[{"ok":false,"kind":"body.equals",`+
		`"expected":{"password":"clear-7e2d84b3"},"actual":{"password":"***env.PASSWORD***"},"message":"want clear-7e2d84b3"}]}`+"\n")
	shown := p.start().api("history/run?id=old", "", 200, `"url":"/keys/***access_token***"`, `"message":"want ***password***"`, "***env.PASSWORD***")
	if strings.Contains(shown, "clear-") {
		t.Errorf("a secret is in %s", shown)
	}
}

func TestADriftWithWritesWaitsForAYes(t *testing.T) {
	p := newProject(t).withAWrite().start()
	offer := p.api("drift", `{"to":"dev","writes":true}`, 200, `"id"`)
	p.api("drift/confirm", `{"id":"other"}`, 400, "nothing was sent")
	if n := p.requests.Load(); n != 0 {
		t.Fatalf("sent %d requests before the yes", n)
	}
	p.api("drift/confirm", offer, 200, `"checkpoint":"restored"`)
	p.api("drift/confirm", offer, 400, "nothing was sent")
	if n := p.requests.Load(); n != 1 {
		t.Errorf("sent %d requests, want 1", n)
	}
}

func TestAReviewSendsWhatItShowedOnce(t *testing.T) {
	p := newProject(t).start()
	var review struct{ ID string }
	must(0, json.Unmarshal([]byte(p.api("resend/review", `{"cassette":"cassettes","line":1,"to":"dev"}`, 200, `/me"`)), &review))
	p.write("cassettes/cassette.jsonl", strings.Replace(p.read("cassettes/cassette.jsonl"), "/me", "/products", 1))
	id := `{"id":"` + review.ID + `"}`
	p.api("resend/send", `{"id":"other"}`, 400, "review the request again")
	p.api("resend/send", id, 200, `"new":{"status":401`)
	p.api("resend/send", id, 400, "review the request again")
	p.api("resend/review", `{"cassette":"cassettes","line":1,"to":"prod"}`, 400, "prod")
	p.api("audit", "", 200, `"path":"/me"`, `"status":"answered"`, `"status":"refused"`, `"name":"ui"`)
	if n := p.requests.Load(); n != 1 {
		t.Errorf("sent %d requests, want 1", n)
	}
}

func TestAChangedCassetteIsReadAgain(t *testing.T) {
	p := newProject(t).start()
	line, _, _ := strings.Cut(p.read("cassettes/cassette.jsonl"), "\n")
	for _, n := range []int{2, 3} {
		p.write("grows.jsonl", strings.Repeat(line+"\n", n))
		p.api("cassette?name=grows.jsonl&status=4xx", "", 200, fmt.Sprintf(`"total":%d,"matched":%d`, n, n))
	}
}

func TestConfigGivesDefaultsAndTheBrowserGetsTheLink(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it stands in for xdg-open")
	}
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	port := socket.Addr().(*net.TCPAddr).Port
	p := newProject(t)
	p.write("reprise.yaml", fmt.Sprintf("ui: { port: %d, host: localhost }", port))
	if out, _ := p.command("ui", "-H", "127.0.0.1").CombinedOutput(); !strings.Contains(string(out), fmt.Sprintf("cannot listen on 127.0.0.1:%d", port)) {
		t.Errorf("on the config's port, which is taken: %s", out)
	}
	socket.Close()

	reader, writer, err := os.Pipe()
	must(0, err)
	defer reader.Close()
	must(0, os.WriteFile(filepath.Join(p.dir, "xdg-open"), []byte("#!/bin/sh\necho \"$1\" >&3\n"), 0o755))
	cmd := p.command("ui", "--port", "0", "--json")
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, "PATH="+p.dir), []*os.File{writer}
	link, opened := p.launch(cmd), ""
	writer.Close()
	must(0, reader.SetReadDeadline(time.Now().Add(time.Minute)))
	if must(fmt.Fscanln(reader, &opened)); opened != link || !strings.HasPrefix(link, "http://localhost:") {
		t.Errorf("printed %s, and opened %s", link, opened)
	}
}
