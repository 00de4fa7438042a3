package ui

import (
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/sending"
)

const (
	reviewLifetime = 10 * time.Minute
	auditLength    = 200
)

// A review is a resend that has shown its request, and waits for a yes or a no.
// Since the same call goes on to send, nothing can change in between.
type review struct {
	decision chan bool
	done     chan struct{}
	resent   *sending.Resent
	err      error
}

func (s *server) review(r *http.Request) (any, error) {
	in, err := input[struct {
		Cassette, To, Method, Path string
		Line                       int
	}](r)
	if err == nil {
		err = s.admitCassette(in.Cassette)
	}
	if err != nil {
		return nil, err
	}
	id, shown := rand.Text(), make(chan sending.Outgoing, 1)
	pending := &review{decision: make(chan bool, 1), done: make(chan struct{})}
	o := sending.ResendOptions{Options: sending.Options{To: in.To, Actor: actor}, Cassette: in.Cassette, Line: in.Line, Method: in.Method, Path: in.Path}
	o.Confirm = func(request sending.Outgoing) bool {
		s.reviews.Store(id, pending)
		defer s.reviews.Delete(id)
		shown <- request
		select {
		case yes := <-pending.decision:
			return yes
		case <-time.After(reviewLifetime):
		case <-s.lifetime.Done():
		}
		return false
	}
	s.resends.Go(func() {
		defer close(pending.done)
		pending.resent, pending.err = sending.Resend(s.lifetime, s.system, o)
	})
	select {
	case request := <-shown:
		return map[string]any{"id": id, "request": outgoing(request), "masks": request.Masks}, nil
	case <-pending.done:
		return nil, pending.err
	}
}

// settle returns the job that ends a review. An id works once.
func (s *server) settle(send bool) job {
	return func(r *http.Request) (any, error) {
		in, err := input[struct{ ID string }](r)
		if err != nil {
			return nil, err
		}
		found, waiting := s.reviews.LoadAndDelete(in.ID)
		if !waiting {
			return nil, app.Usagef("this review has been used or has expired, so nothing was sent now; review the request again")
		}
		pending := found.(*review)
		pending.decision <- send
		<-pending.done
		if !send && errors.Is(pending.err, sending.ErrDeclined) {
			return struct{}{}, nil
		} else if pending.err != nil {
			return nil, pending.err
		}
		return map[string]any{"old": answered(pending.resent.Old), "new": answered(pending.resent.New), "differences": pending.resent.Differences}, nil
	}
}

// outgoing keeps the body as it will be sent: whole, and not indented.
func outgoing(request sending.Outgoing) *message {
	m := newMessage(request.Headers, "")
	m.Method, m.URL, m.Body = request.Method, request.URL, request.Body
	return m
}

func answered(a sending.Answered) *message {
	m := newMessage(nil, a.Body)
	if m.Status = a.Status; a.ContentType != "" {
		m.Headers = [][2]string{{"content-type", a.ContentType}}
	}
	return m
}

func (s *server) audit(*http.Request) (any, error) { return sending.Audit(s.system, auditLength) }
