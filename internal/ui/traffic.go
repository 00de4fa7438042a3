package ui

import (
	"net/http"

	"github.com/reprise/reprise/internal/app"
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
	entries, stamp, err := app.TrafficSince(s.system, r.FormValue("seen"))
	rows := []trafficRow{}
	for i := len(entries) - 1; i >= 0 && len(rows) < app.MaxDriftLimit; i-- {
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
	return app.ImportTraffic(s.system, in.ID)
}

func (s *server) drift(r *http.Request) (any, error) {
	in, err := input[struct {
		To     string
		Writes bool
	}](r)
	if err != nil {
		return nil, err
	}
	o := app.DriftOptions{Sending: app.Sending{To: in.To, Actor: actor}, Limit: app.MaxDriftLimit, Writes: in.Writes}
	report, err := app.Drift(r.Context(), s.system, o)
	if report == nil {
		return nil, err
	}
	return map[string]any{"report": report, "failure": newFailure(err)}, nil
}
