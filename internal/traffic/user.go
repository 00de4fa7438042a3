package traffic

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/weburl"
)

const (
	maxCallers     = 1000
	whoAmITimeout  = 10 * time.Second
	maxWhoAmIBytes = 1 << 20
)

var jwt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`eyJ[\w-]+\.([\w-]+)\.`) })

// A caller is who stands behind a request's credentials.
type caller struct {
	user    *User // nil if anonymous or unknown
	unknown bool
}

// callerOf must be asked before the request is sent, since that may log its caller out.
func (t *Tap) callerOf(request *http.Request) caller {
	credentials := http.Header{}
	for name, values := range request.Header {
		if t.Masker.CredentialHeader(name) {
			credentials[name] = values
		}
	}
	switch {
	case len(credentials) == 0:
		return caller{}
	case t.Config.WhoAmI == "":
		return t.fromClaims(credentials)
	}
	key := exchange.Hash(fmt.Append(nil, credentials))
	t.mu.Lock()
	ask := t.callers[key]
	if ask == nil {
		if len(t.callers) >= maxCallers {
			clear(t.callers)
		}
		ask = sync.OnceValue(func() caller { return t.whoAmI(credentials) })
		t.callers[key] = ask
	}
	t.mu.Unlock()
	found := ask()
	if found.unknown {
		t.mu.Lock()
		delete(t.callers, key) // the server may only have been restarting
		t.mu.Unlock()
	}
	return found
}

// forgetCallers is for a login or a logout, after which the same cookie may mean someone else.
func (t *Tap) forgetCallers() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.callers)
}

// fromClaims reads a JWT without verifying it. Cookies that hold none are taken for no login at all.
func (t *Tap) fromClaims(credentials http.Header) caller {
	texts := slices.Concat(credentials["Authorization"], credentials["Cookie"], []string{fmt.Sprint(credentials)})
	unknown := len(credentials) > 1 || credentials["Cookie"] == nil
	for _, match := range jwt().FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		payload, _ := base64.RawURLEncoding.DecodeString(match[1])
		if expired(payload) {
			unknown = false
		} else if user := t.userIn(string(payload), "sub"); user != nil {
			return caller{user: user}
		}
	}
	return caller{unknown: unknown}
}

// expired tells a token that is no login any more. A fresh one in its place would look like a change.
func expired(payload []byte) bool {
	var claims struct {
		Expires float64 `json:"exp"`
	}
	return json.Unmarshal(payload, &claims) == nil && claims.Expires != 0 && claims.Expires < float64(time.Now().Unix())
}

func (t *Tap) whoAmI(credentials http.Header) caller {
	status, text, err := t.askWhoAmI(credentials.Clone())
	if user := t.userIn(text, "id"); err == nil && status == http.StatusOK && user != nil {
		return caller{user: user}
	}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return caller{}
	}
	t.warnOnce.Do(func() {
		t.Warn("drift.user.whoami gave no user id, so the caller is unknown; check its path, and drift.user.id")
	})
	return caller{unknown: true}
}

func (t *Tap) askWhoAmI(header http.Header) (status int, text string, err error) {
	target, err := weburl.Wire(strings.TrimRight(t.Upstream.String(), "/") + t.Config.WhoAmI)
	if err != nil {
		return 0, "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), whoAmITimeout)
	defer cancel()
	header.Set("Accept", "application/json")
	header.Set(destination.ReplayHeader, "1")
	response, err := t.Live.RoundTrip((&http.Request{Method: http.MethodGet, URL: target, Header: header}).WithContext(ctx))
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := content.Read(response.Body, content.Encoding(response.Header), response.ContentLength, maxWhoAmIBytes)
	answer := exchange.NewAnswer(response, body)
	exchange.LearnAnswer(t.Masker, answer)
	return answer.Status, strings.TrimPrefix(answer.Text, "\uFEFF"), err
}

// userIn finds a user in JSON text, or returns nil.
func (t *Tap) userIn(text, idKey string) *User {
	document, _ := jsonv.Parse(text)
	object, _ := document.(*jsonv.Object)
	pick := func(path *jsonpath.Path, keys ...string) (value any) {
		if path != nil {
			value, _, _ = path.Select(document)
			return value
		}
		for i := 0; i < len(keys) && value == nil; i++ {
			value, _ = object.Get(keys[i])
		}
		return value
	}
	ids := names(pick(t.Config.UserID, idKey))
	if len(ids) != 1 {
		return nil
	}
	return &User{ID: ids[0], Roles: names(pick(t.Config.UserRoles, "roles", "role"))}
}

// names returns the strings and numbers in a scalar or a list.
func names(v any) (found []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			found = append(found, names(item)...)
		}
	case string, jsonv.Number:
		if text := jsonv.Text(v); text != "" {
			found = append(found, text)
		}
	}
	return found
}
