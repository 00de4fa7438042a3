package runner

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/stream"
)

var errEnough = errors.New("the stream has been read for long enough")

// readEvents reads a stream until it ends or reaches a limit of the step.
func (a *attempt) readEvents(ctx context.Context, cancel context.CancelCauseFunc, response *http.Response) (*exchange.Answer, error) {
	limits := a.step.Stream
	defer time.AfterFunc(limits.MaxDuration, func() { cancel(errEnough) }).Stop()
	body, err := content.Decoder(response.Body, content.Encoding(response.Header))
	if err != nil {
		return nil, err
	}
	defer body.Close()

	answer := exchange.NewAnswer(response, nil)
	framing := answer.ContentType()
	if !stream.Is(framing) && (response.StatusCode/100 != 2 || response.ContentLength >= 0) {
		framing = "" // an ordinary JSON answer, such as an error, is no stream of lines
	}
	// Unlike io.LimitReader it ends with an error, so that a line cut short is no event.
	answer.Events, err = stream.Read(http.MaxBytesReader(nil, body, a.maxResponseBytes()), framing, limits.MaxItems)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, &content.TooLargeError{Limit: a.maxResponseBytes()}
	case err != nil && !errors.Is(context.Cause(ctx), errEnough):
		return nil, err
	}
	return answer, nil
}

// asStream applies a stream step's limit to a recorded answer, which need not
// have been recorded by such a step.
func (a *attempt) asStream(r *reply) *reply {
	if a.step.Stream == nil || !r.real.Replayed {
		return r
	}
	answer, limit := *r.real.Answer, a.step.Stream.MaxItems
	if answer.Events == nil {
		answer.Events, _ = stream.Read(strings.NewReader(answer.Text), answer.ContentType(), limit) // a string cannot fail
	}
	answer.Text, answer.Events = "", answer.Events[:min(limit, len(answer.Events))]
	outcome := assert.NewOutcome(&answer)
	outcome.Replayed, outcome.Cookie = true, r.real.Cookie
	return &reply{call: r.call, asked: r.asked, real: outcome}
}
