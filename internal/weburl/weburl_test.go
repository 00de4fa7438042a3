package weburl_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/weburl"
)

func TestStep(t *testing.T) {
	query := []weburl.Pair{{Name: "page", Value: "2"}, {Name: "q", Value: "a~b*"}}
	const set = "page=2&q=a%7Eb*"
	for _, tt := range []struct{ rendered, baseline, newer string }{
		{
			"HTTP://Shop.Example:80/v1/../my items?sort=a%20z&page=1&raw&page=9&to=/x#top",
			"http://shop.example/my%20items?sort=a+z&page=2&raw=&to=%2Fx&q=a%7Eb*#top",
			"http://shop.example/my%20items?sort=a%20z&page=2&raw&to=/x&q=a%7Eb*#top",
		},
		{
			"http://h.test?&a=%zz%ff&p%61ge#a b",
			"http://h.test/?a=%25zz%EF%BF%BD&" + set + "#a%20b",
			"http://h.test/?&a=%zz%ff&" + set + "#a b",
		},
		{rendered: " https://U:p w@Bücher.test:0443\\a/%2E%2e/[b]|^%/é\t{}? ", baseline: "https://U:p%20w@xn--bcher-kva.test/[b]|^%/%C3%A9%7B%7D?" + set},
		{rendered: "http:0x7f.1:8080/a/.", baseline: "http://127.0.0.1:8080/a/?" + set},
		{rendered: "ws://[0:0::FFFF:1.2.3.4]", baseline: "ws://[::ffff:102:304]/?" + set},
		{rendered: "***env.URL***", baseline: "***env.URL***?" + set},
		{rendered: "***/a b?k=***t.2***", baseline: "***/a%20b?k=***t.2***&" + set},
		{rendered: "***env.BASE***/../a/../b", baseline: "***env.BASE***/../b?" + set},
		{rendered: "***env.BASE***v1/a", baseline: "***env.BASE***v1/a?" + set},
		{rendered: "HTTP://***env.HOST***:80", baseline: "http://***env.HOST***:80/?" + set},
		{rendered: "http://h.test:***env.PORT***/a/../b", baseline: "http://h.test:***env.PORT***/b?" + set},
		{rendered: "/a/../b c#d", baseline: "/a/../b c?" + set + "#d"},
	} {
		if got := weburl.Step(tt.rendered, query); got != tt.baseline {
			t.Errorf("Step(%q) = %s, want %s", tt.rendered, got, tt.baseline)
		}
		if tt.newer == "" {
			tt.newer = tt.baseline
		}
		if got := weburl.StepNewer(strings.TrimSpace(tt.rendered), query); got != tt.newer {
			t.Errorf("StepNewer(%q) = %s, want %s", tt.rendered, got, tt.newer)
		}
		if weburl.Step(tt.rendered, nil) != tt.rendered || weburl.StepNewer(tt.rendered, nil) != tt.rendered {
			t.Errorf("%q changes without a query", tt.rendered)
		}
	}
}

func TestWire(t *testing.T) {
	for text, want := range map[string]string{
		"http://u:p@H.test:81#f":           "/ h.test:81",
		"https://h.test:443/a b?x='é' y|%": "/a%20b?x=%27%C3%A9%27%20y|% h.test",
		"http://h.test/a%2fb/%41(*)[0]?":   "/a%2fb/%41(*)[0]? h.test",
		"wss://[::1]/100%/a|b^?q":          "/100%/a|b^?q [::1]",
		"http://h.test//a":                 "//a h.test",
	} {
		u, err := weburl.Wire(text)
		if err != nil {
			t.Fatal(err)
		}
		var sent bytes.Buffer
		if err := (&http.Request{URL: u}).Write(&sent); err != nil {
			t.Fatal(err)
		}
		if words := strings.Fields(sent.String()); words[1]+" "+words[4] != want || u.User != nil {
			t.Errorf("%s is sent as %q, want %s", text, sent.String(), want)
		}
	}
}

func TestWireErrors(t *testing.T) {
	for text, want := range map[string]string{
		"": "not absolute", "/secret": "not absolute", "secret:8080/a": "must start with", "ftp://secret": "must start with",
		"http://": "host", "http://secret x/": "host", "http://secret.1/": "host", "http://[secret]/": "host",
		"http://secret:65536": "port", "http://h:secret": "port", "***secret***/a": "mask", "http://***secret***/": "mask",
	} {
		_, err := weburl.Wire(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	const base = "https://u:p@h.test/a/b?q#f"
	for _, tt := range [][3]string{
		{base, "", "https://h.test/a/b?q"},
		{base, "c d#e", "https://h.test/a/c%20d"},
		{base, "../../c?x y", "https://h.test/c?x%20y"},
		{base, "?r", "https://h.test/a/b?r"},
		{base, "https:c", "https://h.test/a/c"},
		{base, `/\Other.test`, "https://other.test/"},
		{base, "HTTP://v@Other.test:80/./c", "http://v@other.test/c"},
		{base, "mailto:a@h.test#x", "mailto:a@h.test"},
		{base, "***env.BASE***/c#x", "***env.BASE***/c"},
		{base, "/c/***token***", "https://h.test/c/***token***"},
		{"***env.BASE***/a/b", "c", "***env.BASE***/a/c"},
		{"***env.BASE***", "/c", "***env.BASE***/c"},
		{"***env.BASE***/a", "//h.test/c", "//h.test/c"},
		{"http://***env.HOST***/a", "/c", "http://***env.HOST***/c"},
	} {
		if got := weburl.Resolve(tt[0], tt[1]); got != tt[2] {
			t.Errorf("Resolve(%q, %q) = %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestHasUserInfo(t *testing.T) {
	for text, want := range map[string]bool{
		"http://u@h.test": true, "//:p@h.test": true, `https:\\***u***@h.test`: true,
		"http://h.test/@a": false, "http://h.test?@": false, "/u@h": false, "http://@h.test": false,
	} {
		if weburl.HasUserInfo(text) != want {
			t.Errorf("HasUserInfo(%q) is not %t", text, want)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][3]string{
		"HTTP://u@H.test:80/a b?x=1#f": {"http://h.test", "/a b", "x=1"},
		"http://h.test":                {"http://h.test", "/", ""},
		"***env.BASE***/a?x":           {"***env.BASE***", "/a", "x"},
		"***env.URL***":                {"***env.URL***", "", ""},
		"***env.HOST***:81/a":          {"***env.HOST***:81", "/a", ""},
		"***s***://h.test/a":           {"***s***://h.test", "/a", ""},
		"http://***env.HOST***/a":      {"http://***env.HOST***", "/a", ""},
		"/a?x":                         {"", "/a", "x"},
	} {
		if origin, path, query := weburl.Split(text); [3]string{origin, path, query} != want {
			t.Errorf("Split(%q) = %q, %q, %q", text, origin, path, query)
		}
	}
}

func TestForms(t *testing.T) {
	pairs := weburl.ParseQuery("a=1+2%2B&&b&=c=d&e=%4&a=%C3%A9~")
	if want := []weburl.Pair{{Name: "a", Value: "1 2+"}, {Name: "b", Value: ""}, {Name: "", Value: "c=d"}, {Name: "e", Value: "%4"}, {Name: "a", Value: "é~"}}; !slices.Equal(pairs, want) {
		t.Errorf("got %q", pairs)
	}
	if got := weburl.FormEncode(pairs); got != "a=1+2%2B&b=&=c%3Dd&e=%254&a=%C3%A9%7E" {
		t.Errorf("got %s", got)
	}
}

func FuzzWire(f *testing.F) {
	f.Add("http://u@h.test:81/a/../%zz|?q#f", "../b")
	f.Add("***a***/b", "//c")
	f.Add(`HTTPS:\\É.test:443\%2e/a b`, "http://0x7f.1/")
	f.Add("ws://[::1.2.3.4]:080", "?a")
	f.Fuzz(func(t *testing.T, text, location string) {
		weburl.Resolve(text, location)
		if pairs := weburl.ParseQuery(location); !slices.Equal(weburl.ParseQuery(weburl.FormEncode(pairs)), pairs) {
			t.Errorf("%q does not read back", pairs)
		}
		before, err := weburl.Wire(text)
		query := []weburl.Pair{{Name: "k", Value: location}}
		step := weburl.Step(text, query)
		if err != nil {
			return
		}
		after, err := weburl.Wire(step)
		if err != nil || after.Host != before.Host || after.Path != before.Path {
			t.Errorf("a query turns %v into %v, %v", before, after, err)
		}
		if again := weburl.Step(step, query); again != step || strings.ContainsAny(before.Host+before.RequestURI(), " \r\n") {
			t.Errorf("%q, then %q, is sent as %q", step, again, before.RequestURI())
		}
	})
}

func BenchmarkWire(b *testing.B) {
	for b.Loop() {
		if _, err := weburl.Wire("http://127.0.0.1:8080/api/items/17?page=2"); err != nil {
			b.Fatal(err)
		}
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"http://h/a b/é|%2F?q='x y'&r=[1]": "http://h/a%20b/%C3%A9|%2F?q=%27x%20y%27&r=[1]",
		" ***env.URL***/a\n":               "***env.URL***/a",
	} {
		if got := weburl.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}
