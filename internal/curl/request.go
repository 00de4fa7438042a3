package curl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/jsonv"
)

// A transfer is what the options of one command ask for, up to a --next.
type transfer struct {
	*importer
	stdin *string

	draft.Request
	urls, query       []string
	defaults          draft.Pairs // headers that -H replaces
	removed           draft.Pairs
	cookies           []string
	data              []string // with the separators between them
	upload            bool
	head, get, noGlob bool
	follows           bool
}

func (im *importer) addSteps(c command) error {
	settings, err := readOptions(c.args)
	t := &transfer{importer: im, stdin: c.stdin}
	for _, s := range append(settings, setting{option: option{name: "--next"}}) {
		switch {
		case err != nil:
		case s.name == "--next":
			t, err = &transfer{importer: im, stdin: t.stdin}, t.finish()
		default:
			err = t.apply(s)
		}
	}
	if err != nil {
		return problem(c.line, err.Error(), "")
	}
	return nil
}

func (t *transfer) apply(s setting) error {
	if s.warning != "" {
		t.warn(s.name + " is left out: " + s.warning)
	}
	switch s.name {
	case "--url":
		t.urls = append(t.urls, s.value)
	case "--request":
		if t.Method = s.value; !t.isToken(s.value) {
			return errors.New("--request needs a method, such as POST, and no variable")
		} else if s.value != strings.ToUpper(s.value) {
			t.warn("the method of --request is sent in upper case")
		}
	case "--head":
		t.head = true
	case "--get":
		t.get = true
	case "--globoff":
		t.noGlob = true
	case "--header":
		return t.header(s.value)
	case "--user-agent":
		t.setDefault("User-Agent", s.value)
	case "--referer":
		if referer := strings.TrimSuffix(s.value, ";auto"); referer != "" {
			t.setDefault("Referer", referer)
		}
	case "--range":
		t.setDefault("Range", "bytes="+s.value)
	case "--oauth2-bearer":
		t.setDefault("Authorization", "Bearer "+s.value)
	case "--cookie":
		if strings.Contains(s.value, "=") || t.flow.HasSlot(s.value) {
			t.cookies = append(t.cookies, s.value)
		} else {
			t.warn("--cookie with a file is left out: a flow has http.cookies for that")
		}
	case "--user":
		user, password, hasPassword := strings.Cut(s.value, ":")
		if !hasPassword && t.flow.HasSlot(user) {
			return errors.New("--user needs a colon between the name and the password, as in $USER:$PASSWORD")
		} else if !hasPassword { // curl would ask for it
			password = t.flow.Env(draft.EnvName(draft.EnvPrefix, "password"))
		}
		t.Auth = draft.Basic(user, password)
	case "--location", "--location-trusted":
		t.follows = true
		t.flow.HTTP.Set("followRedirects", true)
	case "--max-redirs":
		hops, err := strconv.Atoi(s.value)
		if err != nil || hops < 1 || hops > 100 {
			t.warn("--max-redirs is left out: http.maxRedirects is from 1 to 100")
			break
		}
		t.flow.HTTP.Set("maxRedirects", jsonv.Int(hops))
	case "--max-time":
		seconds, err := strconv.ParseFloat(s.value, 64)
		if inRange := seconds >= 0 && seconds < 1e6; err != nil || !inRange {
			return errors.New("--max-time needs a number of seconds")
		}
		t.TimeoutMs = int(math.Ceil(seconds * 1000))
	default:
		return t.applyToBody(s)
	}
	return nil
}

func (t *transfer) isToken(text string) bool {
	return httpguts.ValidHeaderFieldName(text) && !t.flow.HasSlot(text)
}

func (t *transfer) setDefault(name, value string) {
	t.defaults = t.defaults.Without(name)
	t.defaults.Add(name, value)
}

// header reads "Name: value"; "Name;" for an empty one; and "Name:", which takes out one of curl's own.
func (t *transfer) header(text string) error {
	name, value, hasColon := strings.Cut(text, ":")
	value = strings.Trim(value, " \t\n")
	if !hasColon {
		name = strings.TrimSuffix(strings.TrimSpace(text), ";")
	}
	switch {
	case text == "":
	case !t.isToken(name) || !hasColon && name == strings.TrimSpace(text):
		return errors.New("--header needs NAME: VALUE, with a name that is written out")
	case hasColon && value == "" && !strings.EqualFold(name, "User-Agent"):
		t.removed.Add(name, "")
	default:
		t.Headers.Add(name, value)
	}
	return nil
}

// finish adds a step for each URL.
func (t *transfer) finish() error {
	if len(t.urls) == 0 {
		return errors.New("the command has no URL")
	}
	method, err := t.finishBody()
	if err != nil {
		return err
	}
	t.Method = strings.ToUpper(cmp.Or(t.Method, method))
	if t.cookies != nil {
		t.setDefault("Cookie", strings.Join(t.cookies, "; "))
	}
	for _, header := range t.defaults {
		if _, given := slices.Concat(t.Headers, t.removed).Get(header.Name); !given {
			t.Headers = append(t.Headers, header)
		}
	}
	for _, header := range t.Headers {
		if !httpguts.ValidHeaderFieldValue(header.Value) {
			return errors.New("a header holds a line break or another control character")
		}
	}
	t.readBrowserParts()
	if accept, _ := t.Headers.Get("Accept"); strings.Contains(accept, "text/event-stream") {
		t.flow.Streams = true // or the step could not be recorded
	}

	// Each URL repeats the headers and the body.
	if len(t.urls) > 1 && len(t.urls)*len(fmt.Sprint(t.Request, t.query)) > MaxBytes {
		return fmt.Errorf("the requests to these URLs are larger together than the limit of %d MiB", MaxBytes>>20)
	}
	for _, typed := range t.urls {
		r := t.Request
		r.Parts, r.Auth.Fields = slices.Clone(r.Parts), slices.Clone(r.Auth.Fields)
		if err := t.setURL(&r, typed); errors.Is(err, errNotHTTP) {
			t.warn(err.Error())
			continue
		} else if err != nil {
			return err
		}
		if len(t.flow.Steps) == maxRequests {
			return fmt.Errorf("there are more requests than the limit of %d", maxRequests)
		}
		r.Headers = t.withoutNoise(r.Headers, r.URL)
		t.flow.Steps = append(t.flow.Steps, draft.Step{Request: &r, Status: []string{"2xx", "3xx"}})
		if t.follows {
			t.redirects++
		}
	}
	return nil
}

// withoutNoise drops the headers that belong to one connection, or that reprise works out itself.
func (t *transfer) withoutNoise(headers draft.Pairs, url string) (kept draft.Pairs) {
	_, rest, _ := strings.Cut(url, "://")
	for _, header := range headers {
		switch strings.ToLower(header.Name) {
		case "content-length", "connection", "keep-alive", "proxy-connection", "te":
			continue
		case "host", "authority":
			if strings.EqualFold(header.Value, rest[:authorityEnd(rest)]) {
				continue
			}
		case "accept-encoding":
			if strings.HasPrefix(header.Value, "gzip, deflate") {
				continue
			}
		case "transfer-encoding":
			t.warn("the Transfer-Encoding header is left out: a body is sent with its length")
			continue
		case "if-none-match", "if-modified-since":
			t.warn("with If-None-Match or If-Modified-Since the answer may be an empty 304; take them out to get the body")
		}
		kept = append(kept, header)
	}
	return kept
}
