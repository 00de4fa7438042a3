package har

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/weburl"
)

// A Writer prints an archive, one entry to a line.
type Writer struct {
	out       *bufio.Writer
	separator string
}

// NewWriter starts an archive that this version of reprise made.
func NewWriter(w io.Writer, version string) *Writer {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(`{"log":{"version":"1.2","creator":` + encode(creator{ownName, version}) + `,"entries":[`) // Close reports it
	return &Writer{out, "\n"}
}

// Add writes the entry for a line, which is masked already.
func (w *Writer) Add(line *tape.Line) error {
	// A cassette keeps no times, and an archive must have them.
	e := entry{Started: "1970-01-01T00:00:00.000Z", Request: requestOf(line.Asked()), Response: responseOf(line.Answer())}
	if line.Flow != "" {
		e.Comment = line.Flow + " > " + line.Step
	}
	if line.Kind == exchange.KindVisit {
		e.Request.Method = http.MethodGet
	}
	if line.Kind == exchange.KindWebSocket {
		e.Request.Method, e.Response.Status = http.MethodGet, http.StatusSwitchingProtocols
		for _, text := range line.Messages {
			e.Messages = append(e.Messages, frame{Type: "receive", Opcode: 1, Data: text})
		}
	}
	_, err := w.out.WriteString(w.separator + encode(e))
	w.separator = ",\n"
	return err
}

// Close ends the archive.
func (w *Writer) Close() error {
	_, _ = w.out.WriteString("\n]}}\n") // Flush reports it
	return w.out.Flush()
}

func encode(v any) string {
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // every field can be encoded
	return string(data)
}

func requestOf(asked exchange.Request) request {
	r := request{Method: asked.Method, URL: asked.URL, message: messageOf(asked.Header)}
	if span, ok := masktext.Next(r.URL, 0); ok && span.Start == 0 { // viewers need a URL that parses
		host := strings.ReplaceAll(strings.ToLower(cmp.Or(span.Name, "masked")), "_", "-") + ".invalid"
		r.URL, r.Masked = "https://"+host+"/"+strings.TrimPrefix(r.URL[span.End:], "/"), r.URL
	}
	_, _, query := weburl.Split(asked.URL)
	for _, p := range weburl.ParseQuery(query) {
		r.Query = append(r.Query, pair(p))
	}
	if asked.Body != "" || asked.Parts != nil {
		r.PostData = &postData{MimeType: asked.Header.Get("Content-Type"), Text: asked.Body}
	}
	for _, p := range asked.Parts {
		r.PostData.Params = append(r.PostData.Params, param{p.Name, p.Value, p.Filename, p.ContentType})
	}
	return r
}

func responseOf(a *exchange.Answer) response {
	r := response{Status: a.Status, StatusText: http.StatusText(a.Status), Redirect: a.Header.Get("Location"), message: messageOf(a.Header)}
	for _, line := range a.Header["Set-Cookie"] {
		cookie, _, _ := strings.Cut(line, ";")
		name, value, _ := strings.Cut(cookie, "=")
		r.Cookies = append(r.Cookies, pair{name, value})
	}
	data := a.Bytes()
	r.Content = body{Size: float64(len(data)), MimeType: a.ContentType(), Text: &a.Text}
	switch {
	case a.Omitted:
		r.Content.Comment = "the body was binary and held a secret, so it was left out"
	case a.Binary != nil:
		r.Content.Text, r.Content.Encoding = new(base64.StdEncoding.EncodeToString(data)), "base64"
	case a.Events != nil:
		r.Content.Text = new(string(data))
	}
	return r
}

func messageOf(header http.Header) message {
	const unknown = -1
	m := message{Version: "HTTP/1.1", HeadersSize: unknown, BodySize: unknown}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			m.Headers = append(m.Headers, pair{strings.ToLower(name), value})
		}
	}
	return m
}
