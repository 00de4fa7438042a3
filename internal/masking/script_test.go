package masking

import (
	"net/http"
	"strings"
	"testing"
)

func TestScriptsKeepTheirCodeAndLoseTheirSecrets(t *testing.T) {
	const js, html = "text/javascript", "text/html"
	for _, c := range []struct{ contentType, body, secret string }{
		{js, `const apiKey=window.cfg.key;f()`, ""},
		{js, `f(),u.signature=class extends T{}`, ""},
		{js, `f(a&&token=e,b?password=1:0)`, ""},
		{js, `f("/a?token="+t+"&b=1")`, ""},
		{js, "f(`/a?token=${g(t,{})}&b=${`${1}`}`)", ""},
		{js, `f(/["'/]/,a/2,b.in/2);/* it's */let token=t.x // it's`, ""},
		{js, `f(u,{credentials:"same-origin"}),e.credentials="include"`, ""},
		{js, `$token=f(),u.match(/&token=(\w+)/),$.token=t`, ""},
		{html, `<p>it's<script type="module">let token=t.x;f()</script>`, ""},
		{js, `let token=t.x;f({password:"hunter2hunter2"})`, "hunter2hunter2"},
		{js, `let token=t.x;f("Server=a;Password=hunter2hunter2")`, "hunter2hunter2"},
		{js, `f("?token="+g('?password=hunter2hunter2')+"")`, "hunter2hunter2"},
		{js, "f(`?token=hunter2hunter2&a=${b}`)", "hunter2hunter2"},
		{js, "f(`?token=hunter2hunter2${b}`)", "hunter2hunter2"},
		{js, "f() // password=hunter2hunter2", "hunter2hunter2"},
		{js, `access_token=hunter2hunter2&expires=1`, "hunter2hunter2"},
		{js, `failed (it's bad): password=hunter2hunter2`, "hunter2hunter2"},
		{html, `<script>let token=t.x;f()</script> password=hunter2hunter2`, "hunter2hunter2"},
		{html, `<script type="text/plain">() password=hunter2hunter2 </script>`, "hunter2hunter2"},
		{"text/plain", `f() password=hunter2hunter2`, "hunter2hunter2"},
	} {
		message := &Message{Header: http.Header{"Content-Type": {c.contentType}}, Body: c.body}
		masker, want := New(Rules{}), c.body
		masker.Mask(message)
		if c.secret != "" {
			mask, _ := masker.Known(c.secret)
			want = strings.ReplaceAll(want, c.secret, mask)
		}
		if message.Body != want {
			t.Errorf("%s became %s, want %s", c.body, message.Body, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add("let token=t;f(`a${'b'}`,/[/]/)/*c*/")
	f.Fuzz(func(t *testing.T, script string) {
		const key = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
		message := &Message{Header: http.Header{"Content-Type": {"text/javascript"}}, Body: "let token=t; " + key + " " + script}
		if New(Rules{}).Mask(message); strings.Contains(message.Body, key) {
			t.Errorf("got %s", message.Body)
		}
	})
}
