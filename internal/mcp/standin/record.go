package standin

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/mcp/link"
)

// A Recorder passes every message on as it is, and records each call with its answer.
type Recorder struct {
	Cassette
	Upstream link.Dialer

	// Trouble hears of each [exchange.Fault], perhaps on several goroutines at once.
	Trouble func(error)
}

// A relay is one client's conversation with the real server.
type relay struct {
	*Recorder
	client client
	link   link.Link

	mu      sync.Mutex
	pending map[string]*pending // by id
	lost    error
	closing bool
}

type pending struct {
	request *link.Message
	call    *exchange.Call
	reply   replier
	over    chan struct{}

	cancelled bool // what the server then says is no answer to the call
}

func (r *Recorder) open(to client) (_ conversation, err error) {
	y := &relay{Recorder: r, client: to, pending: map[string]*pending{}}
	if y.link, err = r.Upstream.Dial(context.Background(), y); err != nil {
		r.Trouble(err)
		return nil, err
	}
	return y, nil
}

func (y *relay) handle(ctx context.Context, m *link.Message, header http.Header, reply replier) {
	exchange.Learn(y.Execution.Masker, exchange.Request{Header: header})
	if m.IsCall() {
		call, err := y.callFor(m)
		if err == nil {
			err = y.Tape.Cue(call)
		}
		if err != nil {
			y.Trouble(err)
		} else {
			err = y.expect(ctx, &pending{request: m, call: call, reply: reply, over: make(chan struct{})})
		}
		if err != nil {
			refuse(m, err, reply)
			return
		}
	}
	if key, cancels := m.Cancels(); cancels {
		y.mu.Lock()
		if p := y.pending[key]; p != nil {
			p.cancelled = true
		}
		y.mu.Unlock()
	}
	y.link.Send(ctx, m, header)
}

// expect notes a call. Stateless clients share a relay and may share an id, and then take turns.
func (y *relay) expect(ctx context.Context, p *pending) error {
	for {
		y.mu.Lock()
		earlier, lost := y.pending[p.request.Key()], y.lost
		if earlier == nil && lost == nil {
			y.pending[p.request.Key()] = p
		}
		y.mu.Unlock()
		if earlier == nil || lost != nil {
			return lost
		}
		select {
		case <-earlier.over:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (y *relay) take(m *link.Message) *pending {
	y.mu.Lock()
	defer y.mu.Unlock()
	p := y.pending[m.Key()]
	if delete(y.pending, m.Key()); p != nil {
		close(p.over)
	}
	return p
}

// Receive records an answer before the client has it, so that whatever a client saw is on disk.
func (y *relay) Receive(m *link.Message) {
	var p *pending
	if m.Method == "" {
		p = y.take(m)
	}
	if p == nil {
		y.client.push(m.Raw)
		return
	}
	value, failed, err := m.Outcome()
	if err == nil && !p.cancelled && worthRecording(p.request.Method, failed) {
		y.Seal(p.call, value, failed)
		err = p.call.Save(exchange.Notes{})
	}
	if err != nil {
		y.Trouble(err)
	}
	p.reply(m.Raw, nil)
}

// worthRecording leaves out what a player answers by itself, and a client's probe for a protocol version.
func worthRecording(method string, failed bool) bool {
	return method != "ping" && method != methodListen && (!failed || !exchange.IsMCPHandshake(method))
}

// Fail answers the calls that the server will not.
func (y *relay) Fail(m *link.Message, err error) {
	if m != nil {
		y.failOne(m, err)
		return
	}
	y.mu.Lock()
	waiting, expected := y.pending, y.closing
	y.pending, y.lost = nil, err
	y.mu.Unlock()
	if !expected {
		y.Trouble(err)
	}
	for _, p := range waiting {
		close(p.over)
		refuse(p.request, err, p.reply)
	}
	y.client.lose()
}

func (y *relay) failOne(m *link.Message, err error) {
	status, _ := errors.AsType[*link.StatusError](err)
	// A client tries server/discover to learn which protocol a server speaks, and
	// tries without a token to learn where to get one.
	probing := status != nil && (m.Method == "server/discover" || status.Challenge != nil && exchange.IsMCPHandshake(m.Method))
	if !probing && !errors.Is(err, context.Canceled) {
		y.Trouble(explained(err))
	}
	if m.IsCall() {
		if p := y.take(m); p != nil {
			refuse(m, err, p.reply)
		}
	}
}

func (y *relay) close() {
	y.mu.Lock()
	y.closing = true
	y.mu.Unlock()
	y.link.Close()
}
