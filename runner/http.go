package runner

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/weburl"
)

const (
	defaultMaxRedirects     = 10
	defaultMaxResponseBytes = 100 << 20
)

func setting[T any](set *T, otherwise T) T {
	if set != nil {
		return *set
	}
	return otherwise
}

// http performs a request step, with its authorization and its redirects.
func (a *attempt) http(ctx context.Context) (*reply, error) {
	written := a.step.Request
	out, err := a.outgoing(written.URL.At, func(b *builder) message { return b.request(written) })
	if err != nil {
		return nil, err
	}
	a.request = out
	if origin, _, _ := weburl.Split(out.real.url); strings.HasPrefix(origin, "ws:") || strings.HasPrefix(origin, "wss:") {
		return nil, &fault{code: codeInvalid, message: "a request cannot go to a WebSocket URL; use a ws step", at: out.at}
	}
	if err := a.authorize(ctx, out); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(written.Timeout, func() { cancel(errTimeout{written.Timeout}) })
	defer timer.Stop()
	kind, read := "", a.readBody
	if a.step.Stream != nil {
		kind = exchange.KindSSE
		read = func(response *http.Response) (*exchange.Answer, error) {
			if a.follows(response.StatusCode, response.Header) || response.StatusCode == http.StatusSwitchingProtocols {
				return a.readBody(response)
			}
			timer.Stop() // it covers only the wait for the headers
			return a.readEvents(ctx, cancel, response)
		}
	}
	for {
		r, err := a.send(ctx, out, kind, read)
		if err != nil {
			return nil, err
		}
		if r.asked = out; !a.follows(r.real.Status, r.real.Header) {
			return a.asStream(r), nil
		}
		a.seal(r, a.shortSpots)
		a.checkSpec(r)
		if err := a.save(r); err != nil {
			return r, err
		}
		if out, err = a.redirect(out, r); err != nil {
			return r, err
		}
	}
}

func (a *attempt) maxResponseBytes() int64 {
	return setting(a.frame.http.MaxResponseBytes, defaultMaxResponseBytes)
}

func (a *attempt) readBody(response *http.Response) (*exchange.Answer, error) {
	// An answer to HEAD states a length that it does not have, and what follows
	// an upgrade is the bare connection, which no timeout would end.
	if response.Body == http.NoBody || response.StatusCode == http.StatusSwitchingProtocols {
		return exchange.NewAnswer(response, nil), nil
	}
	body, err := content.Read(response.Body, content.Encoding(response.Header), response.ContentLength, a.maxResponseBytes())
	return exchange.NewAnswer(response, body), err
}

func (a *attempt) follows(status int, header http.Header) bool {
	return setting(a.frame.http.FollowRedirects, false) && header.Get("Location") != "" && exchange.IsRedirect(status)
}

// redirect returns the request that follows the redirect r.
func (a *attempt) redirect(from *outgoing, r *reply) (*outgoing, error) {
	location := r.real.Header.Get("Location")
	next := &outgoing{at: from.at, real: from.real, shown: from.shown}
	next.real.url = weburl.Resolve(from.real.url, location)
	next.shown.url, next.shown.otherURL = weburl.Resolve(from.shown.url, r.replayable().Header.Get("Location")), ""
	refuse := func(code, reason string) error {
		return &fault{code: code, message: fmt.Sprintf("the redirect to %s is not followed: %s", a.masker.Text(next.shown.url), reason), at: from.at}
	}
	origin, _, _ := weburl.Split(from.real.url)
	target, _, _ := weburl.Split(next.real.url)
	blindTarget := a.memory != nil && a.veil.Hides(next.real.url)
	_, invalid := weburl.Wire(next.real.url)
	switch limit := setting(a.frame.http.MaxRedirects, defaultMaxRedirects); {
	case len(a.redirects) >= limit:
		return nil, refuse(codeRedirects, fmt.Sprintf("http.maxRedirects is %d", limit))
	case weburl.HasUserInfo(location):
		return nil, refuse(guard.CodeRedirect, "it names a user or a password")
	case !blindTarget && (invalid != nil || !strings.HasPrefix(target, "http")):
		return nil, refuse(guard.CodeRedirect, "it is not a valid http or https URL")
	}

	status, method := r.real.Status, from.real.method
	toGet := status == http.StatusSeeOther && method != http.MethodHead || status <= http.StatusFound && method == http.MethodPost
	crosses := origin != target
	if crosses && !toGet && !r.real.Replayed && a.holdsSecret(from) {
		return nil, refuse(guard.CodeRedirect, "it would take a secret in the body to another origin")
	}
	for _, m := range []*message{&next.real, &next.shown} {
		m.header = forwarded(m.header, crosses, toGet)
		if toGet {
			m.method, m.body, m.file = http.MethodGet, nil, ""
		}
	}
	next.blind = blindTarget || from.blind && (!crosses || !toGet)
	a.redirects = append(a.redirects, value{real: next.real.url, shown: next.shown.url})
	return next, nil
}

// holdsSecret reports whether the body of a request that has been sealed has a secret in it.
func (a *attempt) holdsSecret(out *outgoing) (holds bool) {
	sealed := out.call.Sealed().Request
	sealed.URL, sealed.Header = "", nil
	sealed.EachText(func(text string) { holds = holds || a.veil.Hides(text) })
	return holds || a.masker.Holds(out.real.body)
}

// forwarded returns the headers that go on to a redirect's target. Only those
// that cannot be credentials cross origins.
func forwarded(header http.Header, crosses, dropsBody bool) http.Header {
	kept := http.Header{}
	for name, values := range header {
		ofBody := name == "Content-Type" || name == "Content-Language"
		harmless := ofBody || slices.Contains([]string{"Accept", "Accept-Language", "Accept-Encoding", "User-Agent"}, name)
		if (harmless || !crosses) && (!dropsBody || !strings.HasPrefix(name, "Content-")) {
			kept[name] = values
		}
	}
	return kept
}

// awaitsHost reports whether, in a dry run, a capture's placeholder decides where a URL leads.
func awaitsHost(url string) bool {
	before, _, found := strings.Cut(url, "{{")
	if origin, _, _ := weburl.Split(url); origin != "" {
		return strings.Contains(origin, "{{")
	}
	_, authority, absolute := strings.Cut(before, "://")
	if !absolute {
		authority = before
	}
	return found && !strings.ContainsAny(authority, "/?#")
}
