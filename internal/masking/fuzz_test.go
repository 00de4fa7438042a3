package masking_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
)

// FuzzMask takes any text and any secret: JSON stays valid.
func FuzzMask(f *testing.F) {
	f.Add(`{"token":"a\u0041","n":[1234,"{\"pin\":\"1234\"}"]}`, "1234")
	f.Add("https://u:p@h/?sig=a%2F&amp;x=***env.X***", "a/&x")
	f.Add("<input name=pin value='1'><pin><![CDATA[x]]></pin>\nCookie: a=b, c=d\npin: {{ a }}", jwt)
	f.Add("form-data; name=\"pin\"\r\n\r\n"+pem, "Basic dTpw")
	f.Add(`[{"name":"pin","value":"\ud83d\ude00"},{"Cookie":"a=\"b\""},"cGluPTEyMzQ1Njc4OQ==",-1.5e3]`, `1.5e`)
	f.Fuzz(func(t *testing.T, text, secret string) {
		m := masking.New(masking.Rules{})
		m.AddEnv("S", secret)
		msg := masking.Message{
			URL:    text,
			Header: http.Header{"Content-Type": {"application/json"}, "Set-Cookie": {text}, "Authorization": {text}},
			Body:   text,
			Spots:  []masking.Spot{{Name: "spot", Value: secret}},
		}
		m.Scan(&msg)
		m.Excerpt(text)
		m.Mask(&msg)
		if jsonv.Valid(text) && !jsonv.Valid(msg.Body) {
			t.Errorf("%q became %q", text, msg.Body)
		}
	})
}

// FuzzHunt plants a known secret, in one of its spellings, inside any text.
func FuzzHunt(f *testing.F) {
	const secret = "Zq7wXj/9 +kLm4Vt"
	spellings := []string{secret, url.QueryEscape(secret), url.PathEscape(url.PathEscape(secret)), `Zq7wXj\/9 \u002bkLm4Vt`, "Zq7wXj&sol;9 &#43;kLm4Vt"}
	masks := regexp.MustCompile(`\*{3}[\w.-]+\*{3}`) // a name may hold a piece of it: see docs/masking.md
	types := []string{"", "application/json", "text/html", "text/javascript", "application/x-www-form-urlencoded", "text/event-stream"}
	for i, text := range []string{
		`{"a":["@"],"token":"abcdefgh","b":"{\"@\":1}"}`, "data: {\"pin\":\"@\"}\n\n[1]\n@", "https://u:@/?sig=1&a=@#b", "***@*** ***env.S***",
		`<a pin='@'><script>f("@")</script><meta name=csrf content=@>`, "Cookie: a=@; b=c\n" + pem + "@" + jwt,
	} {
		f.Add(text, uint8(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, spelling, kind uint8) {
		if strings.Contains(text, "Zq") || strings.Contains(text, "Vt") {
			return
		}
		text = strings.ReplaceAll(text, "@", spellings[int(spelling)%len(spellings)])
		m := masking.New(masking.Rules{})
		m.AddEnv("S", secret)
		msg := masking.Message{URL: text, Body: text, Header: http.Header{"Content-Type": {types[int(kind)%len(types)]}, "Cookie": {text}}}
		scanned, excerpt := fmt.Sprint(m.Scan(&msg)), m.Excerpt(text)
		if strings.Contains(scanned, secret) {
			t.Fatalf("the scan of %q gives %s", text, scanned)
		}
		m.Mask(&msg)
		for _, got := range []string{msg.URL, msg.Body, msg.Header.Get("Cookie"), excerpt} {
			if rest := masks.ReplaceAllString(got, ""); strings.Contains(rest, "Zq7wXj") || strings.Contains(rest, "kLm4Vt") {
				t.Fatalf("%q became %q", text, got)
			}
		}
	})
}

// If each value cost a search of the rest of its line, these would take many minutes.
func TestLongLinesOfCredentials(t *testing.T) {
	const count = 100_000
	m := masking.New(masking.Rules{})
	msg := masking.Message{Header: http.Header{"Set-Cookie": {strings.Repeat("a=b, ", count) + "a=b"}}}
	if m.Mask(&msg); msg.Header.Get("Set-Cookie") != strings.Repeat("a=***cookie.a***, ", count)+"a=***cookie.a***" {
		t.Errorf("got %.80s", msg.Header.Get("Set-Cookie"))
	}
	if got := m.Excerpt(strings.Repeat("{pin: 1},", count)); got != strings.Repeat("{pin: ***pin***},", count) {
		t.Errorf("got %.80s", got)
	}
}
