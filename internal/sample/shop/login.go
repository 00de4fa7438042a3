package shop

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// The roles that a route may ask for.
const (
	anyone   = ""
	customer = "customer"
	admin    = "admin"
)

type user struct {
	Name     string   `json:"name"`
	Roles    []string `json:"roles"`
	password string
}

type claims struct {
	Subject string   `json:"sub"`
	Roles   []string `json:"roles"`
	Expires int64    `json:"exp"`
}

func (s *shop) login(r request) answer {
	var given struct{ Username, Password string }
	if !r.decode(&given) {
		return refuse(http.StatusBadRequest, "send a username and a password")
	}
	for _, u := range s.users {
		if u.Name == given.Username && u.password != "" && hmac.Equal([]byte(u.password), []byte(given.Password)) {
			return answer{http.StatusOK, object{"access_token": s.token(u), "token_type": "Bearer"}}
		}
	}
	return refuse(http.StatusUnauthorized, "wrong username or password")
}

// token returns a JWT that lasts an hour.
func (s *shop) token(u user) string {
	payload, _ := json.Marshal(claims{u.Name, u.Roles, time.Now().Add(time.Hour).Unix()}) // these types always encode
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(payload)
	return signed + "." + s.sign(signed)
}

func (s *shop) sign(text string) string {
	mac := hmac.New(sha256.New, s.signingKey)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s *shop) authenticate(r *http.Request) (user, bool) {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	parts := strings.Split(token, ".")
	if !isBearer || len(parts) != 3 || !hmac.Equal([]byte(parts[2]), []byte(s.sign(parts[0]+"."+parts[1]))) {
		return user{}, false
	}
	var c claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &c) != nil || c.Expires < time.Now().Unix() {
		return user{}, false
	}
	return user{Name: c.Subject, Roles: c.Roles}, true
}
