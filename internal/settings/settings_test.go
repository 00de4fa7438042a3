package settings

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

func parse(text string) *yamlfile.File { return yamlfile.Parse("a.yaml", []byte(text)) }

func TestHTTP(t *testing.T) {
	file := parse("{followRedirects: false, maxRedirects: 0, cookies: , maxResponseBytes: 1e3, proxy: p}")
	got, m := HTTP(file.Root(), "proxy")
	want := model.HTTP{FollowRedirects: new(false), MaxRedirects: new(0), MaxResponseBytes: new(int64(1000))}
	if !reflect.DeepEqual(got, want) || m.Get("proxy").Value() != "p" || file.Problems() != nil {
		t.Errorf("got %+v, problems %v", got, file.Problems())
	}
}

func TestReplay(t *testing.T) {
	for text, want := range map[string]model.Replay{
		"match: sequence, body,body":                       {Match: []string{"sequence", "body"}},
		"{match: [sorted-query], streams: true}":           {Match: []string{"sorted-query"}, Streams: new(true)},
		"{match: [], ignoreQuery: [], ignoreFields: [at]}": {Match: []string{}, IgnoreQuery: []string{}, IgnoreFields: []string{"at"}},
		"match:": {},
	} {
		file := parse(text)
		if got := Replay(file.Root()); !reflect.DeepEqual(got, want) || file.Problems() != nil {
			t.Errorf("%s: got %+v, problems %v", text, got, file.Problems())
		}
	}
}

func TestAuth(t *testing.T) {
	for text, want := range map[string]string{
		"none":                                "none",
		"basic: {password: 007, username: u}": "basic username=u password=007",
		"oauth2: {grant: client_credentials, tokenUrl: t, clientId: i, clientSecret: '{{s}}', audience: a}": "oauth2 tokenUrl=t clientId=i clientSecret={{s}} audience=a",
	} {
		file := parse(text)
		auth := Auth(file.Root())
		got := auth.Kind
		for _, field := range auth.Fields {
			got += fmt.Sprintf(" %s=%s", field.Name, field.Value.Source())
		}
		if got != want || file.Problems() != nil {
			t.Errorf("%s: got %s, problems %v", text, got, file.Problems())
		}
	}
}

func TestProblems(t *testing.T) {
	for text, want := range map[string]string{
		"http: {tls: {}}":                 "1:8: a flow cannot set http.tls (move it to reprise.yaml, under http)",
		"http: {maxRedirects: 101}":       `1:22: "maxRedirects" must be a whole number from 0 to 100`,
		"replay: {match: 'body, sorted'}": `1:24: unknown match rule "sorted" (the rules are exact, sequence, body, sorted-query)`,
		"auth: bearer":                    `1:7: auth must be none, or a map with one of basic, bearer and oauth2 (for example, bearer: {token: "{{env.TOKEN}}"})`,
		"auth: {}":                        `1:1: "auth" needs one of basic, bearer, oauth2`,
		"auth: {basic: {username: u}}":    `1:8: "basic" lacks the key "password"`,
		"auth: {oauth2: {grant: password, tokenUrl: t, clientId: i, clientSecret: s}}": `1:24: "grant" must be one of client_credentials`,
	} {
		file := parse(text)
		m := file.Root().Map("http", "replay", "auth")
		HTTP(m.Get("http"))
		Replay(m.Get("replay"))
		Auth(m.Get("auth"))
		if got := file.Problems().Error(); got != "a.yaml:"+want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}
