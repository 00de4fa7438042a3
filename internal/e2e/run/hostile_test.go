package run

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

const hostileFlow = `
name: "hostile \e[31m]]> # SKIP"
steps:
  - name: "text\nok 7"
    continueOnError: true
    request: {method: GET, url: "{{env.URL}}/text"}
    assert: {status: 200, bodyText: {equals: "a\nb"}, headers: [{name: x-note, equals: a}]}
  - name: binary
    continueOnError: true
    request: {method: GET, url: "{{env.URL}}/binary"}
    assert: {status: 200, bodyText: {contains: zzz}}
  - name: json
    continueOnError: true
    request: {method: GET, url: "{{env.URL}}/json"}
    capture: {note: $.note}
    assert: {body: [{path: $, equals: {}}], bodySchema: {additionalProperties: false}}
  - name: sent back
    request: {method: GET, url: "{{note}}", headers: {X-Note: "{{note}}"}}
`

func TestHostileBytesStayText(t *testing.T) {
	const hostile = "\x1b[2J\x1b]0;title\a\u009b\u202e\ufffe]]></failure>&\r\nok 9 - forged\nBail out!\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Note", "\xff\x9b\u202e]]>\t<")
		w.Header().Set("Content-Type", map[string]string{"/text": "text/plain", "/json": "application/json"}[r.URL.Path])
		w.WriteHeader(http.StatusTeapot)
		quoted, _ := json.Marshal(hostile + "\x00")
		_, _ = io.WriteString(w, map[string]string{
			"/text": hostile, "/binary": "\x00\xff\xfe" + hostile,
			"/json": `{"note":` + string(quoted) + `,` + string(quoted) + `:"\ud800"}`,
		}[r.URL.Path])
	}))
	defer server.Close()
	p := newProject(t, map[string]string{"f.yaml": hostileFlow}, "URL="+server.URL)

	steering := regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}\x{fffe}]|(?m)^(ok 9|Bail)`)
	harmless := func(what, text string) {
		if !utf8.ValidString(text) || steering.MatchString(text) {
			t.Errorf("%s holds %q, or is not UTF-8: %q", what, steering.FindString(text), text)
		}
	}
	for _, mode := range []string{"--no-mask", "--record=tape", "--replay=tape"} {
		text := p.exits(3, p.command("run", "f.yaml", mode, "--verbose", "--curl", "--report", "junit,tap"))
		p.contains(text.stdout.String(), "0 passed, 3 failed, 1 error")
		junit, tap := p.read("reprise-report.xml"), p.read("reprise-report.tap")
		harmless(mode+" text", text.stdout.String()+text.stderr.String())
		harmless(mode+" JUnit", junit)
		harmless(mode+" TAP", tap)

		var suites struct {
			Failures []string `xml:"testsuite>testcase>failure"`
			Errors   []string `xml:"testsuite>testcase>error"`
		}
		if p.check(xml.Unmarshal([]byte(junit), &suites)); len(suites.Failures) != 3 || len(suites.Errors) != 1 {
			t.Errorf("%s: want 3 failures and 1 error in %s", mode, junit)
		}
		if rest := regexp.MustCompile(`(?m)^(# .*|not ok [1-4] - ([^#\n]|\\#)*)\n`).ReplaceAllString(tap, ""); rest != "TAP version 13\n1..4\n" {
			t.Errorf("%s: TAP has %q besides its tests and comments", mode, rest)
		}

		report := p.exits(3, p.command("run", "f.yaml", mode, "--json")).stdout.String()
		harmless(mode+" JSON", report)
		for line := range strings.Lines(report + p.read(".reprise/history/*.jsonl")) {
			if !json.Valid([]byte(line)) || !utf8.ValidString(line) {
				t.Errorf("%s: not JSON: %q", mode, line)
			}
		}
	}
	harmless("history", p.exits(0, p.command("history")).stdout.String())
}
