// Package weburl builds and normalises URLs as the WHATWG URL standard does,
// which is what klaus's cassettes hold.
//
// All but [Wire] work on text with masks and never fail. A mask at the start
// stands for an origin, perhaps with a path; an authority that holds a mask is
// left as it is.
package weburl

import (
	"errors"
	"net/url"
	"strings"
)

// Step returns the URL of a step as klaus 0.13 writes it: rendered itself if
// query is empty, and else normalised, with query set and every pair re-encoded.
func Step(rendered string, query []Pair) string {
	if len(query) == 0 {
		return rendered
	}
	u := parse(rendered)
	pairs := ParseQuery(u.query)
	pieces := make([]Pair, len(pairs), len(pairs)+len(query))
	for i, p := range pairs {
		pieces[i] = piece(p)
	}
	text := u.prefix() + "?" + setPieces(pieces, query)
	if u.hasFragment {
		text += "#" + escape(u.fragment, fragmentSet)
	}
	return text
}

// StepNewer is [Step] as later releases of klaus write it: what rendered has of
// a query and a fragment keeps its text.
func StepNewer(rendered string, query []Pair) string {
	if len(query) == 0 {
		return rendered
	}
	rest, fragment, hasFragment := strings.Cut(rendered, "#")
	rest, existing, _ := strings.Cut(rest, "?")
	var pieces []Pair
	if existing != "" {
		for text := range strings.SplitSeq(existing, "&") {
			name, _, _ := strings.Cut(text, "=")
			pieces = append(pieces, Pair{formDecode(name), text})
		}
	}
	text := parse(rest).prefix() + "?" + setPieces(pieces, query)
	if hasFragment {
		text += "#" + fragment
	}
	return text
}

// Wire returns the URL to send, without user info and fragment. Its errors do
// not quote the URL.
//
// Assign the result to a request's URL field. A path that net/url would
// re-encode is also put in Opaque, and then does not survive String.
func Wire(stepURL string) (*url.URL, error) {
	u := parse(stepURL)
	if u.err != nil {
		return nil, u.err
	}
	if u.masked {
		return nil, errors.New("the URL has a mask in place of its origin")
	}
	path := u.normalPath()
	wire := &url.URL{
		Scheme: u.scheme, Host: u.host, Path: percentDecode(path),
		RawQuery: escape(u.query, querySet), ForceQuery: u.hasQuery && u.query == "",
	}
	if wire.EscapedPath() != path {
		wire.RawPath = path
	}
	if wire.RawPath != "" && wire.EscapedPath() != path {
		wire.Opaque = path
		if strings.HasPrefix(path, "//") { // net/url would take the first segment for a host
			wire.Opaque = "//" + u.host + path
		}
	}
	return wire, nil
}

// Escape encodes the characters of text that [Wire] would not send as they are,
// for another client to send. Text has no fragment.
func Escape(text string) string {
	path, query, hasQuery := strings.Cut(clean(text), "?")
	if path = escape(path, pathSet); hasQuery {
		return path + "?" + escape(query, querySet)
	}
	return path
}

// Resolve returns the normalised target of a redirect from base, without a
// fragment and without the user info of base. A location that cannot be
// resolved, or has another scheme, loses only its fragment.
func Resolve(base, location string) string {
	location, _, _ = strings.Cut(clean(location), "#")
	from := parse(base)
	scheme, rest := cutScheme(location)
	if scheme != "" && scheme == from.scheme {
		scheme = "" // "http:a" is relative to an http URL
	}
	var to parts
	switch {
	case scheme != "" || leadingMask(location) > 0 || from.err != nil:
		to = parse(location)
	case len(rest) > 1 && isSlash(rest[0]) && isSlash(rest[1]):
		to = parse(from.scheme + ":" + rest)
	default:
		to = from.join(rest)
	}
	if to.err != nil {
		return location
	}
	if to.hasQuery {
		return to.prefix() + "?" + escape(to.query, querySet)
	}
	return to.prefix()
}

func (u parts) join(relative string) parts {
	path, query, hasQuery := strings.Cut(relative, "?")
	if path != "" || hasQuery {
		u.query, u.hasQuery = query, hasQuery
	}
	switch {
	case path == "":
	case isSlash(path[0]):
		u.path = path
	default:
		dir := u.normalPath()
		u.path = dir[:max(strings.LastIndexByte(dir, '/'), 0)] + "/" + path
	}
	u.userInfo = ""
	return u
}

// HasUserInfo reports whether text, a URL or a Location, names a user or a password.
func HasUserInfo(text string) bool {
	if text = clean(text); len(text) > 1 && isSlash(text[0]) && isSlash(text[1]) {
		text = "http:" + text
	}
	return parse(text).userInfo != ""
}

// Split returns the origin of text, normalised where it can be, and its path
// and query as written. User info and fragment are dropped. The origin is empty
// if text is not absolute; an empty path is "/" unless a leading mask may hold it.
func Split(text string) (origin, path, query string) {
	u := parse(text)
	u.userInfo = ""
	if u.path == "" && u.scheme != "" {
		u.path = "/"
	}
	return u.origin(), u.path, u.query
}
