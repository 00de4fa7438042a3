package guard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/weburl"
)

// Hosts is a list of allowed hosts. An empty one allows every host.
type Hosts []Host

// A Host is one entry of guard.allowedHosts.
type Host struct {
	name     string // normalised
	wildcard bool   // any name below name, and not name itself
	port     string // "" for any
}

// ParseHost parses "host", "*.domain.tld" or "[ipv6]", each with an optional ":port".
func ParseHost(entry string) (Host, error) {
	invalid := func(reason string) (Host, error) {
		return Host{}, fmt.Errorf("%q is not a valid host: %s", entry, reason)
	}
	if strings.ContainsAny(entry, "/@?#") {
		return invalid("write only the host and perhaps a port, as in api.example.com:8443")
	}
	name, port, hasPort := splitPort(strings.ToLower(entry))
	if strings.Contains(name, ":") && !strings.HasPrefix(name, "[") {
		return invalid("an IPv6 address goes in brackets, as in [::1]")
	}
	if hasPort {
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil || n == 0 {
			return invalid("the port must be a number from 1 to 65535")
		}
		port = strconv.FormatUint(n, 10)
	}
	name, wildcard := strings.CutPrefix(name, "*.")
	normal, ok := weburl.Host(name)
	numeric := weburl.EndsInNumber(normal) || strings.HasPrefix(normal, "[")
	switch {
	case strings.Contains(name, "%"):
		return invalid("percent escapes are not allowed")
	case strings.Contains(name, "*") || wildcard && ok && (numeric || !strings.Contains(normal, ".")):
		return invalid("a wildcard stands first, before a domain of two labels or more, as in *.example.com")
	case slices.Contains(strings.Split(name, "."), ""):
		return invalid("it has an empty label")
	case weburl.EndsInNumber(cmp.Or(normal, name)) && normal != name:
		return invalid("write an IPv4 address as four decimal numbers")
	case !ok || !numeric && strings.Trim(normal, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "":
		return invalid("it has a character that a host cannot have")
	}
	return Host{name: normal, wildcard: wildcard, port: port}, nil
}

// Allows reports whether a request may go to u.
func (hosts Hosts) Allows(u *url.URL) bool {
	if len(hosts) == 0 {
		return true
	}
	name, port := endpoint(u.Host, u.Scheme)
	return name != "" && slices.ContainsFunc(hosts, func(h Host) bool {
		if h.port != "" && h.port != port {
			return false
		}
		if h.wildcard {
			return len(name) > len(h.name)+1 && strings.HasSuffix(name, "."+h.name)
		}
		return name == h.name
	})
}

// endpoint returns the normalised name and the port of an authority. The name
// is "" if it is invalid, or if a resolver might read it as something else.
func endpoint(authority, scheme string) (name, port string) {
	written, port, _ := splitPort(authority)
	name, _ = weburl.Host(written)
	if strings.Contains(written, "%") || weburl.EndsInNumber(name) && name != written {
		name = ""
	}
	return name, cmp.Or(port, weburl.DefaultPort(scheme))
}

func splitPort(authority string) (name, port string, hasPort bool) {
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		return authority[:i], authority[i+1:], true
	}
	return authority, "", false
}
