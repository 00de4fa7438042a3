package guard

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/textfile"
)

// maxJobs is the most that --jobs allows; each job keeps a connection a host.
const maxJobs = 32

// Options configure [Base].
type Options struct {
	// Proxy, if not nil, carries every request.
	Proxy *url.URL

	// Getenv reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY, in either case, when Proxy
	// is nil. Those never apply to loopback hosts. Nil means that none is set.
	Getenv func(string) string

	// CA, Cert and Key are paths of PEM files. CA is trusted besides the system's
	// authorities. Cert and Key go together.
	CA, Cert, Key string

	// Insecure turns off the check of servers' certificates.
	Insecure bool
}

// Base returns the transport for live requests; wrap it in a [Transport]. It
// asks for no compression and undoes none, and leaves time limits to each
// request's context. Without a CA, the system's are loaded at the first handshake.
func Base(opts Options) (*http.Transport, error) {
	config, err := tlsConfig(opts)
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		Proxy:               proxyFunc(opts),
		TLSClientConfig:     config,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConns:        8 * maxJobs,
		MaxIdleConnsPerHost: maxJobs,
		IdleConnTimeout:     90 * time.Second,
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
			if resp.StatusCode != http.StatusOK {
				return &tunnelError{status: resp.StatusCode}
			}
			return nil
		},
	}, nil
}

// A tunnelError is a proxy's refusal of CONNECT, which net/http reports as bare text.
type tunnelError struct {
	status int
}

func (e *tunnelError) Error() string {
	if e.status == http.StatusProxyAuthRequired {
		return "the proxy wants a valid user and password in its URL (status 407)"
	}
	return fmt.Sprintf("the proxy refused to connect to the server (status %d)", e.status)
}

func proxyFunc(opts Options) func(*http.Request) (*url.URL, error) {
	if opts.Proxy != nil {
		return http.ProxyURL(opts.Proxy)
	}
	if opts.Getenv == nil {
		return nil
	}
	choose := sync.OnceValue(func() func(*url.URL) (*url.URL, error) {
		get := func(name string) string { return cmp.Or(opts.Getenv(name), opts.Getenv(strings.ToLower(name))) }
		config := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
		return config.ProxyFunc()
	})
	return func(req *http.Request) (*url.URL, error) { return choose()(req.URL) }
}

func tlsConfig(opts Options) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: opts.Insecure, GetClientCertificate: offer(&tls.Certificate{})}
	if opts.CA != "" {
		pem, err := readPEM(opts.CA)
		if err != nil {
			return nil, fmt.Errorf("reading the CA: %w", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool() // a bare container has none
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the CA file %s holds no PEM certificate", opts.CA)
		}
	}
	if opts.Cert == "" && opts.Key == "" {
		return config, nil
	}
	if opts.Cert == "" || opts.Key == "" {
		return nil, errors.New("a client certificate needs both cert and key")
	}
	cert, errCert := readPEM(opts.Cert)
	key, errKey := readPEM(opts.Key)
	if err := cmp.Or(errCert, errKey); err != nil {
		return nil, fmt.Errorf("reading the client certificate: %w", err)
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("the client certificate %s and its key %s: %w", opts.Cert, opts.Key, err)
	}
	config.GetClientCertificate = offer(&pair)
	return config, nil
}

func readPEM(path string) ([]byte, error) {
	text, err := textfile.Read(path, textfile.MaxWritten)
	if _, ok := errors.AsType[*textfile.EncodingError](err); ok {
		err = nil // only the blocks are read, and the notes between them may be in any encoding
	} else if err != nil {
		err = fmt.Errorf("%s: %w", path, project.Reason(err))
	}
	return []byte(text), err
}
