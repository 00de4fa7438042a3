package weburl

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// maxUnicodeHost bounds the quadratic work of punycode; DNS allows 253 bytes.
const maxUnicodeHost = 1024

// DefaultPort returns the port that a web scheme implies, or "" for other schemes.
func DefaultPort(scheme string) string {
	switch scheme {
	case "http", "ws":
		return "80"
	case "https", "wss":
		return "443"
	}
	return ""
}

func normalAuthority(authority, scheme string) (string, error) {
	name, port := authority, ""
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		name, port = authority[:i], authority[i+1:]
	}
	host, ok := Host(name)
	if !ok {
		return "", errHost
	}
	if port == "" {
		return host, nil
	}
	n, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return "", errPort
	}
	if port[0] == '0' {
		port = strconv.FormatUint(n, 10)
	}
	if port == DefaultPort(scheme) {
		return host, nil
	}
	return host + ":" + port, nil
}

// Host normalises a host without a port: a name to lower case and punycode, an
// IPv4 address in any notation to dotted decimal, and "[IPv6]" to its shortest form.
func Host(host string) (normal string, ok bool) {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		return normalIPv6(host[1 : len(host)-1])
	}
	host = percentDecode(host)
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if len(host) > maxUnicodeHost || !utf8.ValidString(host) {
			return "", false
		}
		var err error
		profile := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
		if host, err = profile.ToASCII(host); err != nil {
			return "", false
		}
	}
	if host == "" || strings.ContainsAny(host, `#%/:<>?@[\]^|`) ||
		strings.ContainsFunc(host, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return "", false
	}
	host = strings.ToLower(host)
	if name := strings.TrimSuffix(host, "."); EndsInNumber(name) {
		return normalIPv4(name)
	}
	return host, true
}

// EndsInNumber reports whether a lower-case host can only be an IPv4 address.
func EndsInNumber(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	if digits, hex := strings.CutPrefix(last, "0x"); hex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return last != "" && strings.Trim(last, "0123456789") == ""
}

func normalIPv4(host string) (string, bool) {
	if _, err := netip.ParseAddr(host); err == nil {
		return host, true
	}
	numbers := strings.SplitN(host, ".", 4)
	var address uint64
	for i, text := range numbers {
		base, bits, shift := 10, 8, 24-8*i
		if digits, hex := strings.CutPrefix(text, "0x"); hex {
			base, text = 16, "0"+digits
		} else if strings.HasPrefix(text, "0") {
			base = 8
		}
		if i == len(numbers)-1 { // the last number fills the remaining bytes
			bits, shift = 32-8*i, 0
		}
		n, err := strconv.ParseUint(text, base, bits)
		if err != nil {
			return "", false
		}
		address |= n << shift
	}
	return netip.AddrFrom4([4]byte{byte(address >> 24), byte(address >> 16), byte(address >> 8), byte(address)}).String(), true
}

func normalIPv6(text string) (string, bool) {
	address, err := netip.ParseAddr(text)
	if err != nil || !address.Is6() || address.Zone() != "" {
		return "", false
	}
	if address.Is4In6() { // netip would write the last part in dotted decimal
		b := address.As4()
		return fmt.Sprintf("[::ffff:%x:%x]", int(b[0])<<8|int(b[1]), int(b[2])<<8|int(b[3])), true
	}
	return "[" + address.String() + "]", true
}
