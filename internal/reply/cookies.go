package reply

import (
	"net/http"
	"strings"
	"time"
)

// editCookies lets edit change, or drop by returning "", each attribute of each
// Set-Cookie header. It gets the attribute's name in lower case.
func editCookies(header http.Header, edit func(cookie *http.Cookie, name, attribute string) string) {
	for i, line := range header["Set-Cookie"] {
		parts := strings.Split(line, ";")
		name, _, _ := strings.Cut(parts[0], "=")
		// Browsers take names and values that net/http refuses.
		cookie, _ := http.ParseSetCookie("a=b" + line[len(parts[0]):])
		cookie.Name = strings.TrimSpace(name)
		kept := parts[:1]
		for _, attribute := range parts[1:] {
			name, _, _ := strings.Cut(attribute, "=")
			if attribute = edit(cookie, strings.ToLower(strings.TrimSpace(name)), attribute); attribute != "" {
				kept = append(kept, attribute)
			}
		}
		header["Set-Cookie"][i] = strings.Join(kept, ";")
	}
}

// keepCookiesAlive drops an Expires that has passed only since the recording.
// One that had passed by then deletes its cookie, and stays.
func keepCookiesAlive(header http.Header) {
	editCookies(header, func(cookie *http.Cookie, name, attribute string) string {
		recorded, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			recorded = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		if name == "expires" && cookie.Expires.After(recorded) && cookie.Expires.Before(time.Now()) {
			return ""
		}
		return attribute
	})
}

// AdoptCookies makes another server's cookies those of a plain HTTP server whose
// root stands for the path base. Secure stays where browsers insist on it; they
// take loopback for secure.
func AdoptCookies(header http.Header, base string) {
	editCookies(header, func(cookie *http.Cookie, name, attribute string) string {
		needsSecure := cookie.SameSite == http.SameSiteNoneMode || cookie.Partitioned ||
			strings.HasPrefix(cookie.Name, "__Host-") || strings.HasPrefix(cookie.Name, "__Secure-")
		switch {
		case name == "domain", name == "secure" && !needsSecure:
			return ""
		case name == "path" && base != "" && strings.HasPrefix(cookie.Path+"/", base+"/"):
			return " Path=/" + strings.TrimPrefix(cookie.Path[len(base):], "/")
		}
		return attribute
	})
}
