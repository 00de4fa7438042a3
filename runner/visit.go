package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/weburl"
)

// visit performs a visit step. Only an answer that no cassette has needs a browser.
func (a *attempt) visit(ctx context.Context) (*reply, error) {
	written := a.step.Visit
	var plan *exchange.Visit // of the real side, which is built first
	out, err := a.outgoing(written.URL.At, func(b *builder) message {
		side := &exchange.Visit{URL: weburl.Step(b.text(written.URL), nil), Scrolls: written.Scrolls, MaxBytes: a.maxResponseBytes()}
		if written.WaitFor != nil {
			side.WaitFor = b.text(*written.WaitFor)
		}
		for _, click := range written.Clicks {
			side.Clicks = append(side.Clicks, exchange.Click{CSS: b.text(click.CSS), Max: click.Max})
		}
		if plan == nil {
			plan = side
		}
		return message{method: http.MethodGet, url: side.URL, header: http.Header{}}
	})
	if err != nil {
		return nil, err
	}
	// The guard sees a GET, and a cassette something that no GET will match.
	a.request, out.shown.method = out, exchange.MethodVisit
	call, err := a.newCall(out, exchange.KindVisit)
	if err == nil && a.tape != nil {
		err = a.tape.Cue(call)
	}
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	if call.Recorded != nil {
		return a.newReply(out, call.Recorded), nil
	}

	ctx, cancel := context.WithTimeoutCause(ctx, written.Timeout, errTimeout{written.Timeout})
	defer cancel()
	target, err := a.wireURL(out)
	if err != nil {
		return nil, locate(err, out.at)
	}
	started := time.Now()
	answer, err := a.browse(a.wireRequest(ctx, out, target), *plan)
	if failure, ok := errors.AsType[*exchange.Error](err); ok {
		err = &fault{code: failure.Code, message: failure.Message}
	}
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	a.elapsed = time.Since(started)
	return a.newReply(out, answer), nil
}

func (a *attempt) browse(request *http.Request, plan exchange.Visit) (*exchange.Answer, error) {
	switch {
	case request.URL.Scheme != "http" && request.URL.Scheme != "https":
		return nil, &fault{code: codeInvalid, message: "a visit needs an http or https URL"}
	case a.DryRun:
		_, err := a.Transport.RoundTrip(request) //nolint:bodyclose // it sends nothing, and gives the guard's verdict
		return nil, err
	case a.Browser == nil:
		return nil, &fault{code: exchange.CodeNoBrowser, message: "this run has no browser, so it can only replay a visit"}
	}
	plan.Cookie = request.Header.Get("Cookie")
	plan.Sent = func(sent exchange.Request) { exchange.Learn(a.masker, sent) }
	plan.Received = func(received *exchange.Answer) { exchange.LearnAnswer(a.masker, received) }
	plan.Warn = func(message string) {
		a.warn(fmt.Sprintf("%s: step %q: %s", a.step.At, a.step.Name, a.masker.Text(message)))
	}
	plan.Allow = func(method string, header http.Header) error {
		if env := a.job.Environment; env != nil && !a.AllowProtected {
			return hidden.In(env).Protection.Check(method, header)
		}
		return nil
	}
	return a.Browser(request.Context(), plan)
}
