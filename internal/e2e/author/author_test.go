// Package author tests the commands that write flows, through the binary.
package author

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "author") }

// commands holds bash lines, in which URL is the server, each with the variables that its flow needs.
var commands = [][]string{
	{`curl 'URL/a?f\[x\]=1&q=%20' -H 'accept: a/b' -H 'x-empty;' -H 'sec-ch-ua: "A";v="1"' -b 'a=1; sid=abcdefgh1' --compressed --insecure`, "API_COOKIE=a=1; sid=abcdefgh1"},
	{`curl URL -H 'content-type: application/json' --data-raw $'{"a":"it\'s {{x}}\u0021 é\\n","n":1.50,"password":"p\\"w 12345"}'`, `API_PASSWORD=p"w 12345`},
	{`curl 'URL/?a[]=1&b[c]=2' --globoff -X PUT -H 'Content-Type: text/plain' --data-binary $' a\r\n\tb\041\u20ac\\\n'`},
	{`curl URL -H 'Content-Type: multipart/form-data; boundary=----x' --data-raw $'------x\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n2\r\n------x\r\nContent-Disposition: form-data; name="password"\r\n\r\np+w%41\r\n------x--\r\n'`, "API_PASSWORD=p+w%41"},
	{"curl URL/1 -XDELETE ;\ncurl URL/2 -I ;\ncurl --url URL/3 URL/4 -A agent -e 'http://r.test/;auto' -r 0-9 | cat"},
	{`curl -sSLm5 URL -d a=1 -d 'b=x y' -d a=2 -u 'bob:p:w 1'`, "API_PASSWORD=p:w 1"},
	{`curl URL -d a=1 --data-urlencode "q=é & $WORD" --data-urlencode 'client_secret=a+b/c 123'`, "API_CLIENT_SECRET=a+b/c 123"},
	{`curl -G 'URL/s?api_key=k%2B1234#top' -d a=1 --data-urlencode "b=$WORD"; curl URL --url-query 'c=d e'`, "API_KEY=k+1234"},
	{`curl URL --json '{"a":' --json "[\"$WORD\",007]}" --oauth2-bearer tok-12345678`, "API_TOKEN=tok-12345678"},
	{`curl URL -F a=1 -F 'b=" x;y"' --form-string 'c=@z;' -F f=@note.txt -F 'g=@"note.txt";type=a/b;filename=n.bin'`},
	{`curl URL -F a=1 -F a=2 -F 'j={"x":1};type=application/json'`},
	{`curl -T note.txt URL/up/; curl URL --data-binary @note.txt -H 'Content-Type:'`},
	{"curl URL -d @- <<EOF\na=$WORD\n&b=\\$1\nEOF\ncurl URL --data-binary @- <<'EOF'\n\\$WORD\nEOF"},
	{`curl http://bob:p%40ss@HOST/a\,b"$EMPTY"/../c -H 'Host: other.test' -H "X-A: \$a \b \"c\""`, "API_PASSWORD=p@ss"},
}

// describe returns a request without what differs between any two clients.
func describe(r *http.Request) string {
	for name, usual := range map[string]string{"User-Agent": "/", "Accept": "*/*", "Accept-Encoding": "", "Content-Length": "", "Expect": ""} {
		if strings.Contains(r.Header.Get(name), usual) {
			r.Header.Del(name)
		}
	}
	var body strings.Builder
	if kind, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		r.Header.Set("Content-Type", kind)
		parts := multipart.NewReader(r.Body, parameters["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			fmt.Fprint(&body, part.Header)
			_, _ = io.Copy(&body, part)
		}
	}
	_, _ = io.Copy(&body, r.Body)
	return fmt.Sprintf("%s %s %s %q %q %q\n", r.Method, r.Host, r.URL.EscapedPath(), r.URL.Query(), r.Header, body.String())
}

func TestImportedFlowSendsWhatCurlDoes(t *testing.T) {
	clitest.Need(t, "bash", "curl")
	for i, c := range commands {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var seen string
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				seen += describe(r)
			}))
			defer server.Close()
			dir := t.TempDir()
			write := func(name, text string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			run := func(stdin, program string, args ...string) (stdout, requests string) {
				cmd, stderr := exec.Command(program, args...), &strings.Builder{}
				cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), stderr
				cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C.UTF-8", "WORD=two/words", "EMPTY="}, c[1:]...)
				out, err := cmd.Output()
				if err != nil {
					t.Fatalf("%s: %v\n%s%s", program, err, out, stderr)
				}
				mu.Lock()
				defer mu.Unlock()
				requests, seen = seen, ""
				return string(out), requests
			}
			write("note.txt", "one\r\ntwo\n")
			command := strings.NewReplacer("URL", server.URL, "HOST", server.Listener.Addr().String()).Replace(c[0])
			_, want := run("", "bash", "-c", command)
			flow, early := run(command, clitest.Program("reprise"), "import", "curl")
			write("flow.yaml", flow)
			if _, got := run("", clitest.Program("reprise"), "run", "flow.yaml"); got != want || want == "" || early != "" {
				t.Errorf("%s\ncurl sent %sflow sent %s%s", command, want, got, flow)
			}
			for _, variable := range c[1:] {
				if name, _, _ := strings.Cut(variable, "="); !strings.Contains(flow, "env."+name) {
					t.Errorf("the flow does not read %s:\n%s", name, flow)
				}
			}
		})
	}
}
