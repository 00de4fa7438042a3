// Package destination is the one door through which recorded requests go live.
// It decides where they may go and with which headers, and audits each attempt.
package destination

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/weburl"
)

// ReplayHeader marks the requests that reprise sends again.
const ReplayHeader = "X-Reprise-Replay"

// The codes of the faults of a [Sender].
const (
	CodeRefused = "destination.refused" // nothing was sent
	CodeFailed  = "destination.failed"  // no whole answer came
	CodeAudit   = "destination.audit"   // the audit log cannot be written
)

// Options say where a [Sender] sends, and on whose behalf.
type Options struct {
	Config *config.Config
	Name   string

	// Env fills in the destination's templates, and makes what it reads known to Masker.
	Env    template.Resolver
	Masker *masking.Masker

	Log       audit.Log
	Attempt   audit.Entry // gives each entry its Actor, Command and Source
	UserAgent string
	Dialer    guard.Dialer // its AllowPrivate is the destination's
}

// A Sender sends to one destination. It is for one goroutine.
type Sender struct {
	options   Options
	base      string // without a final slash
	origin    *url.URL
	header    http.Header
	transport guard.Transport
	pool      *http.Transport

	written map[string]bool // the ids of its audit entries
	late    int
	refused bool
}

// Open returns a Sender, or audits and returns the reason why nothing may go to that destination.
func Open(options Options) (*Sender, error) {
	options.Attempt.Destination = options.Name
	s := &Sender{options: options, header: http.Header{}, written: map[string]bool{}, late: options.Masker.Late()}
	if err := s.resolve(); err != nil {
		return nil, s.Refuse(Request{}, err.Error())
	}
	return s, nil
}

func (s *Sender) resolve() error {
	d, err := find(s.options.Config.Destinations, s.options.Name)
	if err != nil {
		return err
	}
	text, err := d.URL.String(s.options.Env)
	if err != nil {
		return fmt.Errorf("its url: %w", err)
	}
	s.base = strings.TrimRight(text, "/")
	s.origin, err = weburl.Wire(s.base)
	if err != nil || s.origin.Scheme != "http" && s.origin.Scheme != "https" || weburl.HasUserInfo(text) || strings.ContainsAny(text, "?#") {
		return errors.New("its url must be an http or https URL without a user, a query or a fragment")
	}
	for _, field := range d.Headers {
		value, err := field.Value.String(s.options.Env)
		if err != nil {
			return fmt.Errorf("its header %s: %w", field.Name, err)
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("its header %s has a character that HTTP does not allow", field.Name)
		}
		s.header.Set(field.Name, value)
		s.options.Masker.Learn(&masking.Message{Header: s.header})
		if s.options.Masker.Hunt(value) == value {
			s.options.Masker.Add(strings.ToLower(field.Name), value) // it is computed from a secret
		}
	}

	// No proxy is used: it would do the dialling, and the address could not be checked.
	tls := s.options.Config.TLS
	if s.pool, err = guard.Base(guard.Options{CA: tls.CA, Cert: tls.Cert, Key: tls.Key, Insecure: tls.Insecure}); err != nil {
		return err
	}
	s.options.Dialer.AllowPrivate = d.AllowPrivate
	s.pool.DialContext = s.options.Dialer.DialContext
	s.transport = guard.Transport{Next: s.pool, Hosts: s.options.Config.AllowedHosts}
	return s.transport.Check(&http.Request{URL: s.origin})
}

func find(all []config.Destination, name string) (config.Destination, error) {
	var names []string
	for _, d := range all {
		switch names = append(names, d.Name); {
		case d.Name != name:
		case !slices.Contains([]string{"local", "development", "test"}, d.Type):
			return d, errors.New("its type must be local, development or test")
		case !d.Enabled:
			return d, errors.New("it has enabled: false")
		default:
			return d, nil
		}
	}
	if names == nil {
		return config.Destination{}, errors.New("the config has no destinations; add one to " + config.FileName + ", as in destinations: {dev: {url: \"http://localhost:8080\", type: local}}")
	}
	return config.Destination{}, errors.New("it is not among the config's destinations, which are " + strings.Join(names, ", "))
}

// BaseURL returns the destination's URL, unmasked and without a final slash.
func (s *Sender) BaseURL() string { return s.base }

// HasHeaders reports whether the destination adds headers of its own.
func (s *Sender) HasHeaders() bool { return len(s.header) > 0 }

// Close takes out of the audit log the secrets that were learnt after its lines.
func (s *Sender) Close() error {
	s.pool.CloseIdleConnections()
	if len(s.written) == 0 || s.options.Masker.Late() == s.late {
		return nil
	}
	return s.options.Log.Rescrub(s.written, s.options.Masker.Hunt)
}

// Is reports whether err is a fault of a [Sender] with that code.
func Is(err error, code string) bool {
	fault, ok := errors.AsType[*exchange.Error](err)
	return ok && fault.Code == code
}
