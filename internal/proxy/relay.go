// Package proxy puts a cassette between any program and its servers, as a
// reverse proxy or as a forward one.
package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/reply"
)

// A Relay answers requests from a cassette, or sends them on and records them.
// Its callbacks are required, are called concurrently, and get masked text.
type Relay struct {
	Tape      exchange.Tape
	Execution *exchange.Execution // begun on Tape

	// Live sends what the tape does not answer. It is nil for a replay.
	Live http.RoundTripper

	// Replays says that clients may have been given masks, which must not go live.
	Replays bool

	// Limit is the size of the largest body that is recorded, after decoding.
	Limit int64

	OnSave  func(exchange.Sealed)
	OnFault func(error)  // a request was neither answered nor sent
	Warn    func(string) // a request was not recorded

	busy sync.RWMutex // held for reading by each call that may yet be saved
	late atomic.Int64 // the masker's count at the last scrub
}

// Wait returns when the calls under way are saved or given up, which is soon
// after their contexts end. No call starts after it.
func (p *Relay) Wait() { p.busy.Lock() }

// A passage is one request on its way through a relay.
type passage struct {
	origin, target string
	record         bool

	// editReply and editResponse, if not nil, change what the client gets.
	editReply    func(*reply.Reply)
	editResponse func(*http.Response) error

	call *exchange.Call
}

func (p *Relay) serve(w http.ResponseWriter, r *http.Request, way passage) {
	if isWebSocket(r) {
		way.record = false
	} else {
		// An offer of h2c, say, would take the exchange out of sight.
		reply.DropHopByHop(r.Header)
		if !p.busy.TryRLock() {
			panic(http.ErrAbortHandler)
		}
		defer p.busy.RUnlock()
	}
	if err := p.cue(r, &way); err != nil {
		p.OnFault(err)
		reply.Fail(w, err)
		return
	}
	if way.call.Recorded == nil {
		p.send(w, r, way)
		return
	}
	recorded := reply.New(r.Method, way.call.Recorded)
	if way.editReply != nil {
		way.editReply(recorded)
	}
	recorded.Send(w)
}

func isWebSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") && r.Method == http.MethodGet
}

// cue makes the passage's call and shows it to the tape. It leaves r's body to be read again.
func (p *Relay) cue(r *http.Request, way *passage) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, p.Limit+1))
	if err != nil {
		panic(http.ErrAbortHandler) // the client has hung up, or its body is malformed
	}
	// The server closes a body once the answer starts, and a transport that then
	// looks for its end drops the connection. So a whole one is not asked again.
	rest := r.Body
	r.Body = io.NopCloser(bytes.NewReader(body))
	var unkept error
	if int64(len(body)) > p.Limit {
		r.Body = io.NopCloser(io.MultiReader(r.Body, rest))
		unkept = &content.TooLargeError{Limit: p.Limit}
	} else {
		way.call, unkept = reply.NewCall(p.Execution, r.Method, way.origin+way.target, r.Header, body)
	}
	if unkept != nil {
		if way.call, err = reply.NewCall(p.Execution, r.Method, way.origin+way.target, r.Header, nil); err != nil {
			return err
		}
	}
	call := way.call
	if p.Replays {
		call.Blind = findMask(call.Request)
	}
	switch {
	case unkept == nil && way.record:
		return p.Tape.Cue(call)
	case p.Live == nil && unkept != nil:
		return fmt.Errorf("%s cannot be replayed: %w", describe(call), unkept)
	case p.Live == nil:
		return &exchange.Error{Code: exchange.CodeStream, Message: describe(call) + " opens a WebSocket, which is not replayed"}
	case call.Blind != "":
		return &exchange.Error{Code: exchange.CodeBlind, Message: describe(call) + " was not sent: it holds a mask in place of a secret (" + call.Blind + ")"}
	case way.record:
		p.warnUnrecorded(call, unkept)
		way.record = false
	case isWebSocket(r):
		p.warnUnrecorded(call, errors.New("it opens a WebSocket"))
	}
	return p.scrub()
}

// scrub masks in the cassette what has been learnt from traffic that is not
// recorded, or not yet. A recorder does so at every cue, also of an empty call.
func (p *Relay) scrub() error {
	if late := int64(p.Execution.Masker.Late()); p.late.Swap(late) == late {
		return nil
	}
	return p.Tape.Cue(&exchange.Call{Execution: p.Execution})
}

func (p *Relay) send(w http.ResponseWriter, r *http.Request, way passage) {
	target, err := wireURL(way.origin, way.target)
	if err != nil {
		reply.Fail(w, errors.New("the URL is not valid"))
		return
	}
	trip := newTrip(r.Context(), way.record)
	defer trip.end()
	w.Header()["Content-Type"] = nil // or net/http would guess one
	(&httputil.ReverseProxy{
		Transport: p.Live, FlushInterval: -1,
		ErrorLog: log.New(io.Discard, "", 0), // its lines are not masked
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL = target
			pr.Out.Header.Del("Expect") // the body is here already
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := pr.In.Header[name]; values != nil {
					pr.Out.Header[name] = values
				}
			}
		},
		ModifyResponse: func(response *http.Response) error {
			p.watch(way, response, trip)
			if way.editResponse != nil {
				return way.editResponse(response)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, way.call, err) },
	}).ServeHTTP(w, r.WithContext(trip.ctx))
}

// wireURL returns the URL that sends target as it is spelt.
func wireURL(origin, target string) (*url.URL, error) {
	u, err := url.ParseRequestURI(origin + target)
	if path, _, _ := strings.Cut(target, "?"); err == nil && u.EscapedPath() != path && !strings.HasPrefix(path, "//") {
		u.Opaque = path
	}
	return u, err
}

func (p *Relay) fail(w http.ResponseWriter, call *exchange.Call, err error) {
	if errors.Is(err, context.Canceled) {
		p.warnUnrecorded(call, errors.New("it ended before an answer came"))
		panic(http.ErrAbortHandler)
	}
	code, reason := guard.Explain(err)
	status := http.StatusBadGateway
	if _, refused := errors.AsType[*guard.Error](err); refused {
		status = http.StatusForbidden
	}
	message := describe(call) + ": " + reason
	p.Warn(message)
	reply.Problem{Code: code, Message: message}.Send(w, status)
}

func (p *Relay) warnUnrecorded(call *exchange.Call, why error) {
	p.Warn(describe(call) + " was not recorded: " + why.Error())
}

// describe returns a call's method and masked URL.
func describe(call *exchange.Call) string {
	return call.Request.Method + " " + exchange.Seal(call.Execution.Masker, call.Request, nil, nil).Request.URL
}
