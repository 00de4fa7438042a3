package drift

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/traffic"
	"github.com/reprise/reprise/internal/weburl"
)

// A Recording is a masked request, and what it was answered with.
type Recording struct {
	ID      string // a traffic entry's id, or a cassette line's number
	Request destination.Request
	Answer  shape.Answer

	User        *traffic.User
	UnknownUser bool

	// Lost, if not empty, says why the request is not there in full.
	Lost string

	// PathMasked says that one mask stands for the whole URL, so Request.Path is a guess.
	PathMasked bool
}

// FromTraffic returns the recording in an entry of the file called source.
func FromTraffic(source string, e *traffic.Entry) Recording {
	r := Recording{
		ID: e.ID, User: e.User, UnknownUser: e.UnknownUser, Answer: shape.Answer{Status: e.Status, Shape: e.Shape.Any},
		Request: destination.Request{
			Method: strings.ToUpper(e.Method), Path: e.Path, ContentType: e.ContentType, Accept: e.Accept, Body: e.BodyText(), Source: source + "#" + e.ID,
		},
	}
	if _, isText := e.Body.Any.(string); e.Body.Any != nil && !isText && e.ContentType == "" {
		r.Request.ContentType = "application/json"
	}
	if e.BodyCut {
		r.Lost = "its body was cut"
	}
	return r
}

// FromLine returns the recording in a line of the cassette called source.
func FromLine(source string, number int, line *tape.Line) Recording {
	asked := line.Asked()
	_, path, query := weburl.Split(line.URL)
	if query != "" || strings.HasSuffix(line.URL, "?") {
		path += "?" + query
	}
	if path == "" || path[0] == '?' {
		path = "/" + path
	}
	beforeQuery, _, _ := strings.Cut(line.URL, "?")
	_, onlyMask := masktext.Is(beforeQuery)
	r := Recording{
		ID: fmt.Sprint(number), PathMasked: onlyMask, Answer: Summary(line.Answer()),
		Request: destination.Request{
			Method: line.Method, Path: path, Body: asked.Body, Source: fmt.Sprintf("%s:%d", source, number),
			ContentType: asked.Header.Get("Content-Type"), Accept: asked.Header.Get("Accept"),
		},
	}
	switch {
	case line.Kind != "":
		r.Lost = "it is no plain HTTP request"
	case len(asked.Parts) > 0:
		r.Lost = "its body is multipart or a file, which a cassette does not keep"
	case line.Request == nil && slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, line.Method):
		r.Lost = "its body was not recorded"
	}
	return r
}

// Summary returns the status and shape of an answer that is masked already.
func Summary(masked *exchange.Answer) shape.Answer {
	return shape.Answer{Status: masked.Status, Shape: shape.OfMasked(masked, func(key string) string { return key })}
}

// hasGap reports whether text holds a mask or a redaction, percent-encoded or not.
func hasGap(text string) bool {
	text = strings.NewReplacer("%2A", "*", "%2a", "*", "%5B", "[", "%5b", "[", "%5D", "]", "%5d", "]").Replace(text)
	return masktext.Has(text) || strings.Contains(text, traffic.Redacted)
}

var numberMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("[\w-]+")\s*:\s*\d`) })

// hasSecretNumber finds what masking leaves in JSON: a number under a credential's name, such as a PIN.
func (d *Drift) hasSecretNumber(body string) bool {
	asked := map[string]bool{}
	for _, match := range numberMember().FindAllStringSubmatch(body, -1) {
		if asked[match[1]] {
			continue
		}
		asked[match[1]] = true
		if strings.HasSuffix(d.Masker.Fork().Text("{"+match[1]+`:"905172"}`), masktext.Bare+`"}`) {
			return true
		}
	}
	return false
}

func (r *Recording) writes() bool { return destination.IsWrite(r.Request.Method) }

// skipReason returns why r is not sent, or "". Whether its user can be logged in is found out later.
func (d *Drift) skipReason(r *Recording) string {
	switch {
	case r.writes() && traffic.UnderAuth(r.Request.Path, d.Config.AuthPaths):
		return "it is a write under an auth path"
	case traffic.LogsOut(r.Request.Path):
		return "it would log its user out"
	case r.Lost != "":
		return r.Lost
	case r.PathMasked || hasGap(r.Request.Path):
		return "its URL holds a mask"
	case hasGap(r.Request.Body + " " + r.Request.ContentType + " " + r.Request.Accept):
		return "its body has a redacted value"
	case d.hasSecretNumber(r.Request.Body):
		return "its body has a number under a credential's name"
	case r.Answer.Status == http.StatusNotModified || r.Answer.Status == http.StatusPartialContent:
		return "its answer depended on a header that is not sent again"
	case r.writes() && !d.Writes:
		return "it is a write, and --writes is not given"
	case r.UnknownUser && !d.Sender.HasHeaders():
		return "its user cannot be logged in: the proxy could not tell who it was; see drift.user"
	case r.User != nil && d.Login == nil:
		return "its user cannot be logged in: the config has no drift.login"
	case r.User != nil && masktext.Has(r.User.ID):
		return "its user cannot be logged in: the id is masked"
	}
	return ""
}
