package ui

import (
	"crypto/rand"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/sending"
	"github.com/reprise/reprise/internal/app/survey"
	"github.com/reprise/reprise/internal/traffic"
)

type trafficRow struct {
	ID          string        `json:"id"`
	Time        string        `json:"time"`
	User        *traffic.User `json:"user"`
	UnknownUser bool          `json:"unknownUser"`
	Status      int           `json:"status"`
	Shape       traffic.Value `json:"shape"`
	Request     *message      `json:"request"`
}

// traffic returns the requests that a drift would send, newest first, unless the page has seen them.
func (s *server) traffic(r *http.Request) (any, error) {
	entries, stamp, err := survey.TrafficSince(s.system, r.FormValue("seen"))
	rows := []trafficRow{}
	for i := len(entries) - 1; i >= 0 && len(rows) < sending.MaxDriftLimit; i-- {
		e := entries[i]
		request := newMessage(nil, e.BodyText())
		request.Method, request.URL, request.Cut = e.Method, e.Path, request.Cut || e.BodyCut
		rows = append(rows, trafficRow{e.ID, e.Time, e.User, e.UnknownUser, e.Status, e.Shape, request})
	}
	return map[string]any{"stamp": stamp, "rows": rows}, err
}

func (s *server) saveTest(r *http.Request) (any, error) {
	in, err := input[struct{ ID string }](r)
	if err != nil {
		return nil, err
	}
	if err := s.system.Admit("flows/recorded"); err != nil {
		return nil, err
	}
	return sending.ImportTraffic(s.system, in.ID)
}

// An offer is a drift with writes that waits for a yes.
type offer struct {
	options sending.DriftOptions
	expires time.Time
}

// drift sends reads at once. With writes it sends nothing, and returns the id to confirm.
func (s *server) drift(r *http.Request) (any, error) {
	in, err := input[struct {
		To     string
		Writes bool
	}](r)
	if err != nil {
		return nil, err
	}
	o := sending.DriftOptions{Options: sending.Options{To: in.To, Actor: actor}, Limit: sending.MaxDriftLimit, Writes: in.Writes}
	if !o.Writes {
		return s.sendDrift(r, o)
	}
	id := rand.Text()
	s.offers.Store(id, offer{o, time.Now().Add(reviewLifetime)})
	return map[string]string{"id": id}, nil
}

func (s *server) confirmDrift(r *http.Request) (any, error) {
	in, err := input[struct{ ID string }](r)
	if err != nil {
		return nil, err
	}
	found, _ := s.offers.LoadAndDelete(in.ID)
	pending, waiting := found.(offer)
	if !waiting || time.Now().After(pending.expires) {
		return nil, app.Usagef("this confirmation has been used or has expired, so nothing was sent now; choose Replay all again")
	}
	return s.sendDrift(r, pending.options)
}

func (s *server) sendDrift(r *http.Request, o sending.DriftOptions) (any, error) {
	report, err := sending.Drift(r.Context(), s.system, o)
	if report == nil {
		return nil, err
	}
	return map[string]any{"report": report, "failure": newFailure(err)}, nil
}
