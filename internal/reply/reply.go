// Package reply turns a recorded answer, or the lack of one, into a response
// that a real client can use.
package reply

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
)

// NewCall is exchange.NewCall for a request that a server received, with the
// URL as the client spelt it.
func NewCall(execution *exchange.Execution, method, spelt string, header http.Header, body []byte) (*exchange.Call, error) {
	return exchange.NewCall(execution, &http.Request{Method: method, URL: &url.URL{Opaque: spelt}, Header: header}, body)
}

// A Reply is a response that is ready to be sent, any number of times at once.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// New frames a recorded answer anew. Method is that of the recorded request.
func New(method string, a *exchange.Answer) *Reply {
	if a.Status < http.StatusOK {
		return Problem{Code: "cassette.status", Message: "the recorded status " + strconv.Itoa(a.Status) + " is no final answer"}.reply(http.StatusBadGateway)
	}
	r := &Reply{Status: a.Status, Header: a.Header.Clone()}
	DropHopByHop(r.Header)
	keepCookiesAlive(r.Header)
	length, err := strconv.ParseUint(r.Header.Get("Content-Length"), 10, 63)
	r.Header.Del("Content-Length")
	compressed := content.Decodes(content.Encoding(r.Header))
	if compressed {
		r.Header.Del("Content-Encoding") // the body is stored decompressed
	}
	switch {
	case a.Status == http.StatusNoContent || a.Status == http.StatusNotModified:
	case method != http.MethodHead:
		r.setBody(a.Bytes())
	case err == nil && !compressed:
		r.Header.Set("Content-Length", strconv.FormatUint(length, 10))
	}
	if a.Omitted {
		r.Header.Set("Reprise-Body", "omitted")
	}
	if r.Header["Content-Type"] == nil {
		r.Header["Content-Type"] = nil // or net/http would guess one
	}
	return r
}

func (r *Reply) setBody(body []byte) {
	r.Body = body
	r.Header.Set("Content-Length", strconv.Itoa(len(body)))
}

// Send writes r after the headers that w has already. For HEAD, net/http leaves out the body.
func (r *Reply) Send(w http.ResponseWriter) {
	header := w.Header()
	for name, values := range r.Header {
		if before := header[name]; before != nil {
			values = append(before, values...)
		}
		header[name] = values
	}
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // the client may have gone
}

// DropHopByHop removes the headers that describe one connection.
func DropHopByHop(header http.Header) {
	for name := range strings.SplitSeq(strings.Join(header["Connection"], ","), ",") {
		header.Del(strings.TrimSpace(name))
	}
	for _, name := range []string{
		"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	} {
		delete(header, name)
	}
}

// A Problem is the body of a response that reprise itself gives. Its texts are masked.
type Problem struct {
	Message string   `json:"error"`
	Code    string   `json:"code"`
	Nearest []string `json:"nearest,omitzero"` // recorded requests, the closest first
	Differs []string `json:"differs,omitempty"`
}

// Send writes the problem as JSON. Its code is in the header Reprise-Error too,
// which tells it from a recorded error.
func (p Problem) Send(w http.ResponseWriter, status int) { p.reply(status).Send(w) }

func (p Problem) reply(status int) *Reply {
	r := &Reply{Status: status, Header: http.Header{"Content-Type": {"application/json"}, "Cache-Control": {"no-store"}, "Reprise-Error": {p.Code}}}
	body, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true)) // strings always encode
	r.setBody(append(body, '\n'))
	return r
}

// Fail answers with a cassette's error. Any error but an [exchange.Fault] is the request's.
func Fail(w http.ResponseWriter, err error) {
	problem, status := Problem{Code: "request.unreadable", Message: err.Error()}, http.StatusBadRequest
	if fault, ok := errors.AsType[exchange.Fault](err); ok {
		problem.Code, problem.Message, _ = fault.Fault()
		status = http.StatusInternalServerError
	}
	if miss, ok := errors.AsType[*cassette.MissError](err); ok {
		problem.Nearest, problem.Differs, status = []string{}, miss.Differs, http.StatusNotFound
		if miss.Nearest != "" {
			problem.Nearest = append([]string{miss.Nearest}, miss.Others...)
		}
	}
	if _, ok := errors.AsType[*content.TooLargeError](err); ok {
		status = http.StatusRequestEntityTooLarge
	}
	if problem.Code == exchange.CodeBlind {
		status = http.StatusForbidden
	}
	problem.Send(w, status)
}
