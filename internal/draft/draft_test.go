package draft_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/weburl"
	"github.com/reprise/reprise/runner"
)

type transport func(*http.Request)

func (see transport) RoundTrip(r *http.Request) (*http.Response, error) {
	see(r)
	return &http.Response{StatusCode: 204, Body: http.NoBody, Request: r}, nil
}

// In drawn text, slotMark stands for a slot, which gives slotValue.
const slotMark, slotValue = "\uE000", "slot value/&1"

func tricky() *rapid.Generator[string] {
	pieces := strings.Split(`{|{{|}}|}|<<|>>|<|{{env.X}}|<<a>>|{{= 1 }}|***|***env.X***|'|"|\|#| #|: |- |? |&a|*a|!|%|@|,|[| |`+
		"\n|\r\n|\t|\x00|\x7f|\u0085|\u2028|\uFEFF|\uFDD0|é|😀|null|~|true|no|007|1.10|1e999|0o7|0x1F|.inf|2026-01-02|---|a|$0|"+slotMark, "|")
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(drawn []string) string { return strings.Join(drawn, "") })
}

func drawJSON(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case kind == 0 && depth < 3:
		return []any{drawJSON(t, depth+1), []any{}, &jsonv.Object{}}
	case kind == 1 && depth < 3 || depth == 0:
		return jsonv.NewObject([]jsonv.Member{{Key: tricky().Draw(t, "key"), Value: drawJSON(t, depth+1)}, {Key: "a", Value: drawJSON(t, depth+1)}})
	case kind == 2:
		return rapid.SampledFrom([]any{nil, true, jsonv.Number("1.50"), jsonv.Number("-0"), jsonv.Number("1E400"), jsonv.Number("9007199254740993")}).Draw(t, "scalar")
	}
	return tricky().Draw(t, "text")
}

func TestWrittenFlowSendsTheSameRequest(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := &draft.Flow{Name: "n" + tricky().Draw(t, "name")}
		slotted := func(text string) string { return strings.ReplaceAll(text, slotMark, f.Env("SLOT")) }
		filled := func(text string) string { return strings.ReplaceAll(text, slotMark, slotValue) }
		text, name := tricky().Draw(t, "text"), "n"+strings.ReplaceAll(tricky().Draw(t, "field"), slotMark, "")
		header := strings.Map(func(r rune) rune { return max(r, ' ') }, strings.ReplaceAll(text, "\x7f", ""))
		r := &draft.Request{Method: "POST", URL: "http://api.test/?q=" + f.Encode(slotted(text))}
		r.Headers.Add("X-Text", slotted(header))
		contentType, want := rapid.SampledFrom([]string{"text/plain", "application/json", draft.FormType}).Draw(t, "type"), ""
		switch r.Headers.Add("Content-Type", contentType); contentType {
		case "text/plain":
			r.Body, want = slotted(text), filled(text)
		case "application/json":
			body := jsonv.Compact(drawJSON(t, 0))
			r.Body, want = slotted(body), filled(body)
		default:
			r.Body, want = f.Encode(name)+"="+f.Encode(slotted(text)), weburl.FormEncode([]weburl.Pair{{Name: name, Value: filled(text)}})
		}
		f.Steps = []draft.Step{{Name: name, Request: r, Status: []string{"204"}}}

		written, _, err := f.YAML()
		path := filepath.Join(dir, "flow.yaml")
		if err != nil || os.WriteFile(path, []byte(written), 0o600) != nil {
			t.Fatal("not written:", err)
		}
		loaded, err := flow.Load(path, dir)
		if err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		var got []string
		run := runner.Runner{Root: dir, LookupEnv: func(name string) (string, bool) { return slotValue, name == "SLOT" }, Transport: transport(func(sent *http.Request) {
			var body bytes.Buffer
			if sent.Body != nil {
				_, _ = io.Copy(&body, sent.Body)
			}
			got = []string{sent.URL.Query().Get("q"), sent.Header.Get("X-Text"), sent.Header.Get("Content-Type"), body.String()}
		})}
		if _, err := run.Run(t.Context(), runner.Job{Flow: loaded}); err != nil {
			t.Fatal(err)
		}
		if want := []string{filled(text), strings.Trim(filled(header), " "), contentType, want}; !slices.Equal(got, want) {
			t.Fatalf("sent %q, want %q, from\n%s", got, want, written)
		}
	})
}

func TestEnvName(t *testing.T) {
	for name, want := range map[string]string{
		"x-api-key": "API_KEY", "newPassword": "API_NEW_PASSWORD", "XSRFToken": "API_XSRF_TOKEN", "pwd": "API_PWD", "鍵": "API_VALUE",
	} {
		if got := draft.EnvName("API", name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
