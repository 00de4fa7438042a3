package guard

import (
	"context"
	"net"
	"net/netip"
)

// CodeAddress is the code of a [Dialer]'s refusal.
const CodeAddress = "guard.address"

// A Dialer checks addresses as they are dialled. It connects to the very
// address that it checked, so a name cannot change its meaning in between.
type Dialer struct {
	// AllowPrivate allows loopback and private addresses. Link-local ones never are.
	AllowPrivate bool

	// Resolve and Dial reach the network. Nil means the system's.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// DialContext is for [net/http.Transport]. One refused address refuses its name.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if d.Resolve == nil {
		d.Resolve = net.DefaultResolver.LookupNetIP
	}
	if d.Dial == nil {
		d.Dial = new(net.Dialer).DialContext
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := d.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for _, ip := range addresses {
		if err := d.check(ip); err != nil {
			return nil, err
		}
	}
	err = &net.DNSError{IsNotFound: true}
	for _, ip := range addresses {
		var conn net.Conn
		if conn, err = d.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (d Dialer) check(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	if within("64:ff9b::/96") { // NAT64 carries an IPv4 address
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLinkLocalUnicast() || ip.IsMulticast():
		return &Error{CodeAddress, "the host has a link-local or multicast address, to which nothing is ever sent"}
	case !d.AllowPrivate && (ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() || within("0.0.0.0/8") || within("100.64.0.0/10")):
		return &Error{CodeAddress, "the host has a loopback or private address, and the destination says allowPrivate: false"}
	}
	return nil
}
