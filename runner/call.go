package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/weburl"
)

// newCall is the one door through which every request of a flow leaves: it
// applies the environment's protection, and teaches the masker the request's credentials.
func (a *attempt) newCall(out *outgoing, kind string) (*exchange.Call, error) {
	var blindCookie bool
	out.sentHeader, blindCookie = a.withCookies(out.real)
	exchange.Learn(a.masker, out.real.describe())
	a.concealDraws()
	out.call = &exchange.Call{
		Execution: a.ticket, Step: a.owner, Kind: kind, Again: *a.calls > 0,
		Fresh: a.step.Fresh || a.frame.fresh || out.fresh, Reused: a.reused && !a.redrawing && a.redirects == nil,
		Request: out.shown.describe(), OtherURL: out.shown.otherURL,
	}
	if (out.blind || blindCookie) && !a.sealed() {
		sent := out.real.describe()
		sent.Header = out.sentHeader
		out.call.Blind = cmp.Or(sent.FindMask(func(name string) bool { return a.veil.Hides(masktext.Of(name)) }), "a value that is computed from one")
	}
	if env := a.job.Environment; env != nil && !a.AllowProtected {
		return out.call, hidden.In(env).Protection.Check(out.real.method, out.real.header)
	}
	return out.call, nil
}

// wireURL returns where a request goes.
func (a *attempt) wireURL(out *outgoing) (*url.URL, error) {
	target, err := weburl.Wire(out.real.url)
	switch {
	case a.DryRun && awaitsHost(out.real.url):
		return nil, &fault{code: codeNotSent, message: "undetermined: the host comes from an answer"}
	case err != nil && out.blind:
		return &url.URL{Scheme: "replay", Opaque: "masked"}, nil // no transport can dial this
	case err != nil:
		return nil, &fault{code: codeInvalid, message: fmt.Sprintf("cannot send to %q: %v", out.shown.url, err)}
	}
	return target, nil
}

// wireRequest returns the request to hand to the transport.
func (a *attempt) wireRequest(ctx context.Context, out *outgoing, target *url.URL) *http.Request {
	m := out.real
	request := &http.Request{
		Method: m.method, URL: target, Host: m.header.Get("Host"), Header: out.sentHeader.Clone(),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: int64(len(m.body)),
	}
	request.Header.Del("Host")
	if request.Header["User-Agent"] == nil {
		request.Header.Set("User-Agent", cmp.Or(a.UserAgent, "reprise"))
	}
	if len(m.body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(m.body)), nil }
		request.Body, _ = request.GetBody()
	}
	return request.WithContext(exchange.WithCall(ctx, out.call))
}

// send makes one HTTP request. Read turns a live response into its answer.
func (a *attempt) send(ctx context.Context, out *outgoing, kind string, read func(*http.Response) (*exchange.Answer, error)) (*reply, error) {
	call, err := a.newCall(out, kind)
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	target, err := a.wireURL(out)
	if err != nil {
		return nil, locate(err, out.at)
	}
	if a.sealed() {
		if err := a.tape.Cue(call); err != nil {
			return nil, a.explain(ctx, out, err)
		}
		return a.newReply(out, call.Recorded), nil
	}
	started := time.Now()
	response, err := a.Transport.RoundTrip(a.wireRequest(ctx, out, target))
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	defer response.Body.Close()
	answer := call.Recorded
	if answer == nil {
		if answer, err = read(response); err != nil {
			return nil, a.explain(ctx, out, err)
		}
		a.elapsed += time.Since(started)
	}
	return a.newReply(out, answer), nil
}

func (a *attempt) newReply(out *outgoing, answer *exchange.Answer) *reply {
	*a.calls++
	r := &reply{call: out.call, real: assert.NewOutcome(answer)}
	r.real.Duration, r.real.Replayed = a.elapsed, out.call.Recorded != nil
	a.veil.Bare = a.veil.Bare || answer.Bare
	a.veil.Disregard(answer.Lookalikes)
	a.jar.store(out.real.url, answer, r.real.Replayed)
	r.real.Cookie = func(name string) (string, bool) { return a.jar.find(out.real.url, name) }
	return r
}

// seal gives a reply its masked side.
func (a *attempt) seal(r *reply, spots []masking.Spot) {
	sealed := r.call.Seal(r.real.Answer, spots)
	a.veil.Disregard(sealed.Answer.Lookalikes)
	if r.shown = r.real; !sealed.Changed && a.jar == nil {
		return
	}
	r.shown = assert.NewOutcome(sealed.Answer)
	r.shown.Duration, r.shown.Replayed = r.real.Duration, r.real.Replayed
	r.shown.Cookie = func(name string) (string, bool) {
		text, found := r.real.Cookie(name)
		return a.masker.HuntValue(text), found
	}
}

// save hands a sealed reply to the cassette, if one is recording.
func (a *attempt) save(r *reply) error {
	if notes := a.takeNotes(); r.call.Save != nil {
		return r.call.Save(notes)
	}
	return nil
}

// errTimeout is the cause of a context that a step's time limit has ended.
type errTimeout struct{ limit time.Duration }

func (e errTimeout) Error() string {
	return fmt.Sprintf("timed out after %d ms", e.limit.Milliseconds())
}

// explain turns the failure of a call into a fault that names only the masked URL.
func (a *attempt) explain(ctx context.Context, out *outgoing, err error) error {
	if _, ours := errors.AsType[exchange.Fault](err); ours || errors.Is(err, exchange.ErrRedraw) {
		return locate(err, out.at)
	}
	f := &fault{at: out.at}
	timeout, timedOut := errors.AsType[errTimeout](context.Cause(ctx))
	tooLarge, overLimit := errors.AsType[*content.TooLargeError](err)
	own, isOwn := errors.AsType[*fault](err)
	switch {
	case errors.Is(err, extra.ErrNotSent):
		return &fault{code: codeNotSent, message: "allowed"}
	case isOwn:
		f.code, f.message = own.code, own.message
	case overLimit:
		f.code, f.message = codeTooLarge, fmt.Sprintf("the answer is larger than http.maxResponseBytes, %d", tooLarge.Limit)
	case timedOut:
		f.code, f.message = guard.CodeTimeout, timeout.Error()
	case ctx.Err() != nil:
		f.code, f.message = codeInterrupted, reasonInterrupted
	default:
		f.code, f.message = guard.Explain(err)
	}
	asked := out.call.Seal(nil, nil).Request
	f.message = asked.Method + " " + asked.URL + ": " + f.message
	return f
}
