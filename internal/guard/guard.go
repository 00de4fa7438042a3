// Package guard decides what may be sent, and holds the one live transport.
//
// No error or message of this package names a request's host, address or URL,
// since those may be secret; the caller adds the masked URL.
package guard

import (
	"net/http"
	"slices"
	"strings"
)

// The codes of an [Error], as klaus has them.
const (
	CodeAllowedHosts   = "guard.allowed-hosts"
	CodeProtected      = "guard.protected"
	CodeReadOnly       = "guard.readonly"
	CodeMethodOverride = "guard.method-override"
	CodeHostHeader     = "guard.host-header"
	CodeProxyHeader    = "guard.proxy-header"
	CodePath           = "guard.path"
	CodeRedirect       = "guard.redirect"
)

// An Error is a refusal. Nothing was sent.
type Error struct {
	Code, Message string
}

func (e *Error) Error() string { return e.Message }

// A Protection is an environment's $protected.
type Protection int

// The protections.
const (
	Open      Protection = iota
	Protected            // nothing may be sent
	ReadOnly             // only GET, HEAD and OPTIONS
)

// Check returns an *[Error] if p forbids a request. A WebSocket's method is "WS".
func (p Protection) Check(method string, header http.Header) error {
	switch {
	case p == Open:
		return nil
	case p != ReadOnly:
		return &Error{CodeProtected, "the environment is protected"}
	case !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, method):
		return &Error{CodeReadOnly, "the environment is read-only, which allows only GET, HEAD and OPTIONS"}
	}
	for _, name := range []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"} {
		if len(values(header, name)) > 0 {
			return &Error{CodeMethodOverride, "the environment is read-only, and " + name + " could change the method"}
		}
	}
	return nil
}

// values is like http.Header.Values, but also finds keys that are not canonical.
func values(header http.Header, name string) []string {
	var all []string
	for key, list := range header {
		if strings.EqualFold(key, name) {
			all = append(all, list...)
		}
	}
	return all
}
