package guard_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/weburl"
)

// FuzzHosts takes any entry of allowedHosts. It allows no host that it does not name.
func FuzzHosts(f *testing.F) {
	for _, entry := range []string{"A.test:80", "*.a.test", "[::1]:1", "0x7f.1", "é.test."} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		host, err := guard.ParseHost(entry)
		hosts := guard.Hosts{host}
		if err != nil {
			return
		}
		if hosts.Allows(&url.URL{Scheme: "http", Host: "q7.z9k.invalid"}) && !strings.Contains(strings.ToLower(entry), "z9k") {
			t.Fatal("it allows another host")
		}
		named := strings.Replace(strings.TrimSpace(entry), "*.", "a.", 1)
		if u, err := weburl.Wire("http://" + named); err == nil && !hosts.Allows(u) {
			t.Fatalf("it does not allow %s", u)
		}
	})
}
