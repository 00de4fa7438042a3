package standin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/mcp/link"
)

// A Handler serves Streamable HTTP, at any path. Each initialize starts a
// session with a conversation of its own; requests in no session share one.
type Handler struct {
	Server Server

	mu       sync.Mutex
	sessions map[string]*session
	closed   bool
	closing  sync.WaitGroup
}

// A session is a client over HTTP.
type session struct {
	handler *Handler
	id      string
	talk    conversation
	over    chan struct{}

	mu      sync.Mutex
	streams []*outlet // the open responses, oldest first
	backlog [][]byte  // what came while there was none
}

// An outlet takes messages for one response.
type outlet struct {
	messages chan []byte
	gone     chan struct{}
	forCall  bool
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if new(http.CrossOriginProtection).Check(r) != nil {
		http.Error(w, "reprise: a web page of another origin may not call this server", http.StatusForbidden)
		return
	}
	id := r.Header.Get(link.SessionHeader)
	h.mu.Lock()
	s := h.sessions[id]
	h.mu.Unlock()
	switch {
	case id != "" && s == nil:
		http.Error(w, "reprise: there is no such session", http.StatusNotFound)
	case r.Method == http.MethodPost:
		h.post(w, r, id)
	case r.Method == http.MethodGet && id != "":
		s.respond(w, r, s.newOutlet(false), nil)
	case r.Method == http.MethodDelete && id != "":
		s.lose()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "reprise: POST a JSON-RPC message", http.StatusMethodNotAllowed)
	}
}

type answer struct {
	message []byte
	cause   error
}

func (h *Handler) post(w http.ResponseWriter, r *http.Request, id string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, exchange.MaxBodyBytes))
	if err != nil {
		http.Error(w, fmt.Sprintf("reprise: cannot read a message, of at most %d MiB", exchange.MaxBodyBytes>>20), http.StatusRequestEntityTooLarge)
		return
	}
	messages, batch, err := link.Parse(body)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, link.Malformed(err))
		return
	}
	if messages[0].Method == "initialize" {
		id = rand.Text()
		w.Header().Set(link.SessionHeader, id)
	}
	s, err := h.session(id)
	if err != nil {
		http.Error(w, "reprise: "+err.Error(), http.StatusBadGateway)
		return
	}
	answered := make(chan answer, 1)
	reply := replierFor(messages, batch, func(message []byte, cause error) { answered <- answer{message, cause} })
	pass := func() {
		for _, m := range messages {
			s.talk.handle(r.Context(), m, forwarded(r.Header), reply)
		}
	}
	if reply == nil {
		pass()
		w.WriteHeader(http.StatusAccepted)
		return
	}
	out := s.newOutlet(true)
	go pass()
	s.respond(w, r, out, answered)
}

// forwarded returns the headers that are meant for the real server.
func forwarded(header http.Header) http.Header {
	header = header.Clone()
	for _, name := range []string{
		"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "Te", "Upgrade", "Expect",
		"Content-Length", "Accept-Encoding", "Origin", "Last-Event-Id", link.SessionHeader,
	} {
		header.Del(name)
	}
	return header
}

// session returns the one with that id, which it starts if need be.
func (h *Handler) session(id string) (_ *session, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the server is stopping")
	}
	if h.sessions == nil {
		h.sessions = map[string]*session{}
	}
	if h.sessions[id] == nil {
		s := &session{handler: h, id: id, over: make(chan struct{})}
		if s.talk, err = h.Server.open(s); err != nil {
			return nil, err
		}
		h.sessions[id] = s
	}
	return h.sessions[id], nil
}

// Close ends every session, and waits for their servers to stop.
func (h *Handler) Close() {
	h.mu.Lock()
	h.closed = true
	for _, s := range h.sessions {
		s.end()
	}
	h.mu.Unlock()
	h.closing.Wait()
}

func (s *session) lose() {
	s.handler.mu.Lock()
	defer s.handler.mu.Unlock()
	if s.handler.sessions[s.id] == s {
		s.end()
	}
}

// end needs the handler's lock.
func (s *session) end() {
	delete(s.handler.sessions, s.id)
	close(s.over)
	s.handler.closing.Go(s.talk.close)
}

func (s *session) newOutlet(forCall bool) *outlet {
	out := &outlet{messages: make(chan []byte), gone: make(chan struct{}), forCall: forCall}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streams = append(s.streams, out)
	return out
}

// push sends a message with the newest call that is under way, which most likely caused it, or else on any stream.
func (s *session) push(message []byte) {
	const most = 1000
	for {
		s.mu.Lock()
		var out *outlet
		for _, open := range s.streams {
			if out == nil || open.forCall || !out.forCall {
				out = open
			}
		}
		if out == nil && len(s.backlog) < most {
			s.backlog = append(s.backlog, message)
		}
		s.mu.Unlock()
		if out == nil {
			return
		}
		select {
		case out.messages <- message:
			return
		case <-out.gone:
		}
	}
}

// respond writes an answer as JSON, or as the last of a stream if other messages come before it.
func (s *session) respond(w http.ResponseWriter, r *http.Request, out *outlet, answered <-chan answer) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.streams = slices.DeleteFunc(s.streams, func(open *outlet) bool { return open == out })
		close(out.gone)
	}()
	streaming := false
	send := func(messages ...[]byte) {
		if !streaming {
			streaming = true
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Cache-Control", "no-cache")
		}
		for _, message := range messages {
			fmt.Fprintf(w, "event: message\ndata: %s\n\n", message)
		}
		_ = http.NewResponseController(w).Flush() // a client that left ends the request's context
	}
	s.mu.Lock()
	backlog := s.backlog
	s.backlog = nil
	s.mu.Unlock()
	if answered == nil || backlog != nil {
		send(backlog...)
	}
	for over := s.over; ; {
		select {
		case message := <-out.messages:
			send(message)
		case a := <-answered:
			if streaming {
				send(a.message)
			} else {
				s.writeAnswer(w, a)
			}
			return
		case <-over:
			if over = nil; len(answered) == 0 {
				if !streaming {
					http.Error(w, "reprise: the session has ended", http.StatusNotFound)
				}
				return
			}
		case <-r.Context().Done():
			return
		}
	}
}

// writeAnswer passes on the status with which the real server refused, so that a client can log in or fall back.
func (s *session) writeAnswer(w http.ResponseWriter, a answer) {
	status := http.StatusOK
	if refusal, ok := errors.AsType[*link.StatusError](a.cause); ok && refusal.Status >= 400 {
		status, w.Header()["Www-Authenticate"] = refusal.Status, refusal.Challenge
		if w.Header().Get(link.SessionHeader) != "" { // the handshake failed
			w.Header().Del(link.SessionHeader)
			s.lose()
		}
	}
	writeJSON(w, status, a.message)
}

func writeJSON(w http.ResponseWriter, status int, message []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(message) // the client may have left
}
