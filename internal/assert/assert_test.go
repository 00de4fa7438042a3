package assert

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/veil"
)

type outcomeScope struct{ *Outcome }

func (s outcomeScope) Lookup(name string) (any, bool) { return s.Variable(name) }
func (outcomeScope) Draw(string) string               { return "" }

func TestVerdictsAmongMasks(t *testing.T) {
	const body = `{"token":"***token***","url":"***env.URL***/orders/5","pin":"***pin***","state":"paid","note":"***bold***","user":{"name":"***env.USER***","age":7}}`
	for assertion, want := range map[string]Verdict{
		`body: [{path: $.token, equals: abc}]`:                       Unknown,
		`body: [{path: $.token, equals: "***token***"}]`:             Held,
		`body: [{path: $.token, equals: "***token.2***"}]`:           Broken,
		`body: [{path: $.token, equals: "***derived.1***"}]`:         Unknown,
		`body: [{path: $.token, equals: true}]`:                      Broken,
		`body: [{path: $.token, equals: ""}]`:                        Broken,
		`body: [{path: $.state, equals: "***env.STATE***"}]`:         Broken,
		`body: [{path: $.note, equals: plain}]`:                      Broken,
		`body: [{path: $.url, equals: "http://a/orders/5"}]`:         Unknown,
		`body: [{path: $.url, equals: "http://a/orders/6"}]`:         Broken,
		`body: [{path: $.user, equals: {name: ann, age: 7}}]`:        Unknown,
		`body: [{path: $.user, equals: {name: ann, age: 8}}]`:        Broken,
		`body: [{path: $.token, oneOf: [a, b]}]`:                     Unknown,
		`body: [{path: $.url, contains: /orders/}]`:                  Held,
		`body: [{path: $.token, contains: tok}]`:                     Unknown,
		`body: [{path: $.user, contains: USER}]`:                     Broken,
		`body: [{path: $.url, regex: '/orders/\d+$'}]`:               Held,
		`body: [{path: $.token, regex: '^\S+$'}]`:                    Unknown,
		`body: [{path: $.token, length: 11}]`:                        Unknown,
		`body: [{path: $.pin, gt: 5}]`:                               Unknown,
		`body: [{path: $.pin, type: integer}]`:                       Unknown,
		`body: [{path: $.url, type: integer}]`:                       Broken,
		`body: [{path: $.token, exists: true}]`:                      Held,
		`body: [{path: $.absent, exists: true}]`:                     Broken,
		`bodyText: {contains: '"name":"ann"'}`:                       Unknown,
		`bodyText: {contains: '"state":"void"'}`:                     Broken,
		`bodyText: {contains: token***}`:                             Broken,
		`bodySchema: {required: [token]}`:                            Held,
		`bodySchema: {properties: {pin: {type: integer}}}`:           Unknown,
		`bodySchema: {properties: {token: {maxLength: 20}}}`:         Unknown,
		`bodySchema: {properties: {token: {type: boolean}}}`:         Broken,
		`expr: body.token != nil`:                                    Held,
		`expr: len(body.token) > 3`:                                  Unknown,
		`expr: body.token != "abc"`:                                  Unknown,
		`expr: len(body.token) == 40 && body.user.age == 8`:          Broken,
		`expr: 'any([body.user], .name == "ann")'`:                   Unknown,
		`expr: 'all([body.user], .name != nil && .age == 8)'`:        Broken,
		`expr: '"ann" not in map([body.user], .name)'`:               Unknown,
		`body: [{path: "$[?@.name=='ann']", exists: false}]`:         Unknown,
		`body: [{path: "$[?'ann'==@['name']]", exists: false}]`:      Unknown,
		`body: [{path: "$[?@.age==8].name", exists: true}]`:          Broken,
		`body: [{path: "$[?@.name].age", equals: [8]}]`:              Broken,
		`expr: duration < 100`:                                       Unknown,
		`duration: {maxMs: 100}`:                                     Unknown,
		`headers: [{name: set-cookie, regex: "^sid=[0-9a-f]{32};"}]`: Unknown,
		`headers: [{name: set-cookie, contains: HttpOnly}]`:          Held,
	} {
		path := filepath.Join(t.TempDir(), "f.yaml")
		text := fmt.Sprintf("name: f\nsteps:\n- name: s\n  request: {method: GET, url: u}\n  assert:\n    %s\n", assertion)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := flow.Load(path, "")
		if err != nil {
			t.Fatal(err)
		}
		o := NewOutcome(&exchange.Answer{Status: 200, Text: body, Header: http.Header{"Content-Type": {"application/json"}, "Set-Cookie": {"sid=***cookie.sid***; HttpOnly"}}})
		o.Replayed = true
		masks := &veil.Veil{}
		masks.Disregard([]string{"bold"})
		if got, err := Evaluate(model.Of(loaded).Steps[0].Checks[0], o, outcomeScope{o}, masks); err != nil || got.Verdict != want {
			names := strings.Fields("held unknown broken")
			t.Errorf("%s is %s (error %v), want %s", assertion, names[got.Verdict], err, names[want])
		}
	}
}
