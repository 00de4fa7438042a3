package runner

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/weburl"
)

// A token is an OAuth2 access token, as an Authorization header.
type token struct {
	header  value
	expires time.Time // zero if it does not
}

const tokenMargin = 5 * time.Second

// authorize adds the Authorization header that the step's auth calls for.
func (a *attempt) authorize(ctx context.Context, out *outgoing) error {
	auth := cmp.Or(a.step.Request.Auth, a.frame.http.Auth)
	if auth == nil || auth.Kind == model.AuthNone {
		return nil
	}
	if out.real.header["Authorization"] != nil {
		return &fault{code: codeAuth, message: "the step has both auth and an Authorization header; remove one, or set auth: none", at: a.step.At}
	}
	written := *a.scope
	if a.step.Request.Auth == nil && a.frame.flow.HTTP.Auth == nil {
		written.frame = a.frame.withCallers()
	}
	fields := map[string]value{}
	for _, field := range auth.Fields {
		v, err := written.render(func(resolve template.Resolver) (any, error) { return field.Value.String(resolve) })
		if err != nil {
			return locate(err, field.Value.At)
		}
		fields[field.Name] = v
	}

	var header value
	switch auth.Kind {
	case model.AuthBearer:
		header = prefixed("Bearer ", fields["token"])
	case model.AuthBasic:
		user, password := fields["username"], fields["password"]
		encoded := base64.StdEncoding.EncodeToString([]byte(jsonv.Text(user.real) + ":" + jsonv.Text(password.real)))
		header = prefixed("Basic ", value{encoded, masktext.Of("authorization"), true, user.blind || password.blind})
		if header.blind {
			header.real = header.shown
		}
		if _, isMask := masktext.Is(jsonv.Text(password.shown)); isMask && password.masked {
			out.login = jsonv.Text(user.shown) + ":" + jsonv.Text(password.shown)
		}
	default:
		var err error
		if header, err = a.accessToken(ctx, auth, fields); err != nil {
			return locate(err, auth.At)
		}
	}
	if !httpguts.ValidHeaderFieldValue(jsonv.Text(header.real)) {
		return &fault{code: codeAuth, message: "the token holds a line break or another control character", at: auth.At}
	}
	out.setHeader("Authorization", header)
	return nil
}

func prefixed(prefix string, v value) value {
	v.real, v.shown = prefix+strings.TrimSpace(jsonv.Text(v.real)), prefix+jsonv.Text(v.shown)
	return v
}

// accessToken returns the header for a client-credentials grant, from this execution's earlier one if it lasts.
func (a *attempt) accessToken(ctx context.Context, auth *model.Auth, fields map[string]value) (value, error) {
	out := &outgoing{at: auth.At}
	out.real = tokenRequest(fields, func(v value) any { out.blind = out.blind || v.blind; return v.real })
	out.shown = tokenRequest(fields, func(v value) any { return v.shown })
	key := out.real.url + "\n" + string(out.real.body)
	t, cached := a.tokens[key]
	if !cached || !t.expires.IsZero() && time.Now().After(t.expires) || t.header.blind && a.redrawing {
		var err error
		if t, err = a.fetchToken(ctx, out); err != nil {
			return value{}, err
		}
		a.tokens = with(a.tokens, key, t)
	}
	// Should the request be a miss that has to be sent, a new attempt gets a real token.
	a.reused = a.reused || t.header.blind
	return t.header, nil
}

func tokenRequest(fields map[string]value, side func(value) any) message {
	form := []weburl.Pair{{Name: "grant_type", Value: "client_credentials"}}
	for _, names := range [][2]string{{"clientId", "client_id"}, {"clientSecret", "client_secret"}, {"scope", "scope"}, {"audience", "audience"}} {
		if v, given := fields[names[0]]; given {
			form = append(form, weburl.Pair{Name: names[1], Value: jsonv.Text(side(v))})
		}
	}
	return message{
		method: http.MethodPost, url: jsonv.Text(side(fields["tokenUrl"])), body: []byte(weburl.FormEncode(form)),
		header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}},
	}
}

func (a *attempt) fetchToken(ctx context.Context, out *outgoing) (token, error) {
	timeout := a.step.Request.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout{timeout})
	defer cancel()
	out.fresh = a.redrawing
	r, err := a.send(ctx, out, "", a.readBody)
	if f, ok := errors.AsType[*fault](err); ok && f.code == codeNotSent {
		return token{header: plain("Bearer {{access_token}}")}, nil
	}
	if err != nil {
		return token{}, err
	}
	a.elapsed = 0 // the step's duration is that of its own request
	a.seal(r, a.shortSpots)
	if err := a.save(r); err != nil {
		return token{}, err
	}

	accessToken := member(r.real.Answer, "access_token")
	switch status := r.real.Status; {
	case status/100 != 2:
		return token{}, &fault{code: codeAuth, message: strings.TrimSpace(fmt.Sprintf("the token request got status %d %s", status, member(r.shown.Answer, "error")))}
	case accessToken == "":
		return token{}, &fault{code: codeAuth, message: "the answer to the token request has no access_token"}
	}
	scheme := member(r.real.Answer, "token_type")
	if scheme == "" || strings.EqualFold(scheme, "bearer") {
		scheme = "Bearer"
	}
	t := token{header: prefixed(scheme+" ", value{accessToken, member(r.replayable().Answer, "access_token"), true, r.real.Replayed && a.veil.Hides(accessToken)})}
	if seconds, err := strconv.ParseFloat(member(r.real.Answer, "expires_in"), 64); err == nil && !r.real.Replayed && seconds < 1e9 {
		t.expires = time.Now().Add(time.Duration(seconds*float64(time.Second)) - tokenMargin)
	}
	return t, nil
}

// member returns a member of a JSON answer as text, or "".
func member(answer *exchange.Answer, name string) string {
	body, _ := jsonv.Parse(strings.TrimPrefix(answer.Text, "\uFEFF"))
	object, _ := body.(*jsonv.Object)
	if v, _ := object.Get(name); v != nil {
		return jsonv.Text(v)
	}
	return ""
}
