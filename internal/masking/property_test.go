package masking_test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/masking"
)

// TestMain fixes the seed; -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func inJSON(s string) string { return quote(s)[1 : len(quote(s))-1] }

func each[T any](format string, units []T) string {
	var out strings.Builder
	for _, unit := range units {
		fmt.Fprintf(&out, format, unit)
	}
	return out.String()
}

var escapers = []func(string) string{
	url.PathEscape,
	html.EscapeString,
	inJSON,
	func(s string) string { return strings.ReplaceAll(inJSON(s), "/", `\/`) },
	func(s string) string { return each("%%%02x", []byte(s)) },
	func(s string) string { return each(`\u%04X`, utf16.Encode([]rune(s))) },
	func(s string) string { return each("&#x%x;", []rune(s)) },
	func(s string) string { return each("&#%d;", []rune(s)) },
}

var secrets = rapid.StringOfN(rapid.RuneFrom([]rune("abnuXZ0149 +/%&;#=\"\\'<>$?\n\té😀")), 8, 40, -1).
	Filter(func(s string) bool { return strings.TrimSpace(s) == s })

// escaped draws up to three layers of escaping over s.
func escaped(t *rapid.T, s string, layers int) string {
	for range rapid.IntRange(0, layers).Draw(t, "layers") {
		s = escapers[rapid.IntRange(0, len(escapers)-1).Draw(t, "escaper")](s)
	}
	return s
}

// spelled draws a spelling of secret that holds nothing else.
func spelled(t *rapid.T, secret string) string {
	switch rapid.IntRange(0, 2).Draw(t, "form") {
	case 0:
		return escaped(t, url.QueryEscape(secret), 2)
	case 1:
		secret = base64.StdEncoding.EncodeToString([]byte(secret))
	}
	return escaped(t, secret, 3)
}

func TestNoSpellingSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		m := masking.New(masking.Rules{})
		m.AddEnv("S", secret)
		text := "( " + spelled(t, secret) + " )"
		if got := m.Hunt(text); strings.ReplaceAll(got, "***env.S***", "") != "(  )" {
			t.Fatalf("%s became %s", text, got)
		}
	})
}

func TestNoBitOfBase64Survives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		m := masking.New(masking.Rules{})
		m.Add("s", secret)
		if rapid.Bool().Draw(t, "in JSON") {
			secret = inJSON(secret)
		}
		before, after := rapid.IntRange(0, 70).Draw(t, "before"), rapid.IntRange(0, 5).Draw(t, "after")
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		text := encoding.EncodeToString([]byte(strings.Repeat("~", before) + secret + strings.Repeat("~", after)))
		want := text[:before*8/6] + "***s***" + text[((before+len(secret))*8+5)/6:]
		if len(text) > 64 {
			text = text[:64] + "\r\n" + text[64:]
		}
		if got := strings.ReplaceAll(m.Hunt(text), "\r\n", ""); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestDetectedSecretIsHunted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "k" + secrets.Draw(t, "secret")
		form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
		request := rapid.SampledFrom([]masking.Message{
			{URL: "/?token=" + url.QueryEscape(secret)},
			{URL: "https://" + url.UserPassword("u", secret).String() + "@h"},
			{Header: http.Header{"Authorization": {"Bearer " + secret}}},
			{Header: http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte("u:"+secret))}}},
			{Header: form, Body: "a=1&password=" + url.QueryEscape(secret)},
			{Body: `{"a":[{"clientSecret":` + quote(secret) + `}]}`},
			{Body: `{"a":` + quote(`{"otp":`+quote(secret)+`}`) + `}`},
			{Body: "<password>" + html.EscapeString(secret) + "</password>"},
		}).Draw(t, "request")
		response := masking.Message{Body: "( " + escaped(t, secret, 3) + " )"}
		masking.New(masking.Rules{}).Mask(&response, &request)
		if !strings.HasPrefix(response.Body, "( ***") || !strings.HasSuffix(response.Body, "*** )") {
			t.Fatalf("got %s", response.Body)
		}
	})
}

func documents(depth int) *rapid.Generator[any] {
	leaf := rapid.OneOf(
		secrets.AsAny(),
		rapid.SampledFrom([]any{true, nil, 12345678, -1.5, "", jwt, "/?token=abc&n=1", "Bearer abc"}),
	)
	if depth == 0 {
		return leaf
	}
	inner := documents(depth - 1)
	keys := rapid.SampledFrom([]string{"a", "token", "password", "value", "Cookie", "Authorization", "é\n"})
	return rapid.OneOf(leaf, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(keys, inner, 0, 3).AsAny(),
		rapid.Map(inner, func(v any) any { return marshal(v) }))
}

func marshal(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func TestJSONStaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc := marshal([]any{documents(3).Draw(t, "document"), 12345678})
		m := masking.New(masking.Rules{})
		for range 3 { // any piece of the document, across tokens and inside escapes
			start := rapid.IntRange(0, len(doc)-4).Draw(t, "start")
			m.AddEnv("S", doc[start:rapid.IntRange(start+4, len(doc)).Draw(t, "end")])
		}
		if got := m.Text(doc); !json.Valid([]byte(got)) {
			t.Fatalf("%s became %s", doc, got)
		}
	})
}

func TestMaskingIsIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		m := masking.New(masking.Rules{})
		m.AddEnv("S", secret)
		m.AddEnv("N", "12345678")
		once := m.Text(marshal([]any{documents(3).Draw(t, "document"), spelled(t, secret)}))
		if twice := m.Text(once); twice != once {
			t.Fatalf("%s became %s", once, twice)
		}
		if found := masking.New(masking.Rules{}).Scan(&masking.Message{Body: once}); found != nil {
			t.Fatalf("%s still has %v", once, found)
		}
	})
}

func TestLateMissesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		m := masking.New(masking.Rules{})
		text := m.Fork().Hunt("( " + spelled(t, secret) + " )")
		m.Fork().Add("s", secret)
		if m.Late() != 1 {
			t.Fatalf("Late() = %d after %s", m.Late(), text)
		}
	})
}
