package runner

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/exchange"
)

// FuzzJar stores any Set-Cookie header, whose cookie goes to no other host and adds no second one.
func FuzzJar(f *testing.F) {
	f.Add("https://a.test/b/c", `a="b"; Path=/b; Domain=test; Secure; Max-Age=9; Expires=Wed, 01 Jan 2025 00:00:00 GMT`, true)
	f.Add("***base***/a", "a={}", false)
	f.Fuzz(func(t *testing.T, url, line string, replayed bool) {
		var j jar
		j.store(url, &exchange.Answer{Header: http.Header{"Set-Cookie": {line, line}}}, replayed)
		if len(j) > 1 || len(j) == 1 && (strings.Contains(j[0].name+j[0].value, ";") || j[0].host != "other.test" && len(j.matching("https://other.test/")) > 0) {
			t.Fatalf("got %+v", j)
		}
		for _, c := range j {
			if _, found := j.find(url, c.name); !found {
				t.Fatalf("%+v cannot be captured", c)
			}
		}
	})
}
