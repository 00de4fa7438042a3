package destination

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/weburl"
)

const (
	timeout = 10 * time.Second

	// MaxResponseBytes bounds an answer after decoding, unless http.maxResponseBytes is set.
	MaxResponseBytes = 10 << 20
)

// A Request is all that is sent of a recorded one. It has no place for a recorded credential.
type Request struct {
	Method              string
	Path                string // with the query; it is added to the destination's URL
	ContentType, Accept string
	Body                string

	Source string      // where it was recorded, if that says more than the Sender's source
	User   string      // for the audit log
	Login  http.Header // from a fresh login
}

// IsWrite reports whether a request with that method may change data.
func IsWrite(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

// A Reply is an answer as it came, and masked.
type Reply struct{ Real, Masked *exchange.Answer }

// Preview returns r as it would be sent, masked. If it would be refused, that is audited and returned.
func (s *Sender) Preview(r Request) (exchange.Request, error) {
	request, err := s.build(r)
	if err != nil {
		return exchange.Request{}, s.Refuse(r, err.Error())
	}
	return s.masked(request, []byte(r.Body)), nil
}

// Send audits r, sends it, and audits the outcome. It follows no redirect.
func (s *Sender) Send(ctx context.Context, r Request) (Reply, error) {
	request, err := s.build(r)
	if err != nil {
		return Reply{}, s.Refuse(r, err.Error())
	}
	return s.exchange(ctx, s.newEntry(r), request, content.Bytes(r.Body, r.ContentType), true)
}

func (s *Sender) build(r Request) (*http.Request, error) {
	if !httpguts.ValidHeaderFieldName(r.Method) || r.Method == http.MethodConnect {
		return nil, errors.New("that method cannot be sent")
	}
	if !strings.HasPrefix(r.Path, "/") || strings.HasPrefix(r.Path, "//") || strings.HasPrefix(r.Path, `/\`) {
		return nil, errors.New("the path must start with a single /")
	}
	target, err := weburl.Wire(s.base + r.Path)
	if err != nil || !s.owns(target) {
		return nil, errors.New("the path would leave the destination's origin")
	}
	if !strings.HasPrefix(target.Path, strings.TrimSuffix(s.origin.Path, "/")+"/") {
		return nil, errors.New("the path would climb out of the destination's url")
	}
	header := http.Header{}
	for name, value := range map[string]string{"Content-Type": r.ContentType, "Accept": r.Accept} {
		if value != "" {
			header.Set(name, value)
		}
	}
	maps.Copy(header, s.header)
	maps.Copy(header, r.Login)
	return s.stamp(&http.Request{Method: r.Method, URL: target, Header: header}), nil
}

func (s *Sender) owns(u *url.URL) bool { return u.Scheme == s.origin.Scheme && u.Host == s.origin.Host }

func (s *Sender) stamp(request *http.Request) *http.Request {
	request.Header.Set("User-Agent", s.options.UserAgent)
	request.Header.Set(ReplayHeader, "1")
	return request
}

func (s *Sender) exchange(ctx context.Context, entry *audit.Entry, request *http.Request, body []byte, keepBodies bool) (Reply, error) {
	shown := s.masked(request, body)
	if entry.Request = message(0, shown.Header, shown.Body); !keepBodies {
		entry.Request = &audit.Message{}
	}
	if err := s.write(entry, audit.Pending, ""); err != nil {
		return Reply{}, err
	}
	answer, err := s.roundTrip(ctx, request, body)
	if refusal, refused := errors.AsType[*guard.Error](err); refused {
		return Reply{}, s.refuse(entry, refusal.Message)
	} else if err != nil {
		reason := explain(err)
		if errors.Is(err, context.DeadlineExceeded) && IsWrite(request.Method) {
			reason += "; the server may still carry it out, even after a restore"
		}
		return Reply{}, cmp.Or(s.write(entry, audit.Failed, reason), error(&exchange.Error{Code: CodeFailed, Message: reason, Cause: ctx.Err()}))
	}
	reply := Reply{Real: answer}
	if entry.Response = (&audit.Message{Status: answer.Status}); keepBodies {
		reply.Masked = exchange.Seal(s.options.Masker, exchange.Request{}, answer, nil).Answer
		entry.Response = message(answer.Status, reply.Masked.Header, Text(reply.Masked))
	}
	return reply, s.write(entry, audit.Answered, "")
}

func (s *Sender) roundTrip(ctx context.Context, request *http.Request, body []byte) (*exchange.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if request = request.WithContext(ctx); len(body) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.Body == http.NoBody || request.Method == http.MethodHead || response.StatusCode == http.StatusSwitchingProtocols {
		return exchange.NewAnswer(response, nil), nil
	}
	limit := cmp.Or(s.options.Config.HTTP.MaxResponseBytes, new(int64(MaxResponseBytes)))
	received, err := content.Read(response.Body, content.Encoding(response.Header), response.ContentLength, *limit)
	return exchange.NewAnswer(response, received), err
}

func explain(err error) string {
	if tooLarge, ok := errors.AsType[*content.TooLargeError](err); ok {
		return fmt.Sprintf("the answer is larger than %d bytes; http.maxResponseBytes raises the limit", tooLarge.Limit)
	}
	_, reason := guard.Explain(err)
	return reason
}

// ForFlow returns the transport for a login or logout flow. It reaches only the
// destination's origin, and adds the destination's headers and r.Login where
// the flow sets none. Only the flow knows which parts of its messages are
// secret, so the audit log gets neither their headers, queries nor bodies.
func (s *Sender) ForFlow(r Request) http.RoundTripper { return flowTransport{s, r} }

type flowTransport struct {
	*Sender
	Request
}

func (t flowTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		body, _ = io.ReadAll(request.Body) // the runner holds it in memory
	}
	t.Method, t.Path = request.Method, request.URL.EscapedPath()
	if !t.owns(request.URL) || request.Host != "" && request.Host != t.origin.Host {
		return nil, t.Refuse(t.Request, "a login or logout flow may call only the destination; start its URLs with {{baseUrl}}")
	}
	header := t.header.Clone()
	maps.Copy(header, t.Login)
	maps.Copy(header, request.Header)
	sent := t.stamp(&http.Request{Method: request.Method, URL: request.URL, Header: header})
	reply, err := t.exchange(request.Context(), t.newEntry(t.Request), sent, body, false)
	if err != nil {
		return nil, err
	}
	header = reply.Real.Header.Clone()
	header.Del("Content-Encoding")
	return &http.Response{
		StatusCode: reply.Real.Status, Header: header, ContentLength: -1, Request: request,
		Body: io.NopCloser(bytes.NewReader(reply.Real.Bytes())),
	}, nil
}
