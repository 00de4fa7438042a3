package masking_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/masking"
)

// Keys are assembled, so that secret scanners do not take this file for a leak.
const (
	jwt     = "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0" + ".c2lnbmF0dXJl"
	keyBody = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	pemBody = "PRIVATE KEY-----\nMIIBVQIBADANBgkqhkiG9w0BAQEFAASC\nAT8wggE7AgEAAkEA\n"
	pem     = "-----BEGIN RSA " + pemBody + "-----END RSA PRIVATE KEY-----"
)

func TestFieldNames(t *testing.T) {
	masked := func(name string) bool {
		return !strings.Contains(masking.New(masking.Rules{}).Text(`{"`+name+`":"xyz"}`), "xyz")
	}
	for name := range strings.FieldsSeq(`password Password2 new_password password_confirmation passwordHash user[password]
		access_token refreshToken token TOKEN authtoken clientSecret client-secret api_key apiKey APIKEY otp mfaOTP pin
		authorization_header SecretAccessKey private_key db_pass dbPass pwd credentials session_id X-Api-Key
		X-Hub-Signature-256 recovery_codes secret_base64 client_token`) {
		if !masked(name) {
			t.Errorf("%s is not masked", name)
		}
	}
	for name := range strings.FieldsSeq(`token_type token_url password_policy total_tokens tokens passenger compass
		boarding_pass key public_key value hash author spin signature next_page_token pageToken continuationToken
		syncToken nextToken secret_name secretary tokenizer cookie code id 42 é`) {
		if masked(name) {
			t.Errorf("%s is masked", name)
		}
	}
}

func TestCredentialHeader(t *testing.T) {
	m := masking.New(masking.Rules{})
	for name := range strings.FieldsSeq(`Authorization proxy-authorization Cookie Set-Cookie X-API-Key apikey Private-Token
		X-Amz-Security-Token X-Goog-Api-Key X-Vault-Token X-Auth-Key X-CSRF-Token Ocp-Apim-Subscription-Key Stripe-Signature
		X-Hub-Signature-256 X-Shopify-Hmac-Sha256 X-Signature-Ed25519 X-Gitea-OTP X-Functions-Key`) {
		if !m.CredentialHeader(name) {
			t.Errorf("%s is no credential header", name)
		}
	}
	for name := range strings.FieldsSeq(`Content-Type WWW-Authenticate Idempotency-Key Sec-WebSocket-Key ETag X-Request-Id
		Access-Control-Allow-Credentials X-RateLimit-Remaining-Tokens Surrogate-Key Location`) {
		if m.CredentialHeader(name) {
			t.Errorf("%s is a credential header", name)
		}
	}
}

func TestDetectInText(t *testing.T) {
	for _, tc := range [][2]string{
		// JSON
		{`{"password":"a\"b","user":"ann"}`, `{"password":"***password***","user":"ann"}`},
		{`{"pass\u0077ord":"x"}`, `{"pass\u0077ord":"***password***"}`},
		{`{"api_keys":["a",["b"]]}`, `{"api_keys":["***api_keys***",["***api_keys.2***"]]}`},
		{`{"token":{"value":"a","kind":"b"}}`, `{"token":{"value":"***token***","kind":"b"}}`},
		{`[{"name":"DB_PASSWORD","value":"a"},{"name":"N","value":"b"}]`, `[{"name":"DB_PASSWORD","value":"***DB_PASSWORD***"},{"name":"N","value":"b"}]`},
		{`{"data":"{\"token\":\"a\\\"b\"}"}`, `{"data":"{\"token\":\"***token***\"}"}`},
		{`{"Authorization":["Custom abc"],"Cookie":"a=1; b=2"}`, `{"Authorization":["Custom ***Authorization***"],"Cookie":"a=***cookie.a***; b=***cookie.b***"}`},
		{`{"next":"https:\/\/h\/?a=1\u0026sig=x%2F#access_token=y"}`, `{"next":"https:\/\/h\/?a=1\u0026sig=***sig***#access_token=***access_token***"}`},
		{`{"password":"password","hint":"a password"}`, `{"password":"***password***","hint":"a password"}`},
		{`{"token":"undefined","x":"undefined"}`, `{"token":"***token***","x":"undefined"}`},
		{`{"password":"***hunter22***"}`, `{"password":"***password***"}`},
		{"event: a\ndata: {\"token\":\"x\"}\n\n", "event: a\ndata: {\"token\":\"***token***\"}\n\n"},
		{`{"password":"","token":null,"otp":123456,"secret":true,"pwd":"********"}`},

		// URLs and forms
		{"user=ann&user%5Bpassword%5D=it's(1).&n=1", "user=ann&user%5Bpassword%5D=***user_password_***&n=1"},
		{"/?to=https%3A%2F%2Fh%2F%3Ftoken%3Dabc%26n%3D1", "/?to=https%3A%2F%2Fh%2F%3Ftoken%3D***token***%26n%3D1"},
		{"/?to=/next?token=abc", "/?to=/next?token=***token***"},
		{"see (http://h/?X-Amz-Signature=abc).", "see (http://h/?X-Amz-Signature=***X-Amz-Signature***)."},
		{`<a href="/?a=1&amp;token=abc">`, `<a href="/?a=1&amp;token=***token***">`},
		{"https://ann:p%40ss@h/a@b", "https://***username***:***password***@h/a@b"},
		{"https://only-a-token@h only-a-token", "https://***username***@h ***username***"},
		{"ssh://git@h/repo.git https://h/@ann mailto:a@b ?key=1&token=&auth=true&token={token}"},
		{"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\na b\r\n--b--", "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n***password***\r\n--b--"},

		// Markup, scripts and logs
		{`<w:Password Type="t">a&amp;b</w:Password><token><id>1</id></token>`, `<w:Password Type="t">***Password***</w:Password><token><id>1</id></token>`},
		{`<secret><![CDATA[a<b]]></secret>`, `<secret><![CDATA[***secret***]]></secret>`},
		{`<input value="abc" type=hidden name="_csrf"><input name="q" value="x">`, `<input value="***_csrf***" type=hidden name="_csrf"><input name="q" value="x">`},
		{`<meta name="csrf-token" content="abc"><a data-api-key='k'>`, `<meta name="csrf-token" content="***csrf-token***"><a data-api-key='***data-api-key***'>`},
		{`<p data-x="{&quot;token&quot;:&quot;abc&quot;}">`, `<p data-x="{&quot;token&quot;:&quot;***token***&quot;}">`},
		{`cb({"a":1,"token" : "abc", csrfToken: 'def'})`, `cb({"a":1,"token" : "***token***", csrfToken: '***csrfToken***'})`},
		{`{"n":1,"token":"cut off`, `{"n":1,"token":"***token***`},
		{`got "{\"token\":\"abc\"}"`, `got "{\"token\":\"***token***\"}"`},
		{"A=1\nDB_PASSWORD=abc\n", "A=1\nDB_PASSWORD=***DB_PASSWORD***\n"},
		{"Server=db;Password=abc;Pool=1", "Server=db;Password=***Password***;Pool=1"},
		{"db:\n  password: abc\n", "db:\n  password: ***password***\n"},
		{"curl -H 'Authorization: Bearer abc' h", "curl -H 'Authorization: Bearer ***authorization***' h"},
		{"bad token: expired; var token=read(); a.token==b"},
		{`$.token: got "a", want "b"`},
		{`step "get token": "status" is 401`},

		// Ordinary names in telling company
		{`{"sha1":"0123456789abcdef", "token_last_eight":"89abcdef"}`, `{"sha1":"***token***", "token_last_eight":"***token_last_eight***"}`},
		{`[{"sha1":"0123456789abcdef","size":1},{"sha1":"0123456789abcdef"}]`},
		{"/cb?code=0123456789abcdef&state=x", "/cb?code=***authorization_code***&state=x"},
		{"grant_type=authorization_code&code=0123456789abcdef", "grant_type=authorization_code&code=***authorization_code***"},
		{"/?code=US&state=CA /?code=0123456789abcdef /?state=CA"},

		// Text in base64
		{`{"content":"` + inBase64("A=1\nDB_PASSWORD=hunter2222\nB=2\n") + `","echo":"hunter2222"}`, `{"content":"QT0xCkRCX1BBU1NXT1JEP***DB_PASSWORD***KQj0yCg==","echo":"***DB_PASSWORD***"}`},
		{`["` + inBase64(pem) + `"]`, `["***private_key***"]`},
		{`["` + inBase64("A=1\nDB_PASSWORD=short\n") + `","` + inBase64("nothing secret in here") + `"]`},

		// Shapes
		{"a " + jwt + ".", "a ***jwt***."},
		{"x\n" + pem + "\ny", "x\n***private_key***\ny"},
		{`["` + strings.ReplaceAll(pem, "\n", `\n`) + `"]`, `["***private_key***"]`},
		{"-----BEGIN " + pemBody, "***private_key***"},
		{"ghp_" + keyBody + " sk-" + keyBody + ",AKIA" + "ABCDEFGH23456789", "***api_key*** ***api_key.2***,***api_key.3***"},
		{"task-" + keyBody + " sk-learn-is-a-library-for-python-3 eyJhbGciOiJIUzI1NiJ9 ASIAN_MARKETS_OVERVIEW"},
		{"-----BEGIN CERTIFICATE-----\n" + keyBody + "\n-----END CERTIFICATE-----"},
	} {
		text, want := tc[0], tc[1]
		if want == "" {
			want = text
		}
		m := masking.New(masking.Rules{})
		equal(t, m.Text(text), want)
		equal(t, m.Text(want), want)
	}
}

func TestDetectInHeader(t *testing.T) {
	for _, tc := range [][3]string{
		{"Authorization", "token abc", "token ***authorization***"},
		{"Authorization", "abc", "***authorization***"},
		{"Authorization", "Bearer ", "Bearer "},
		{"Authorization", "Bearer ***env.T***", "Bearer ***env.T***"},
		{"Authorization", "AWS4-HMAC-SHA256 Credential=a, Signature=b", "AWS4-HMAC-SHA256 ***authorization***"},
		{"X-Api-Key", "two words", "***x-api-key***"},
		{"Cookie", `a=1; b="2"; c=; d=x==`, `a=***cookie.a***; b="***cookie.b***"; c=; d=***cookie.d***`},
		{"Cookie", "nameless", "***cookie***"},
		{"Set-Cookie", "a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, b=2", "a=***cookie.a***; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, b=***cookie.b***"},
		{"Location", "/cb#access_token=abc&token_type=bearer", "/cb#access_token=***access_token***&token_type=bearer"},
		{"Link", `<https://h/?page=2&token=abc>; rel="next"`, `<https://h/?page=2&token=***token***>; rel="next"`},
		{"WWW-Authenticate", `Bearer realm="api", error="invalid_token"`, `Bearer realm="api", error="invalid_token"`},
	} {
		msg := masking.Message{Header: http.Header{tc[0]: {tc[1]}}}
		masking.New(masking.Rules{}).Mask(&msg)
		equal(t, msg.Header[tc[0]][0], tc[2])
	}
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestBodySentToSecretStore(t *testing.T) {
	const body = `{"data":"abc","key":"n","meta":{"value":"v"}}`
	for url, want := range map[string]string{
		"https://h/actions/secrets/NPM?a=/b": `{"data":"***secret***","key":"n","meta":{"value":"v"}}`,
		"https://h/secrets/NPM/labels":       body,
		"https://h/secrets/":                 body,
		"https://h/variables/N?to=/secrets/": body,
	} {
		msg := masking.Message{URL: url, Body: body}
		masking.New(masking.Rules{}).Mask(&msg)
		equal(t, msg.Body, want)
	}
}
