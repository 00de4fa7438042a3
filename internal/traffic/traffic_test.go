package traffic

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
)

// echo answers with the JSON in the request's X-Answer header.
type echo struct{}

func (echo) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
	body := io.NopCloser(strings.NewReader(cmp.Or(r.Header.Get("X-Answer"), "{}")))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}, nil
}

type testTap struct {
	*Tap
	t *testing.T
}

func newTap(t *testing.T) testTap {
	tap := &Tap{
		Live: echo{}, Upstream: &url.URL{}, Keeps: func(string) bool { return true }, Masker: masking.New(masking.Rules{}),
		Warn: func(message string) { t.Error(message) }, OnNote: func(*Entry) {},
	}
	if err := tap.Open(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	return testTap{tap, t}
}

func (tap testTap) post(path, body string, header ...string) {
	request, _ := http.NewRequest(http.MethodPost, "http://api.invalid"+path, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, _ := tap.RoundTrip(request)
	_, _ = io.Copy(io.Discard, response.Body)
	response.Body.Close()
}

func (tap testTap) entries() (entries []*Entry) {
	if err := Read(tap.log.file.Path, func(e *Entry) { entries = append(entries, e) }); err != nil {
		tap.t.Fatal(err)
	}
	return entries
}

func TestBodiesAreRedacted(t *testing.T) {
	for _, test := range []struct{ contentType, body, want string }{
		{"application/json", `{"a":[{"API-Key":{"b":1}}],"O_T_P":1,"myPassCode":"x","n":1.50}`, `{"a":[{"API-Key":"[redacted]"}],"O_T_P":"[redacted]","myPassCode":"[redacted]","n":1.50}`},
		{"text/plain", "\uFEFF" + `{"secretWord":"x"}`, `{"secretWord":"[redacted]"}`},
		{"application/json", `{"passcode":"x",`, `"[redacted]"`},
		{"application/x-www-form-urlencoded", "a=1&user%5Bo%74p%5D=2", `"a=1&user%5Bo%74p%5D=[redacted]"`},
		{"text/xml", "<a><passcode>1</passcode></a>", `"[redacted]"`},
		{"text/plain", "a passing remark", `"a passing remark"`},
		{"application/octet-stream", "\x00\xff", `"[redacted]"`},
		{"", "", "null"},
	} {
		tap := newTap(t)
		tap.post("/a", test.body, "Content-Type", test.contentType)
		if e := tap.entries()[0]; jsonv.Compact(e.Body.Any) != test.want || e.BodyCut {
			t.Errorf("%q is kept as %s (cut %v), want %s", test.body, jsonv.Compact(e.Body.Any), e.BodyCut, test.want)
		}
	}
}

func TestLongBodiesAreRedactedAndThenCut(t *testing.T) {
	tap := newTap(t)
	for _, words := range []int{20_000, 300_000} {
		tap.post("/a", `{"passcode":"in-clear","text":"`+strings.Repeat("word ", words)+`"}`)
	}
	for _, e := range tap.entries() {
		if text := e.BodyText(); !e.BodyCut || len(text) > 64<<10 || strings.Contains(text, "in-clear") {
			t.Errorf("cut %v, %d bytes: %.40s", e.BodyCut, len(text), text)
		}
	}
}

func TestCallers(t *testing.T) {
	token := func(claims string) string {
		return "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2lnbmF0dXJl"
	}
	for _, test := range []struct{ header, value, want string }{
		{"Authorization", "Bearer " + token(`{"sub":9007199254740993,"role":"a"}`), "&{9007199254740993 [a]} false"},
		{"Cookie", "theme=dark; jwt=" + token(`{"sub":"ann"}`), "&{ann []} false"},
		{"Authorization", "Bearer " + token(`{"sub":"ann","exp":1000}`), "<nil> false"},
		{"Cookie", "theme=dark", "<nil> false"},
		{"Authorization", "Bearer opaque-4f9a1c77e0", "<nil> true"},
		{"Authorization", "Bearer " + token(`{"sub":{}}`), "<nil> true"},
	} {
		tap := newTap(t)
		tap.post("/a", "", test.header, test.value)
		if e := tap.entries()[0]; fmt.Sprint(e.User, e.UnknownUser) != test.want {
			t.Errorf("%+v: got %v %v", test, e.User, e.UnknownUser)
		}
	}
}

func TestLateSecretsLeaveTheFile(t *testing.T) {
	const secret = "c0ffee-4f9a1c77e0"
	tap := newTap(t)
	tap.post("/a/"+secret, `{"note":"`+secret+`"}`, "X-Answer", `{"`+secret+`":1}`)
	tap.post("/b", "", "X-Answer", `{"access_token":"`+secret+`"}`)
	if text, _ := os.ReadFile(tap.log.file.Path); strings.Contains(string(text), secret) || len(tap.entries()) != 2 {
		t.Errorf("the file is:\n%s", text)
	}
}

func TestLargeFileIsTrimmed(t *testing.T) {
	tap := newTap(t)
	old := `{"id":"old","method":"GET","path":"/` + strings.Repeat("a", 1000) + `","status":200}` + "\n"
	if err := os.WriteFile(tap.log.file.Path, []byte(strings.Repeat(old, 2100)), 0o600); err != nil {
		t.Fatal(err)
	}
	tap.post("/newest", "")
	if entries := tap.entries(); len(entries) != 1000 || entries[999].Path != "/newest" {
		t.Fatalf("%d entries are left", len(entries))
	}
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() { tap.post("/more", "{}") })
	}
	if calls.Wait(); len(tap.entries()) != 1050 {
		t.Errorf("50 calls at once give %d entries in all", len(tap.entries()))
	}
}

func TestRoute(t *testing.T) {
	for path, want := range map[string]string{
		"/v2/orders/17/items?page=2": "/v2/orders/:id/items", "/u/3f2b8c1e-9a4d-4e6f-8b7a-0c1d2e3f4a5b": "/u/:id",
		"/c/cus_NffrFeUfNV2Hib1": "/c/:id", "/k/***token***": "/k/:id", "/oauth2/internationalization/": "/oauth2/internationalization/",
	} {
		if got := Route(path); got != want {
			t.Errorf("the route of %s is %s, want %s", path, got, want)
		}
	}
}

func TestLogsOut(t *testing.T) {
	for path, want := range map[string]bool{
		"/logout-all": true, "/log%6fut": true, "/wp-login.php?action=logout": true, "/?logout": true, "/Account/LogOff": true, "/sign_out": true,
		"/catalog-outlet": false, "/design-outline": false, "/events?type=logout": false, "/login": false,
	} {
		if LogsOut(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestAWriteIsNoAsset(t *testing.T) {
	tap := newTap(t)
	if tap.post("/images/a.png", ""); len(tap.entries()) != 1 {
		t.Error("it was not noted")
	}
}

func TestABodyThatMaskingMakesTooLongCountsAsCut(t *testing.T) {
	body, _ := jsonv.Parse(`{"a":"` + strings.Repeat("x", maxBody-20) + `","otp":1}`)
	e := &Entry{Path: "/a", Body: Value{body}}
	if e.Mask(masking.New(masking.Rules{})); !e.BodyCut {
		t.Errorf("%d bytes are taken for the whole body", len(e.BodyText()))
	}
}

func TestUnderAuth(t *testing.T) {
	for path, want := range map[string]bool{
		"/api/auth/x": true, "/users/sign_in.json": true, "/%6Cogin": true, "/a/../me/keys/1": true,
		`/api\login`: true, "/login;v=1": true, "/reset-password": true, "/api-token-auth/": true, "/x/%2e%2e/me/keys": true, "/logoutAll": true,
		"/cash-register": false, "/tokenizer": false, "/plug-in": false, "/blog-index": false, "/catalog-outlet": false,
		"/authors": false, "/notes?next=/login": false, "/me/keystone": false,
	} {
		if UnderAuth(path, []string{"/me/keys/"}) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
