package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// fakeNetwork gives every name the listed addresses, and connects to nothing.
func fakeNetwork(addresses string, allowPrivate bool, dialled *[]string) Dialer {
	return Dialer{
		AllowPrivate: allowPrivate,
		Resolve: func(context.Context, string, string) (found []netip.Addr, _ error) {
			for text := range strings.FieldsSeq(addresses) {
				found = append(found, netip.MustParseAddr(text))
			}
			return found, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			*dialled = append(*dialled, address)
			return nil, errors.New("no network")
		},
	}
}

func TestDialerChecksAddresses(t *testing.T) {
	const never, ifPrivateAllowed, always = 0, 1, 2
	for addresses, rule := range map[string]int{
		"169.254.7.7": never, "::ffff:169.254.7.7": never, "64:ff9b::a9fe:707": never, "fe80::1": never, "fe80::1%eth0": never,
		"224.0.0.1": never, "192.0.2.1 169.254.7.7": never,
		"127.0.0.1": ifPrivateAllowed, "::1": ifPrivateAllowed, "0.0.0.0": ifPrivateAllowed, "::": ifPrivateAllowed,
		"10.1.2.3": ifPrivateAllowed, "::ffff:192.168.0.1": ifPrivateAllowed, "172.31.0.1": ifPrivateAllowed, "fd12::1": ifPrivateAllowed,
		"100.64.0.1": ifPrivateAllowed, "192.0.2.1 10.1.2.3": ifPrivateAllowed,
		"192.0.2.1": always, "2001:db8::1": always,
	} {
		for _, allowPrivate := range []bool{false, true} {
			var dialled []string
			_, err := fakeNetwork(addresses, allowPrivate, &dialled).DialContext(t.Context(), "tcp", "dev.invalid:80")
			code, _ := Explain(err)
			want := rule == always || rule == ifPrivateAllowed && allowPrivate
			if (dialled != nil) != want || (code == CodeAddress) == want {
				t.Errorf("%s with allowPrivate %v: dialled %v, error %v", addresses, allowPrivate, dialled, err)
			}
		}
	}
}

func TestDialerTriesTheAddressesThatItChecked(t *testing.T) {
	var dialled []string
	_, _ = fakeNetwork("2001:db8::1 ::ffff:192.0.2.1", false, &dialled).DialContext(t.Context(), "tcp", "dev.invalid:8080")
	if want := []string{"[2001:db8::1]:8080", "192.0.2.1:8080"}; !slices.Equal(dialled, want) {
		t.Errorf("dialled %v, want %v", dialled, want)
	}
}
