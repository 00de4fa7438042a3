package curl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/textfile"
)

// secret stands wherever a test has a credential.
const secret = "s3cr3tV4lue"

const cmdHead = "curl ^\"http://h.test/a?b=1^&c^\\[0^\\]=^%^20^\" ^\n  "

// accepted holds commands, each with parts of its flow and warnings, white space aside.
var accepted = [][]string{
	{cmdHead + `-H ^"content-type: application/json^" ^` + "\n" + `  --data-raw ^"^{^\^"a^\^":^\^"x^\^\n^\^\^\^"^$y^\^"^}^"`, `url: http://h.test/a?b=1&c[0]=%20`, `body: a: "x\n\"$y"`},
	{cmdHead + "--data-raw ^\"a^\n\nb^\" &\ncurl.exe ^\"http://h.test/2^\"", `body: "a\nb"`, "name: GET /2"},
	{`curl.exe ^"http://h.test/?a=1&b=\$2^" --data-raw ^"{\"a\":\"^<b^>\"}^"`, `url: http://h.test/?a=1&b=$2`, `body: '{"a":"<b>"}'`},
	{`C:\> curl.exe "%BASE_URL%/%C3%A9" -H "X-A: ""q"" \"r\" c:\d" 2>&1 | jq .`, `url: "{{env.BASE_URL}}/%C3%A9"`, `X-A: '"q" "r" c:\d'`},
	{`curl h.test --data-raw $'\xe9 \ud83d\ude00\041'`, `body: "é \U0001F600!"`, `are sent as UTF-8`},
	{"```sh\n$ curl h.test \\ \n> -H 'A: b' # a note\n```", "url: http://h.test headers: A: b"},
	{"curl -H “A: b c” ‘http://h.test’", "A: b c", "curly quotes"},
	{"export T=" + secret + "\ncurl localhost:$PORT -H \"X-A: ${T}x\" -d '$T'", `url: "http://localhost:{{env.PORT}}"`, `X-A: "{{env.T}}x"`, `body: "$T"`},
	{"curl h.test/a && curl h.test/a --next -I h.test/b || echo no; curl 'data:,x'", "name: GET /a 2", "name: HEAD /b", "not http or https"},
	{"curl h.test -kL -m 1.5 --max-redirs 3", "followRedirects: true maxRedirects: 3", "timeoutMs: 1500", "--insecure is left out"},
	{"curl h.test -H 'Host: h.test' -H 'Connection: keep-alive' -H 'TE: trailers' -H 'Accept-Encoding: gzip, deflate, br' -H 'Sec-Fetch-Mode: cors'", "headers: Sec-Fetch-Mode: cors assert:"},
	{`curl h.test -H 'Content-Type: multipart/form-data; boundary=b' --data-binary $'--b\r\nContent-Disposition: form-data; name="f"; filename="a.png"\r\nContent-Type: image/png\r\n\r\n--b--\r\n'`, "multipart: f: file: a.png contentType: image/png", "did not copy"},
	{`curl "http://h.test" -H "Content-Type: application/json" --data-raw "{""password"":""` + secret + `"",""a"":""b""}"`, `body: password: "{{env.API_PASSWORD}}" a: b`},
	{`curl "http://h.test" -H "If-Match: ""abc"""`, `If-Match: '"abc"'`},
	{`curl h.test -H 'Content-Type: application/graphql' -d '{me: user {id}}'`, `body: "{me: user {id}}"`},
	{`curl h.test -H "A: ""$B"" c" -d ""`, `A: "{{env.B}} c"`},
	{"curl h.test -H 'Accept: application/json, text/event-stream'", "replay: streams: true"},
	{"curl 'h.test/bots-and-other-long-winded-names?key=report-of-the-year' -H 'Idempotency-Key: 0123456789abcdef' -d '{\"id\":1234}'",
		"url: http://h.test/bots-and-other-long-winded-names?key=report-of-the-year", `Idempotency-Key: "0123456789abcdef"`, `{"id":1234}`},
	{`curl h.test -d '***env.HOME*** {{env.HOME}}'`, `body: '***env.HOME*** {{ "{{" }}env.HOME}}'`},

	{"curl h.test/" + secret + " -H 'X-Api-Key: " + secret + "'", "name: GET /$API_KEY", `url: "http://h.test/{{env.API_KEY}}"`},
	{"curl h.test -b 'sid=" + secret + "'", `Cookie: "sid={{env.API_COOKIE_SID}}"`},
	{"curl h.test -u " + secret + ":", `username: "{{env.API_TOKEN}}" password: ""`},
	{"curl h.test -u " + secret + ":X", `username: "{{env.API_TOKEN}}" password: X`},
	{"curl http://" + secret + ":x-oauth-basic@h.test", `username: "{{env.API_TOKEN}}" password: x-oauth-basic`},
	{"curl 'h.test?key=" + secret + "12345' -H 'Fastly-Key: " + secret + "67890'", "?key={{ urlEncode(env.API_KEY) }}", `Fastly-Key: "{{env.API_FASTLY_KEY}}"`},
	{"curl h.test/services/T01/B02/" + secret + "0123456789abc", "name: GET /services/T01/B02/$API_TOKEN"},
	{"curl h.test/api/webhooks/12/" + secret + "0123456789abc", "name: GET /api/webhooks/12/$API_TOKEN"},
	{"curl h.test/bot12:" + secret + "0123456789abc/getMe", "name: GET /bot$API_TOKEN/getMe"},
	{`curl h.test --json '{"pin": 4821,"token":"` + secret + `","otp":123456,"ssn":1234}'`, `{"pin": {{env.API_PIN}},"token":"{{env.API_TOKEN}}","otp":{{env.API_OTP}},"ssn":{{env.API_SSN}}}`},
	{"curl h.test -u bob", `username: bob password: "{{env.API_PASSWORD}}"`},
	{"curl h.test -H 'Authorization: Token " + secret + "'", `auth: none headers: Authorization: "Token {{env.API_TOKEN}}"`},
	{`curl h.test -H "X-A: $API_TOKEN" --oauth2-bearer ` + secret, `token: "{{env.API_TOKEN_2}}"`},
	{`curl h.test -d '{"password":"` + secret + `"}'`, `body: '{"password":"{{env.API_PASSWORD}}"}'`},
	{`curl h.test -F 'j={"token":"` + secret + `"}' -F ssn=123`, `j: '{"token":"{{env.API_TOKEN}}"}' ssn: "{{env.API_SSN}}"`},
	{`curl h.test -H 'Content-Type: text/xml' -d '<password>` + secret + `</password>'`, `<password>{{env.API_PASSWORD}}</password>`},
	{`curl h.test -e 'http://h.test/?token=` + secret + `' -T ` + secret, `bodyFile: "{{env.API_TOKEN}}"`},
}

var refused = [][2]string{
	{"", "there is no curl command"},
	{"$session = New-Object Microsoft.PowerShell.Commands.WebRequestSession", "PowerShell"},
	{"curl.exe h.test `\n -H 'A: b'", "PowerShell"},
	{`await fetch("http://h.test", {})`, "fetch"},
	{"curl h.test --digest -u a:" + secret, "what --digest does"},
	{"curl h.test -sK f", "what -K does"},
	{"curl h.test --" + secret, "no option of curl"},
	{"curl h.test -H", "-H needs a value"},
	{"curl h.test -H 'Bearer " + secret + "'", "NAME: VALUE"},
	{"curl h.test -H Authorization: Bearer " + secret, "neither an option nor a URL"},
	{"curl h.test \\\n -H 'Authorization: " + secret, "stdin:2: the command is not valid bash"},
	{"curl h.test\n -H 'Authorization: " + secret + "'", "stdin:2: this is not a curl command"},
	{`curl h.test -u "a:$(echo ` + secret + `)"`, "nothing is run"},
	{`curl h.test -u "a:${P:-` + secret + `}"`, "only $NAME"},
	{"curl h.test?a=1&token=" + secret, "an & outside quotes"},
	{"curl h.test/<id>/x", "placeholder"},
	{"curl 'h.test/[1-3]'", "--globoff"},
	{"curl http://a:" + secret + "/x@h.test", "no valid host"},
	{"curl h.test -H “A: b” -d 'x'", "a curly quote"},
	{`curl h.test --json "{"user":"a","password":"` + secret + `"}"`, "takes the quotes out"},
	{"curl h.test -d @-", "here-document"},
	{"curl h.test -d @- --next h.test -d @- <<< a", "here-document"},
	{"curl h.test -d a=1 -d @f", "the only data"},
	{"curl h.test -F f=@a -F f=@b", "a name of its own"},
	{`curl ^"http://h.test`, "a quote is not closed"},
	{strings.Repeat("curl h.test\n", maxRequests+1), "limit of 1000"},
}

func read(command string) (*Import, error) {
	return Read(command, masking.New(masking.Rules{Fields: []string{"ssn"}}))
}

func TestAccepted(t *testing.T) {
	for _, c := range accepted {
		imported, err := read(c[0])
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
			continue
		}
		got := strings.Join(strings.Fields(imported.Flow+strings.Join(imported.Warnings, " ")), " ")
		for _, want := range c[1:] {
			if !strings.Contains(got, want) || strings.Contains(got, secret) {
				t.Errorf("%s\n got %s\nwant %s, and no secret", c[0], got, want)
			}
		}
	}
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		if _, err := read(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), secret) {
			t.Errorf("%.80s\n got %v\nwant %s, and no secret", c[0], err, c[1])
		}
	}
}

// FuzzRead checks that any input is refused, or gives a flow that loads.
func FuzzRead(f *testing.F) {
	for _, c := range accepted {
		f.Add(c[0])
	}
	for _, c := range refused[:len(refused)-1] {
		f.Add(c[0])
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, input string) {
		text, err := textfile.From(strings.NewReader(input), MaxBytes)
		if err != nil {
			return
		}
		imported, err := read(text)
		if err != nil {
			return
		}
		path := filepath.Join(dir, "flow.yaml")
		if err := os.WriteFile(path, []byte(imported.Flow), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := flow.Load(path, dir); err != nil {
			t.Fatalf("%v in\n%s", err, imported.Flow)
		}
	})
}
