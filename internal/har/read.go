package har

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
	"github.com/reprise/reprise/internal/weburl"
)

// An Exchange is one entry of an archive, as real as the browser saw it.
type Exchange struct {
	Request exchange.Request
	Answer  *exchange.Answer

	// Unfit says why it cannot be replayed, as in "2 with no answer"; "" if it can.
	// Such an entry may still hold secrets that others repeat.
	Unfit string

	// Masked says that it comes from a cassette, so that what looks like a mask is one.
	Masked bool

	started time.Time
}

// Read returns the exchanges in a file, in the order in which they started.
// Its error is a [source.Problems], and quotes nothing of the file.
func Read(path string) ([]Exchange, error) {
	problem := func(line int, message, hint string) error {
		return source.Problems{{Location: source.Location{File: path, Line: line}, Message: message, Hint: hint}}
	}
	text, err := textfile.Read(path, textfile.MaxRecorded)
	if err != nil {
		return nil, problem(0, "cannot read the file: "+project.Reason(err).Error(), "")
	}
	const hint = "save it again from the Network panel of the browser's developer tools"
	var file struct {
		Log struct {
			Creator creator `json:"creator"`
			Entries entries `json:"entries"`
		} `json:"log"`
	}
	err = json.UnmarshalRead(strings.NewReader(text), &file, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	lineAt := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, problem(lineAt(syntax.ByteOffset), "this is no HAR file: it is not JSON, or is cut short", hint)
	} else if bad, ok := errors.AsType[*entryError](err); ok {
		return nil, problem(0, bad.Error(), hint)
	} else if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return nil, problem(lineAt(wrong.ByteOffset), fmt.Sprintf("%s has the wrong type", wrong.JSONPointer), hint)
	} else if err != nil || file.Log.Entries == nil {
		return nil, problem(0, "this is no HAR file: it has no log.entries", hint)
	}

	exchanges := file.Log.Entries
	for i := range exchanges {
		exchanges[i].Masked = file.Log.Creator.Name == ownName
	}
	if !slices.ContainsFunc(exchanges, func(e Exchange) bool { return e.started.IsZero() }) {
		slices.SortStableFunc(exchanges, func(a, b Exchange) int { return a.started.Compare(b.started) })
	}
	return exchanges, nil
}

// entries are converted as they are read, so that the first bad one ends the reading.
type entries []Exchange

type entryError struct {
	index int
	cause error
}

func (e *entryError) Error() string { return fmt.Sprintf("/log/entries/%d: %v", e.index, e.cause) }

func (list *entries) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, new([]entry)) // null, or the wrong type
	}
	_, _ = decoder.ReadToken() // it has been peeked at
	for *list = (entries{}); decoder.PeekKind() != ']'; {
		var e entry
		if err := json.UnmarshalDecode(decoder, &e); err != nil {
			return err
		}
		x, err := e.exchange()
		if err != nil {
			return &entryError{len(*list), err}
		}
		*list = append(*list, x)
	}
	_, err := decoder.ReadToken()
	return err
}

func (e entry) exchange() (x Exchange, err error) {
	if !httpguts.ValidHeaderFieldName(e.Request.Method) || e.Request.URL == "" {
		return x, errors.New("its request needs a method and a url")
	}
	if x.started, err = time.Parse(time.RFC3339, e.Started); err != nil {
		x.started, _ = time.Parse("2006-01-02T15:04:05Z0700", e.Started) // without times, the file's order stands
	}
	x.Request = e.Request.request()
	if x.Answer, err = e.Response.answer(); err != nil {
		return x, err
	}
	scheme, _, _ := strings.Cut(strings.ToLower(x.Request.URL), ":")
	saved, status := e.Response.Content, x.Answer.Status
	hasBody := saved.text() != ""
	// Playwright gives the size -1 to a body that it did not get, and to all in its minimal mode.
	hadBody := saved.Size > 0 || saved.Size < 0 && saved.Text == nil && status != http.StatusNoContent && x.Answer.Header.Get("Content-Length") != "0"
	switch {
	case scheme != "http" && scheme != "https" && !strings.HasPrefix(scheme, masktext.Bare) || status == http.StatusSwitchingProtocols:
		x.Unfit = "not HTTP"
	case status < http.StatusOK || status > 999:
		x.Unfit = "with no answer"
	case status == http.StatusNotModified && hasBody: // from the browser's cache, which the next client lacks
		x.Answer.Status = http.StatusOK
	case status == http.StatusNotModified,
		!hasBody && hadBody && status/100 != 3 && x.Request.Method != http.MethodHead:
		x.Unfit = "saved without the body"
	}
	return x, nil
}

func (r request) request() exchange.Request {
	header := r.header()
	if header["Cookie"] == nil {
		for _, cookie := range r.Cookies {
			header.Add("Cookie", cookie.Name+"="+cookie.Value)
		}
	}
	url, _, _ := strings.Cut(r.URL, "#") // a fragment is never sent
	if r.Masked != "" {
		url = r.Masked
	}
	if r.PostData == nil {
		return exchange.NewRequest(r.Method, url, header, nil)
	}
	if header["Content-Type"] == nil && r.PostData.MimeType != "" {
		header.Set("Content-Type", r.PostData.MimeType)
	}
	contentType := header.Get("Content-Type")
	asked := exchange.NewRequest(r.Method, url, header, content.Bytes(r.PostData.Text, contentType))
	if r.PostData.Text != "" {
		return asked
	}
	var form []weburl.Pair
	for _, p := range r.PostData.Params {
		part := exchange.Part{Value: p.Value}
		if p.FileName != "" {
			part = exchange.FilePart(p.FileName, []byte(p.Value))
		}
		part.Name, part.ContentType = p.Name, p.ContentType
		asked.Parts, form = append(asked.Parts, part), append(form, weburl.Pair{Name: p.Name, Value: p.Value})
	}
	if !exchange.IsMultipart(contentType) {
		asked.Parts, asked.Body = nil, weburl.FormEncode(form)
	}
	return asked
}

func (r response) answer() (*exchange.Answer, error) {
	a := &exchange.Answer{Status: r.Status, Header: r.header()}
	a.Header.Del("Content-Encoding") // an archive holds bodies decoded
	if a.Header["Set-Cookie"] == nil {
		for _, cookie := range r.Cookies {
			a.Header.Add("Set-Cookie", cookie.Name+"="+cookie.Value)
		}
	}
	if a.Header["Content-Type"] == nil && r.Content.text() != "" && strings.Contains(r.Content.MimeType, "/") {
		a.Header.Set("Content-Type", r.Content.MimeType)
	}
	if r.Content.Encoding != "base64" {
		a.SetBody(content.Bytes(r.Content.text(), a.ContentType()))
		return a, nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(r.Content.text(), "=\r\n"))
	if err != nil {
		return nil, errors.New("its response's content is not base64, as it claims to be")
	}
	a.SetBody(data)
	return a, nil
}

func (b body) text() string { return *cmp.Or(b.Text, new("")) }

func (m message) header() http.Header {
	header := http.Header{}
	for _, h := range m.Headers {
		if strings.HasPrefix(h.Name, ":") { // HTTP/2's request line
			continue
		}
		for value := range strings.SplitSeq(h.Value, "\n") { // as Firefox joins cookies
			header.Add(h.Name, strings.TrimSpace(value))
		}
	}
	return header
}
