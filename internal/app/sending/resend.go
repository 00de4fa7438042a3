package sending

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/tape"
)

// ErrDeclined is returned by [Resend] when the request was not confirmed.
var ErrDeclined = errors.New("nothing was sent; answer yes, or pass --yes")

// ResendOptions are the flags of the resend command.
type ResendOptions struct {
	Options
	Cassette     string
	Line         int
	Method, Path string // "" keeps the recorded one

	// Confirm is shown the request, which is sent only if it returns true.
	Confirm func(Outgoing) bool
}

// An Outgoing is a request as it will be sent, with the destination's secrets masked.
type Outgoing struct {
	Destination string      `json:"destination"`
	Method      string      `json:"method"`
	URL         string      `json:"url"`
	Headers     http.Header `json:"headers"`
	Body        string      `json:"body"`
	Masks       []string    `json:"masks"` // in the recorded path and body; they are sent as they stand
}

// An Answered is a masked answer.
type Answered struct {
	Status      int    `json:"status"`
	ContentType string `json:"contentType"`
	Body        string `json:"body"`
}

// A Resent is the evidence from one resend.
type Resent struct {
	Request     Outgoing           `json:"request"`
	Old         Answered           `json:"old"`
	New         Answered           `json:"new"`
	Differences []shape.Difference `json:"differences"`
}

// Resend sends the request of one cassette line to a destination, with its body unedited.
func Resend(ctx context.Context, system app.System, o ResendOptions) (_ *Resent, err error) {
	w, err := app.Open(system, o.Cassette, o.Dotenv)
	if err != nil {
		return nil, err
	}
	ignore, err := w.Ignored(o.Ignore)
	if err != nil {
		return nil, err
	}
	line, err := cassetteLine(w, o.Cassette, o.Line)
	if err != nil {
		return nil, err
	}
	recording := drift.FromLine(w.Namer.Name(tape.Path(o.Cassette)), o.Line, line)
	request := recording.Request
	request.Method, request.Path = cmp.Or(strings.ToUpper(o.Method), request.Method), cmp.Or(o.Path, request.Path)
	sender, err := openDestination(w, o.Options, audit.Entry{Command: "resend", Source: request.Source, Method: request.Method, Path: request.Path})
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, sender.Close()) }()
	if recording.Lost != "" {
		return nil, sender.Refuse(request, "the line cannot be sent again: "+recording.Lost)
	}
	line.Adopt(w.Masker)
	shown, err := sender.Preview(request)
	if err != nil {
		return nil, err
	}
	resent := &Resent{Request: Outgoing{o.To, shown.Method, shown.URL, shown.Header, shown.Body, masksIn(request.Path + " " + request.Body)}}
	if !o.Confirm(resent.Request) || ctx.Err() != nil {
		return nil, cmp.Or(sender.Decline(request), ctx.Err(), ErrDeclined)
	}
	reply, err := sender.Send(ctx, request)
	if err != nil {
		return nil, err
	}
	old := exchange.Seal(w.Masker, exchange.Request{}, line.Answer(), nil).Answer
	resent.Old, resent.New, resent.Differences = answered(old), answered(reply.Masked), shape.CompareValues(old, reply.Masked, ignore)
	return resent, nil
}

func cassetteLine(w *app.Workspace, name string, number int) (*tape.Line, error) {
	s, err := cassettes.OpenShelf(w, name)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Numbered(name, number)
}

func answered(a *exchange.Answer) Answered {
	return Answered{a.Status, a.ContentType(), destination.Text(a)}
}

func masksIn(text string) (masks []string) {
	for _, span := range masktext.Find(text) {
		masks = append(masks, text[span.Start:span.End])
	}
	slices.Sort(masks)
	return slices.Compact(masks)
}
