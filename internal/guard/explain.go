package guard

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
)

// The codes that [Explain] gives for failures of the network.
const (
	CodeRefused = "network.refused"
	CodeDNS     = "network.dns"
	CodeTimeout = "network.timeout"
	CodeDropped = "network.dropped"
	CodeTLS     = "network.tls"
	CodeProxy   = "network.proxy"
	CodeOther   = "network.other"
)

// Windows has its own numbers for socket errors, and errors.Is does not map them.
const (
	windowsAborted syscall.Errno = 10053
	windowsReset   syscall.Errno = 10054
	windowsRefused syscall.Errno = 10061
)

// Explain puts the failure of a request in one plain line. It uses none of the
// text of err, which may name a host or quote a header. A refusal by the guard
// keeps its own code and message.
func Explain(err error) (code, message string) {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code, refusal.Message
	}
	if tunnel, ok := errors.AsType[*tunnelError](err); ok {
		return CodeProxy, tunnel.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "proxyconnect" || strings.HasPrefix(op.Op, "socks")) {
		_, cause := Explain(op.Err)
		return CodeProxy, "cannot connect through the proxy: " + cause
	}
	if message := explainTLS(err); message != "" {
		return CodeTLS, message
	}
	dns, isDNS := errors.AsType[*net.DNSError](err)
	netErr, isNet := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return CodeOther, "the request was cancelled"
	case isDNS && dns.IsNotFound:
		return CodeDNS, "unknown host: the name was not found"
	case isDNS:
		return CodeDNS, "the host name could not be looked up"
	case errors.Is(err, context.DeadlineExceeded) || isNet && netErr.Timeout():
		return CodeTimeout, "the request timed out"
	case isAny(err, syscall.ECONNREFUSED, windowsRefused):
		return CodeRefused, "connection refused: nothing is listening on that port"
	case isAny(err, syscall.ENETUNREACH, syscall.EHOSTUNREACH):
		return CodeOther, "the host cannot be reached from this network"
	case mentions(err, "invalid header field", "invalid Host header", "invalid HTTP header"):
		return CodeOther, "a request header has a character that HTTP does not allow"
	case mentions(err, "malformed HTTP", "malformed MIME", "malformed chunked", "bad Content-Length"):
		return CodeOther, "the server's answer is not valid HTTP"
	case isAny(err, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, windowsAborted, windowsReset),
		mentions(err, "server closed idle connection", "stream error", "GOAWAY", "client connection lost", "conn could not be established"):
		return CodeDropped, "the server dropped the connection before it had answered in full"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return CodeOther, "the request failed: " + errno.Error()
	}
	return CodeOther, "the request failed"
}

func explainTLS(err error) string {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	record, isRecord := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case has[x509.UnknownAuthorityError](err), has[x509.SystemRootsError](err):
		return "the server's TLS certificate is signed by an unknown authority; name that CA in http.tls.ca"
	case has[x509.HostnameError](err):
		return "the server's TLS certificate is for another host name"
	case isInvalid && invalid.Reason == x509.Expired:
		return "the server's TLS certificate has expired, or is not valid yet"
	case has[*tls.CertificateVerificationError](err):
		return "the server's TLS certificate is not trusted"
	case errors.Is(err, http.ErrSchemeMismatch), isRecord && string(record.RecordHeader[:]) == "HTTP/":
		return "the server speaks plain HTTP on that port, not TLS; use the http scheme"
	case isRecord:
		return "the server does not speak TLS on that port"
	case mentions(err, "tls: certificate required"):
		return "the server wants a TLS client certificate; set http.tls.cert and http.tls.key"
	case mentions(err, "tls: bad certificate", "tls: unknown certificate", "tls: expired certificate", "tls: revoked certificate"):
		return "the server did not accept the TLS client certificate; check http.tls.cert and http.tls.key"
	case errors.Is(err, errAfterCertificateRequest):
		return errAfterCertificateRequest.Error() + "; check http.tls.cert and http.tls.key"
	case mentions(err, "tls: handshake failure"):
		return "the TLS handshake failed; the server may want a client certificate"
	case mentions(err, "tls: "):
		return "the TLS handshake failed"
	}
	return ""
}

func has[E error](err error) bool { return errors.As(err, new(E)) }

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// mentions is for errors whose types net/http and crypto/tls do not export.
func mentions(err error, texts ...string) bool {
	return err != nil && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), text) })
}
