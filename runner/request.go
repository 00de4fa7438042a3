package runner

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/weburl"
)

// A message is one side of a rendered request.
type message struct {
	method, url string
	otherURL    string // as later releases of klaus spell it
	header      http.Header
	body        []byte
	file        string // the name of the file that is the body
}

// An outgoing is a rendered request.
type outgoing struct {
	real, shown message
	blind       bool // a mask stands in the real side
	fresh       bool // go live even if recorded, where that is allowed
	at          flow.Location

	files map[string]sentFile // by the name of their part; a whole body has none
	login string              // Basic auth's user:password, if a mask is all of the password

	// These are set once it is sent.
	call       *exchange.Call
	sentHeader http.Header // with the jar's cookies
}

func (m message) describe() exchange.Request {
	if m.file != "" {
		return exchange.Request{Method: m.method, URL: m.url, Header: m.header, Parts: []exchange.Part{exchange.FilePart(m.file, m.body)}}
	}
	return exchange.NewRequest(m.method, m.url, m.header, m.body)
}

// setHeader sets a header on both sides.
func (o *outgoing) setHeader(name string, v value) {
	o.real.header.Set(name, jsonv.Text(v.real))
	o.shown.header.Set(name, jsonv.Text(v.shown))
	o.blind = o.blind || v.blind
}

// A builder makes one side of a request. It stops at the first fault.
type builder struct {
	*attempt
	resolve  template.Resolver
	boundary string
	files    map[string]sentFile // read for the real side, and used again for the shown
	err      error
}

// outgoing renders both sides of the request that build describes.
func (a *attempt) outgoing(at flow.Location, build func(*builder) message) (*outgoing, error) {
	r := &renderer{scope: a.scope}
	b := &builder{attempt: a, resolve: r.realSide}
	out := &outgoing{real: build(b), at: at}
	out.files = b.files
	if out.shown, out.blind = out.real, r.blind; r.masked && b.err == nil {
		b.resolve = r.shownSide
		out.shown = build(b)
	} else {
		out.shown.header = out.real.header.Clone()
	}
	return out, b.err
}

func (b *builder) text(t model.Text) string {
	if b.err != nil {
		return ""
	}
	text, err := t.String(b.resolve)
	b.err = locate(err, t.At)
	return text
}

func (b *builder) value(body model.Body) any {
	if b.err != nil {
		return nil
	}
	v, err := template.Render(body.Value, b.resolve)
	b.err = locate(err, body.At)
	return v
}

func (b *builder) pairs(fields []model.Field) []weburl.Pair {
	pairs := make([]weburl.Pair, len(fields))
	for i, field := range fields {
		pairs[i] = weburl.Pair{Name: field.Name, Value: b.text(field.Value)}
	}
	return pairs
}

func (b *builder) header(fields []model.Field) http.Header {
	header := make(http.Header, len(fields)+2)
	for _, field := range fields {
		text := strings.Trim(b.text(field.Value), " \t\r\n")
		if b.err == nil && !httpguts.ValidHeaderFieldValue(text) {
			b.err = &fault{code: codeInvalid, message: "the value of the header " + field.Name + " holds a line break or another control character", at: field.Value.At}
		}
		header.Add(field.Name, text)
	}
	return header
}

func (b *builder) request(r *model.Request) message {
	url, query := b.text(r.URL), b.pairs(r.Query)
	m := message{method: r.Method, url: weburl.Step(url, query), header: b.header(r.Headers)}
	if len(query) > 0 && b.memory != nil {
		m.otherURL = weburl.StepNewer(url, query)
	}
	setDefault := func(name, value string) {
		if m.header[name] == nil {
			m.header[name] = []string{value}
		}
	}
	switch {
	case r.Body != nil:
		body := b.value(*r.Body)
		m.body = []byte(jsonv.Text(body))
		if _, isText := body.(string); !isText {
			setDefault("Content-Type", "application/json")
		}
	case r.Form != nil:
		m.body = []byte(weburl.FormEncode(b.pairs(r.Form)))
		setDefault("Content-Type", "application/x-www-form-urlencoded")
	case r.Multipart != nil:
		m.body = b.multipart(r.Multipart)
		m.header.Set("Content-Type", "multipart/form-data; boundary="+b.boundary)
	case r.BodyFile != nil:
		m.file, m.body = b.file("", r.BodyFile)
	}
	if b.step.Stream != nil {
		setDefault("Accept", "text/event-stream")
	}
	return m
}

func (b *builder) file(part string, path *model.Text) (name string, data []byte) {
	name = b.text(*path)
	file, read := b.files[part]
	switch {
	case read || b.err != nil:
	case b.memory != nil && b.veil.Hides(name):
		b.err = &fault{code: codeMaskedCondition, message: "the name of the file is a mask on replay; if it is no secret, list its variable in mask.keep and record again", at: path.At}
	case b.DryRun && strings.Contains(name, "{{"):
	default:
		var err error
		file, err = b.readFile(name, b.frame.flow.File)
		b.files, b.err = with(b.files, part, file), locate(err, path.At)
	}
	return filepath.Base(name), file.data
}

func (b *builder) multipart(parts []model.Part) []byte {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	b.boundary = cmp.Or(b.boundary, rand.Text())
	_ = w.SetBoundary(b.boundary) // its letters are valid; and a bytes.Buffer takes every write
	// Quoted as browsers do, so that a name stays inside its header.
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A", `\`, `\\`).Replace
	for _, part := range parts {
		header := textproto.MIMEHeader{}
		disposition := fmt.Sprintf(`form-data; name="%s"`, quote(part.Name))
		var data []byte
		if part.File == nil {
			data = []byte(b.text(*part.Value))
		} else {
			var filename string
			if filename, data = b.file(part.Name, part.File); part.Filename != nil {
				filename = b.text(*part.Filename)
			}
			contentType := "application/octet-stream"
			if part.ContentType != nil {
				contentType = b.text(*part.ContentType)
				if _, _, err := mime.ParseMediaType(contentType); b.err == nil && (err != nil || !httpguts.ValidHeaderFieldValue(contentType)) {
					b.err = &fault{code: codeInvalid, message: "the contentType of the part " + part.Name + " is not a media type", at: part.ContentType.At}
				}
			}
			disposition += fmt.Sprintf(`; filename="%s"`, quote(filename))
			header.Set("Content-Type", contentType)
		}
		header.Set("Content-Disposition", disposition)
		content, _ := w.CreatePart(header)
		_, _ = content.Write(data)
	}
	w.Close()
	return body.Bytes()
}
