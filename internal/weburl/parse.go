package weburl

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/internal/masktext"
)

var (
	errNotAbsolute = errors.New("the URL is not absolute: it must start with http:// or https://")
	errScheme      = errors.New("the URL must start with http://, https://, ws:// or wss://")
	errHost        = errors.New("the URL has no valid host")
	errPort        = errors.New("the URL's port must be a number from 0 to 65535")
)

// parts is a URL cut up. Path, query and fragment are as written.
type parts struct {
	scheme   string // "" if the text starts with a mask or is no web URL
	userInfo string // with its "@"
	host     string // with the port; without a scheme, all of the origin
	path     string

	query, fragment       string
	hasQuery, hasFragment bool

	masked bool  // a mask stands in the origin
	err    error // why the text is no URL; the parts then still add up to it
}

func parse(text string) parts {
	var u parts
	text, u.fragment, u.hasFragment = strings.Cut(clean(text), "#")
	text, u.query, u.hasQuery = strings.Cut(text, "?")
	if end := leadingMask(text); end > 0 {
		// A mask may be a part of the origin, as in "***host***:8080" or "***scheme***://a".
		if strings.HasPrefix(text[end:], "://") {
			end += len("://")
			end += authorityEnd(text[end:])
		} else if end < len(text) && strings.IndexByte(":.*", text[end]) >= 0 {
			end += authorityEnd(text[end:])
		}
		u.host, u.path, u.masked = text[:end], text[end:], true
		return u
	}
	scheme, rest := cutScheme(text)
	if DefaultPort(scheme) == "" {
		u.path, u.err = text, errScheme
		if scheme == "" {
			u.err = errNotAbsolute
		}
		return u
	}
	rest = strings.TrimLeft(rest, `/\`)
	end := authorityEnd(rest)
	at := strings.LastIndexByte(rest[:end], '@') + 1
	u.scheme, u.userInfo, u.host, u.path = scheme, rest[:at], rest[at:end], rest[end:]
	if u.masked = masktext.Has(u.host); u.masked {
		return u
	}
	host, err := normalAuthority(u.host, scheme)
	if u.err = err; err == nil {
		u.host, u.userInfo = host, normalUserInfo(u.userInfo)
	}
	return u
}

// clean drops the space around text, and the tabs and line breaks in it.
func clean(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	for _, blank := range []string{"\t", "\n", "\r"} {
		text = strings.ReplaceAll(text, blank, "")
	}
	return text
}

// leadingMask returns the length of the mask that text starts with, or 0.
func leadingMask(text string) int {
	if !strings.HasPrefix(text, masktext.Bare) {
		return 0
	}
	return masktext.Find(text)[0].End
}

func cutScheme(text string) (scheme, rest string) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == ':' && i > 0:
			return strings.ToLower(text[:i]), text[i+1:]
		case !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.'):
			return "", text
		}
	}
	return "", text
}

func authorityEnd(s string) int {
	if i := strings.IndexAny(s, `/\`); i >= 0 {
		return i
	}
	return len(s)
}

func normalUserInfo(info string) string {
	user, password, _ := strings.Cut(strings.TrimSuffix(info, "@"), ":")
	switch {
	case password != "":
		return escape(user, userInfoSet) + ":" + escape(password, userInfoSet) + "@"
	case user != "":
		return escape(user, userInfoSet) + "@"
	}
	return ""
}

func (u parts) origin() string {
	if u.scheme == "" {
		return u.host
	}
	return u.scheme + "://" + u.userInfo + u.host
}

// prefix returns what stands before the query, normalised if the text is a URL.
func (u parts) prefix() string {
	if u.err != nil {
		return u.origin() + u.path
	}
	return u.origin() + u.normalPath()
}

func (u parts) normalPath() string {
	path := escape(strings.ReplaceAll(u.path, `\`, "/"), pathSet)
	if path == "" && u.scheme != "" {
		return "/"
	}
	if !strings.Contains(path, "/.") && !strings.Contains(path, "/%2") {
		return path
	}
	segments := strings.Split(path, "/")
	kept, floor := segments[:1], 1
	for i, segment := range segments[1:] {
		dots := dotSegment(segment)
		switch {
		case dots == 0:
			kept = append(kept, segment)
		case dots == 2 && len(kept) > floor:
			kept = kept[:len(kept)-1]
		case dots == 2 && u.scheme == "": // it climbs into the path that a mask may hold
			kept, floor = append(kept, ".."), floor+1
		}
		if dots > 0 && i == len(segments)-2 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}

// dotSegment returns 1 for ".", 2 for "..", in any spelling, and else 0.
func dotSegment(segment string) int {
	if s := percentDecode(segment); s == "." || s == ".." {
		return len(s)
	}
	return 0
}

func isSlash(c byte) bool  { return c == '/' || c == '\\' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
