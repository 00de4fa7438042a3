package guard

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
)

// In TLS 1.3 a server rejects a client after the client's handshake is done, and
// its alert often loses the race with the closing connection. So a request
// notes whether its handshake was asked for a certificate.

var errAfterCertificateRequest = errors.New("the server asked for a TLS client certificate and then closed the connection")

// askedKey is the context key of that note, an *atomic.Bool.
type askedKey struct{}

// offer answers a request for a client certificate; an empty cert means none.
func offer(cert *tls.Certificate) func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	return func(info *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		if asked, ok := info.Context().Value(askedKey{}).(*atomic.Bool); ok {
			asked.Store(true)
		}
		if len(cert.Certificate) > 0 && info.SupportsCertificate(cert) == nil {
			return cert, nil
		}
		return &tls.Certificate{}, nil
	}
}

func watchHandshake(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	var asked atomic.Bool
	resp, err := next.RoundTrip(req.WithContext(context.WithValue(req.Context(), askedKey{}, &asked)))
	if err != nil && asked.Load() {
		if code, _ := Explain(err); code == CodeDropped {
			err = fmt.Errorf("%w: %w", errAfterCertificateRequest, err)
		}
	}
	return resp, err
}
