package destination

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
)

const maxAuditedBody = 64 << 10

// Refuse audits that r, or with a zero r the whole command, is refused, and returns that as an error.
func (s *Sender) Refuse(r Request, reason string) error { return s.refuse(s.newEntry(r), reason) }

// Refused reports whether anything was refused, be it a request of a login or logout flow.
func (s *Sender) Refused() bool { return s.refused }

// Decline audits that the user chose not to send r.
func (s *Sender) Decline(r Request) error {
	return s.write(s.newEntry(r), audit.Declined, "it was not confirmed")
}

func (s *Sender) refuse(entry *audit.Entry, reason string) error {
	s.refused = true
	err := s.write(entry, audit.Refused, reason)
	message := fmt.Sprintf("refused to send to %q: %s", entry.Destination, entry.Reason)
	return cmp.Or(err, error(&exchange.Error{Code: CodeRefused, Message: message}))
}

func (s *Sender) newEntry(r Request) *audit.Entry {
	entry, masker := s.options.Attempt, s.options.Masker
	entry.ID, entry.StartedAt = uuid.NewString(), time.Now().UTC()
	entry.Source, entry.Destination = cmp.Or(r.Source, entry.Source), masker.Text(entry.Destination)
	entry.Method, entry.User = cmp.Or(r.Method, entry.Method), masker.Hunt(r.User)
	entry.Path = exchange.Seal(masker, exchange.Request{URL: cmp.Or(r.Path, entry.Path)}, nil, nil).Request.URL
	return &entry
}

func (s *Sender) write(entry *audit.Entry, status, reason string) error {
	if entry.Status, entry.Reason = status, s.options.Masker.Hunt(reason); status != audit.Pending {
		entry.FinishedAt = time.Now().UTC()
	}
	s.written[entry.ID] = true
	if err := s.options.Log.Write(entry); err != nil {
		return &exchange.Error{Code: CodeAudit, Message: err.Error() + "; nothing is sent without it"}
	}
	return nil
}

// masked returns a request without its secrets. The value of a destination's
// header is one even if it is too short to search for.
func (s *Sender) masked(request *http.Request, body []byte) exchange.Request {
	url := request.URL.Scheme + "://" + request.URL.Host + request.URL.RequestURI()
	shown := exchange.Seal(s.options.Masker, exchange.NewRequest(request.Method, url, request.Header, body), nil, nil).Request
	shown.Header = shown.Header.Clone()
	for name := range s.header {
		if !masktext.Has(shown.Header.Get(name)) {
			shown.Header.Set(name, masktext.Of(strings.ToLower(name)))
		}
	}
	return shown
}

func message(status int, header http.Header, body string) *audit.Message {
	m := &audit.Message{Status: status, Headers: map[string]string{}, Body: body, Truncated: len(body) > maxAuditedBody}
	if m.Truncated {
		m.Body = printable.Prefix(body, maxAuditedBody)
	}
	for name, values := range header {
		m.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return m
}

// Text returns a masked answer's body, or describes one that is not text.
func Text(a *exchange.Answer) string {
	switch {
	case a.Omitted:
		return "[a binary body that held a secret, and was left out]"
	case a.Binary != nil && !a.DeclaresText():
		return fmt.Sprintf("[%d bytes of binary data]", len(a.Binary))
	}
	return a.Text
}
