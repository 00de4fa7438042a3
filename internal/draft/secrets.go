package draft

import (
	"encoding/base64"
	"strings"

	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/unescape"
	"github.com/reprise/reprise/internal/weburl"
)

// EnvPrefix starts the name of each env variable that stands for a credential.
const EnvPrefix = "API"

// Hide puts an env variable in place of each credential that masker finds in
// the requests, whose bodies must be text. It returns where each first stood.
func (f *Flow) Hide(masker *masking.Masker) (places map[string]string) {
	h := &hider{Flow: f, masker: masker, names: Names{}, byValue: map[string]string{}, places: map[string]string{}}
	for _, used := range f.issued {
		h.names[used.env] = 1
	}
	// The first pass only learns: a value may be sent before the place that shows it to be secret.
	for _, h.learning = range []bool{true, false} {
		for _, step := range f.Steps {
			h.request(step.Request)
		}
	}
	return h.places
}

type hider struct {
	*Flow
	masker   *masking.Masker
	learning bool
	names    Names
	byValue  map[string]string
	places   map[string]string // by variable
}

// A spelling says how a place escapes a value. Its variable holds it unescaped.
type spelling int

const (
	asIs spelling = iota
	inJSON
	inForm
	inURL  // as in a form, after the "?"
	inPart // as in a form, which is decoded again
)

func (h *hider) request(r *Request) {
	if h.learning {
		h.learnKeys(r)
	}
	url := r.URL
	r.URL = h.swap(url, h.masker.InURL(url), inURL, "the URL")
	for i, header := range r.Headers {
		spans := h.masker.InHeader(header.Name, header.Value)
		// A browser sends dozens of cookies, and nobody would set a variable for each.
		if strings.EqualFold(header.Name, "Cookie") && len(spans) > 1 && !h.HasSlot(header.Value) {
			spans = []masktext.Span{{End: len(header.Value), Name: "cookie"}}
		}
		r.Headers[i].Value = h.swap(header.Value, spans, asIs, "the "+header.Name+" header")
	}
	if r.Auth.Kind == "basic" {
		h.login(&r.Auth.Fields[0].Value, &r.Auth.Fields[1].Value)
	}
	if body, isText := r.Body.(string); isText {
		contentType, _ := r.Headers.Get("Content-Type")
		how := asIs
		if r.hasType("json") {
			how = inJSON
		} else if r.hasType(FormType) && !strings.HasPrefix(strings.TrimSpace(body), "{") {
			how = inForm
		}
		r.Body = h.swap(body, h.withNumbers(body, h.masker.InBody(body, contentType, url)), how, "the body")
	}

	var fields Pairs
	for i := range r.Parts {
		part := &r.Parts[i]
		fields.Add(part.Name, part.Value)
		part.Name, part.File, part.Filename = h.other(part.Name), h.other(part.File), h.other(part.Filename)
	}
	for i, field := range h.fields(fields, "the body") {
		r.Parts[i].Value = field.Value
	}
	r.File = h.other(r.File)
}

func (h *hider) other(text string) string {
	return h.swap(text, h.masker.InBody(text, "", ""), asIs, "a name")
}

// fields shows the masker a form, so that it reads each value under its name.
func (h *hider) fields(fields Pairs, place string) Pairs {
	form := weburl.FormEncode(fields)
	spans := h.masker.InBody(form, FormType, "")
	hidden, start := make(Pairs, 0, len(fields)), 0
	for field := range strings.SplitSeq(form, "&") {
		name, value, found := strings.Cut(field, "=")
		if !found {
			break
		}
		start += len(name) + len("=")
		var inside []masktext.Span
		for ; len(spans) > 0 && spans[0].Start < start+len(value); spans = spans[1:] {
			if span := spans[0]; span.End > start {
				inside = append(inside, masktext.Span{Start: max(span.Start-start, 0), End: min(span.End-start, len(value)), Name: span.Name})
			}
			if spans[0].End > start+len(value) {
				break
			}
		}
		hidden.Add(name, unescape.Decode(unescape.Form, h.swap(value, inside, inPart, place)).Text)
		start += len(value) + len("&")
	}
	return hidden
}

func (h *hider) login(user, password *string) {
	if isFiller(*user, *password) {
		h.login(user, new(string))
		return
	}
	if h.learning {
		h.masker.InHeader("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(*user+":"+*password)))
	}
	userField := "username"
	if _, isToken := h.masker.Known(*user); isToken {
		userField = "token"
	}
	hidden := h.fields(Pairs{{Name: userField, Value: *user}, {Name: "password", Value: *password}}, "the login")
	*user, *password = hidden[0].Value, hidden[1].Value
}

// swap replaces the spans of text with slots. One value has one variable.
func (h *hider) swap(text string, spans []masktext.Span, how spelling, place string) string {
	if h.learning {
		return text
	}
	var out strings.Builder
	done, query := 0, strings.IndexByte(text, '?')
	for _, span := range spans {
		value := text[span.Start:span.End]
		encoded := how == inForm || how == inURL && query >= 0 && query < span.Start
		if encoded || how == inPart {
			value = unescape.Decode(unescape.Form, value).Text
		} else if how == inJSON {
			value = unescape.Decode(unescape.Backslash, value).Text
		}
		name := h.byValue[value]
		if name == "" {
			name = h.names.Take(EnvName(EnvPrefix, plainName(span.Name)), "_")
			h.byValue[value], h.places[name] = name, place
		}
		out.WriteString(text[done:span.Start] + h.word(slot{env: name, encoded: encoded}))
		done = span.End
	}
	return out.String() + text[done:]
}

// plainName returns a mask's name without its number, in the words that people use.
func plainName(mask string) string {
	if stem := strings.TrimRight(mask, "0123456789"); strings.HasSuffix(stem, ".") {
		mask = stem[:len(stem)-1]
	}
	if mask == "authorization" {
		return "token"
	}
	return strings.TrimPrefix(mask, "basic_")
}
