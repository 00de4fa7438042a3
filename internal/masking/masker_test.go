package masking_test

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/masking"
)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestAddEnv(t *testing.T) {
	m := masking.New(masking.Rules{Keep: []string{"region", "env.ZONE"}})
	for _, tc := range []struct {
		name, value string
		want        bool
	}{
		{"USER", "admin", true},
		{"SAME", "admin", true},
		{"SHORT", "äöü", false},
		{"REGION", "eu-west-1", false},
		{"ZONE", "zone-b", false},
		{"PADDED", " padded\n", true},
		{"DB", "postgres://app:db-pass-99@db/shop", true},
		{"AUTH", "Bearer inner-token", true},
		{"ACCOUNT", `{"id":"robot","client_secret":"from-the-file"}`, true},
	} {
		equal(t, m.AddEnv(tc.name, tc.value), tc.want)
	}
	equal(t, m.Fork().Hunt("/admin äöü eu-west-1 zone-b padded db-pass-99 inner-token from-the-file robot"),
		"/***env.USER*** äöü eu-west-1 zone-b ***env.PADDED*** ***env.DB.password*** ***env.AUTH.token*** ***env.ACCOUNT.client_secret*** robot")
	equal(t, m.Keeps("env.Region"), true)
	equal(t, m.Keeps("ZONE"), false)
}

func TestForksShareSecretsAndNumberAlone(t *testing.T) {
	root := masking.New(masking.Rules{})
	a, b := root.Fork(), root.Fork()
	equal(t, a.Add("token", "first-secret"), "***token***")
	equal(t, a.Add("token", "second-secret"), "***token.2***")
	equal(t, a.Add("other", "first-secret"), "***token***")
	equal(t, a.Add("token", "***token.2***"), "***token.2***")
	equal(t, a.Add("token", ""), "")
	equal(t, b.Hunt("second-secret first-secret"), "***token*** ***token.2***")
	// A flow's masks do not depend on which flow ran first.
	equal(t, root.Fork().Add("sha1", "first-secret"), "***sha1***")
}

func TestShortSecrets(t *testing.T) {
	root := masking.New(masking.Rules{})
	m := root.Fork()
	equal(t, m.Add("pin", "4821"), "***pin***")
	equal(t, m.Hunt("room 4821"), "room 4821")
	got, _ := m.Known("4821")
	equal(t, got, "***pin***")
	_, ok := root.Known("4821")
	equal(t, ok, false)
}

func TestHugeValueIsMaskedButNotHunted(t *testing.T) {
	m, huge := masking.New(masking.Rules{}), strings.Repeat("a", 64<<10+1)
	equal(t, m.Text(`{"token":"`+huge+`"}`), `{"token":"***token***"}`)
	equal(t, len(m.Hunt(huge)), len(huge))
}

func TestWithin(t *testing.T) {
	root := masking.New(masking.Rules{})
	m := root.Fork()
	m.Text(`{"password":"pw-0b1c2d3e"}`)
	equal(t, m.Within("0b1c2d3e"), true)
	equal(t, m.Within("0b1c2d3f"), false)
	equal(t, m.Within(""), false)
	equal(t, root.Within("0b1c2d3e"), false)
}

func TestAdopt(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.Adopt(`{"sha1":"***sha1***","a":"***token***","b":"***token.3***"}`)
	equal(t, m.Text("?token=***sha1***&token=one&token=two"), "?token=***sha1***&token=***token.2***&token=***token.4***")
}

func TestMasksAreNotMaskedAgain(t *testing.T) {
	m := masking.New(masking.Rules{Patterns: []*regexp.Regexp{regexp.MustCompile(`BASE_\w+`)}})
	m.AddEnv("WORD", "token")
	m.AddEnv("PASS", "hunter22")
	m.AddEnv("NAMED", "my_password")
	m.AddEnv("STARS", "ab***cd")
	m.Add("token", "some-value")
	for text, want := range map[string]string{
		"***env.BASE_URL***/x?pwd=***token***": "",
		"?pwd=***&pin=***derived.1a2b***":      "",
		"?pwd=%2A%2A%2Aenv.X%2A%2A%2A":         "",
		`{"***token***":"plain"}`:              "",
		"?pwd=ab-***env.X***-tail99":           "?pwd=ab-***env.X******pwd***",
		"***hunter22***":                       "******env.PASS******",
		"***my_password***":                    "******env.NAMED******",
		"ab***cd":                              "***env.STARS***",
		"***bold***token***":                   "",
	} {
		if want == "" {
			want = text
		}
		equal(t, m.Text(text), want)
		equal(t, m.Text(want), want)
	}
}

func TestJSONIsNotDamaged(t *testing.T) {
	m := masking.New(masking.Rules{})
	for name, value := range map[string]string{
		"N": "12345678", "T": "true", "E": "nabc", "A": "left-middle", "B": "middle-right", "S": `x","y`, "D": `{"d":[1]}`,
	} {
		m.AddEnv(name, value)
	}
	for text, want := range map[string]string{
		`{ "a" : 12345678,` + "\n" + `"b":123456789, "c":true}`: `{ "a" : "***env.N***",` + "\n" + `"b":123456789, "c":true}`,
		`["a\nabc"]`:                     `["a***env.E***"]`,
		`{"12345678":"true"}`:            `{"***env.N***":"***env.T***"}`,
		`["left-middle-right"]`:          `["***env.A******env.B***"]`,
		`["ax","yb"]`:                    `["a***env.S***","***env.S***b"]`,
		`{"in":"{\"n\":12345678}"}`:      `{"in":"{\"n\":\"***env.N***\"}"}`,
		`{"in":"{\"d\":[1]}"}`:           `{"in":"***env.D***"}`,
		`{"d":[1]}`:                      `{"***env.D***":["***env.D***"]}`,
		"[12345678]\n[true]\n":           "[\"***env.N***\"]\n[true]\n",
		"id: true\ndata: [12345678]\n\n": "id: ***env.T***\ndata: [\"***env.N***\"]\n\n",
		"\uFEFF[12345678]":               "\uFEFF[\"***env.N***\"]",
		"12345678":                       "***env.N***",
	} {
		equal(t, m.Hunt(text), want)
	}
	msg := masking.Message{Header: http.Header{"content-type": {"application/json"}}, Body: "12345678"}
	m.Mask(&msg)
	equal(t, msg.Body, `"***env.N***"`)
}

func TestMask(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("FORMAT", "json")
	sent := http.Header{
		"Content-Type":  {"application/json; profile=json"},
		"authorization": {"Basic YW5uOm9wZW4tc2VzYW1l"},
		"Accept":        {"*/*"},
	}
	before := sent.Clone()
	request := masking.Message{URL: "/users/later-token", Header: sent}
	response := masking.Message{
		Header: http.Header{"Set-Cookie": {"sid=abc12345xyz; Path=/", "theme=darkmode"}, "X-later-token": {"1"}},
		Body:   `{"token":"later-token","echo":"open-sesame abc12345xyz darkmode"}`,
	}
	m.Mask(&request, &response)
	want := []masking.Message{{
		URL: "/users/***token***",
		Header: http.Header{
			"Content-Type":  {"application/json; profile=***env.FORMAT***"},
			"authorization": {"Basic ***authorization***"},
			"Accept":        {"*/*"},
		},
	}, {
		Header: http.Header{"Set-Cookie": {"sid=***cookie.sid***; Path=/", "theme=***cookie.theme***"}, "X-***token***": {"***secret***"}},
		Body:   `{"token":"***token***","echo":"***basic_password*** ***cookie.sid*** darkmode"}`,
	}}
	if got := []masking.Message{request, response}; !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
	if !reflect.DeepEqual(sent, before) {
		t.Errorf("the header that was sent became %v", sent)
	}
}

func TestPlusInQuery(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("KEY", "ab+cd/ef")
	equal(t, m.Text("?token=ab+cd/ef&password=two+words%2B1"), "?token=***env.KEY***&password=***password***")
	equal(t, m.Hunt("two words+1"), "***password***")
}

func TestSpots(t *testing.T) {
	m := masking.New(masking.Rules{})
	msg := masking.Message{
		Header: http.Header{"X-Code": {"42"}, "Content-Length": {"42"}},
		Body:   `{"code":42,"n":42,"x":{"code":["42","420"]},"text":"say\nab, not abc"}`,
		Spots:  []masking.Spot{{Name: "c", Field: "code", Value: "42"}, {Name: "w", Value: "ab"}},
	}
	m.Mask(&msg)
	equal(t, msg.Body, `{"code":"***c***","n":42,"x":{"code":["***c***","420"]},"text":"say\n***w***, not abc"}`)
	equal(t, fmt.Sprint(msg.Header), "map[Content-Length:[42] X-Code:[***c***]]")
	equal(t, m.Text(`{"code":42}`), `{"code":42}`)
}

func TestRules(t *testing.T) {
	m := masking.New(masking.Rules{
		Fields:   []string{"SSN", "both"},
		Headers:  []string{"x-tenant"},
		Keep:     []string{"id_token", "X-Api-Key", "lang", "both"},
		Patterns: []*regexp.Regexp{regexp.MustCompile(`/hook/(\w+)`), regexp.MustCompile(`^ACME-\d+$`)},
	})
	msg := masking.Message{
		URL:    "/hook/abcdefgh?id_token=visible",
		Header: http.Header{"X-Tenant": {"t1"}, "X-Api-Key": {"visible"}, "Cookie": {"lang=en; a=b"}},
		Body:   `{"ssn":123,"both":"visible","id_token":"` + jwt + `","l":"ACME-1","echo":"abcdefgh"}`,
	}
	m.Mask(&msg)
	equal(t, msg.URL, "/hook/***pattern***?id_token=visible")
	equal(t, fmt.Sprint(msg.Header), "map[Cookie:[lang=en; a=***cookie.a***] X-Api-Key:[visible] X-Tenant:[***x-tenant***]]")
	equal(t, msg.Body, `{"ssn":"***ssn***","both":"visible","id_token":"`+jwt+`","l":"***pattern.2***","echo":"***pattern***"}`)
	equal(t, m.CredentialHeader("X-TENANT"), true)
	equal(t, m.CredentialHeader("x-api-key"), false)
}

func TestExcerpt(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("KEY", "known-value")
	m.Add("code", "77")
	m.Text(`{"password":"password"}`)
	for line, want := range map[string]string{
		"  password: open sesame # note":                           "  password: ***password*** # note",
		`  "api_key": "a\"b",`:                                     `  "api_key": "***api_key***",`,
		"body: {user: ann, password: pw, n: 1}":                    "body: {user: ann, password: ***password***, n: 1}",
		"  Authorization: Bearer abc":                              "  Authorization: Bearer ***Authorization***",
		"export DB_PASSWORD=a b":                                   "export DB_PASSWORD=***DB_PASSWORD***",
		"url: http://u:pw@h/?token=abc&n=1":                        "url: http://***username***:***password***@h/?token=***token***&n=1",
		"ann,77,770,known-value":                                   "ann,***code***,770,***env.KEY***",
		`x: "{{ base64('known-value') }}"`:                         `x: "{{ base64('***env.KEY***') }}"`,
		`  password: "{{ env.P }}-literal"`:                        `  password: "{{ env.P }}***password***"`,
		`{headers: {Authorization: Bearer abc}, url: "{{u}}/a"}`:   `{headers: {Authorization: Bearer ***Authorization***}, url: "{{u}}/a"}`,
		`{headers: {Authorization: "Bearer abc"}, url: "{{u}}/a"}`: `{headers: {Authorization: "Bearer ***Authorization***"}, url: "{{u}}/a"}`,
		`{"Authorization": "Bearer abc", "Accept": "a/b"}`:         `{"Authorization": "Bearer ***Authorization***", "Accept": "a/b"}`,
		`{password: first{{ f(1, 2) }}-literal, n: 1}`:             `{password: ***password***{{ f(1, 2) }}***password***, n: 1}`,
		`  Authorization: "Bearer {{ token }}"`:                    "",
		`  url: "{{base}}/?token={{ a ?? b }}&n=1"`:                "",
		"  token: $.data.token":                                    "",
		"  token: <<env.TOKEN>>":                                   "",
		"  token: {path: $.sha1, secret: true}":                    "",
		"  password: |":                                            "",
		"  password:":                                              "",
		"  - path: $.items[77]":                                    "",
		`  if: token == "x"`:                                       "",
	} {
		if want == "" {
			want = line
		}
		equal(t, m.Excerpt(line), want)
	}
	equal(t, m.Hunt("open sesame"), "open sesame")
}

func TestHolds(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("KEY", "clé-4")
	for data, want := range map[string]bool{
		"\x89PNG\x00clé-4\xff":             true,
		"\xffc\x00l\x00\xe9\x00-\x004\x00": true,
		"\x00c\x00l\x00\xe9\x00-\x004":     true,
		"\xffY2zDqS00":                     true,
		"\xff" + jwt:                       true,
		"\x89PNG\x00clé-5\xff":             false,
	} {
		if got := m.Holds([]byte(data)); got != want {
			t.Errorf("Holds(%q) = %v", data, got)
		}
	}
}

func TestLate(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("USER", "admin")
	for i := range 1000 {
		m.Fork().Text(fmt.Sprintf(`{"token":"token-%06d"}`, i))
	}
	equal(t, m.Late(), 0)

	stored := m.Hunt("/admin-was-here-first")
	m.Fork().Add("token", "admin-was-here-first")
	equal(t, m.Late(), 1)
	equal(t, m.Hunt(stored), "/***env.USER******token***")
}

func TestScan(t *testing.T) {
	m := masking.New(masking.Rules{})
	m.AddEnv("KEY", "known-value")
	msg := masking.Message{
		URL:    "https://h/?api_key=abcdefgh",
		Header: http.Header{"Set-Cookie": {"sid=abc; Path=/"}, "Via": {"known-value"}},
		Body: `{"user":{"password":"pw"},"list":[0,{"a b":"/x?token=t"}],"` + jwt + `":{"otp":"1"},` +
			`"known-value":{"pin":"1"},"token":"***sha1***"}`,
	}
	want := []masking.Finding{
		{"url query api_key", "credential"},
		{"header set-cookie sid", "cookie"},
		{"header via", "known secret"},
		{"body $.user.password", "credential"},
		{`body $.list[1]["a b"] query token`, "credential"},
		{"body $.*", "JWT"},
		{"body $.*.otp", "credential"},
		{`body $["***"]`, "known secret"},
		{"body $.***.pin", "credential"},
	}
	if got := m.Scan(&msg); !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
	equal(t, m.Hunt("abcdefgh"), "abcdefgh")
	m.Mask(&msg)
	equal(t, len(masking.New(masking.Rules{}).Scan(&msg)), 0)
}

func TestConcurrentUse(t *testing.T) {
	root := masking.New(masking.Rules{})
	var wg sync.WaitGroup
	for i := range 8 {
		m := root
		if i%2 == 0 {
			m = root.Fork()
		}
		wg.Go(func() {
			for j := range 100 {
				secret := fmt.Sprintf("secret-%d-%03d", i, j)
				if got := m.Text(`{"token":"` + secret + `","again":"` + secret + `"}`); strings.Contains(got, secret) {
					t.Errorf("got %s", got)
				}
				equal(t, m.Within(secret), true)
			}
		})
	}
	wg.Wait()
}
