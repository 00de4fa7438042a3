package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/stream"
)

// A Request is what was asked. It has a Body of text, or Parts, or neither.
type Request struct {
	Method string
	URL    string // need not parse
	Header http.Header
	Body   string
	Parts  []Part
}

// A Part is a multipart field or file. A whole body that is a file, or is not
// text, is one Part without a name. Of a file, only its size and hash are kept.
type Part struct {
	Name        string `json:"name,omitempty"`
	Value       string `json:"value,omitempty"`
	Filename    string `json:"filename,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	Size        int    `json:"size,omitzero"`
	SHA256      string `json:"sha256,omitempty"` // of the content after masking, with LF for CRLF if it is text

	data []byte // a file's content, until it is masked
}

// FilePart returns the part that stands for a file's content.
func FilePart(filename string, data []byte) Part {
	if data == nil {
		data = []byte{}
	}
	return Part{Filename: filename, Size: len(data), data: data}
}

// IsFile reports whether the part is content and not a field.
func (p Part) IsFile() bool { return p.data != nil || p.SHA256 != "" }

// Describe names a file by what is kept of it.
func (p Part) Describe() string {
	if p.Filename == "" {
		return fmt.Sprintf("%d bytes", p.Size)
	}
	return fmt.Sprintf("file %s, %d bytes", p.Filename, p.Size)
}

// NewRequest describes a request whose body is given as sent.
func NewRequest(method, url string, header http.Header, body []byte) Request {
	r := Request{Method: strings.ToUpper(method), URL: escapeInvalid(url), Header: header}
	if len(body) == 0 {
		return r
	}
	contentType := header.Get("Content-Type")
	if parts, err := splitParts(body, contentType); err == nil {
		r.Parts = parts
	} else if text, exact := content.Text(body, contentType); exact {
		r.Body = text
	} else {
		r.Parts = []Part{FilePart("", body)}
	}
	return r
}

// escapeInvalid percent-encodes the bytes that are not UTF-8, which a line could not keep.
func escapeInvalid(url string) string {
	if utf8.ValidString(url) {
		return url
	}
	var out []byte
	for url != "" {
		r, size := utf8.DecodeRuneInString(url)
		if r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(out, "%%%02X", url[0])
		} else {
			out = append(out, url[:size]...)
		}
		url = url[size:]
	}
	return string(out)
}

func splitParts(body []byte, contentType string) ([]Part, error) {
	if !IsMultipart(contentType) {
		return nil, http.ErrNotMultipart
	}
	_, params, err := mime.ParseMediaType(contentType)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for reader := multipart.NewReader(bytes.NewReader(body), params["boundary"]); ; {
		next, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) && len(parts) > 0 {
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(next)
		if err != nil {
			return nil, err
		}
		part := FilePart(next.FileName(), data)
		part.Name, part.ContentType = next.FormName(), next.Header.Get("Content-Type")
		if text, exact := content.Text(data, part.ContentType); exact && part.Filename == "" {
			part.Value, part.Size, part.data = text, 0, nil
		}
		parts = append(parts, part)
	}
}

// IsMultipart reports whether contentType is a multipart type.
func IsMultipart(contentType string) bool {
	const prefix = "multipart/"
	return len(contentType) > len(prefix) && strings.EqualFold(contentType[:len(prefix)], prefix)
}

// An Answer is what came back from any kind of step.
type Answer struct {
	Status int
	Header http.Header

	Text    string // the body, decompressed and decoded
	Binary  []byte // the body, if Text does not give it back exactly
	Omitted bool   // the body was binary and held a secret, and is gone

	Events   []stream.Event // not nil for an event stream
	Messages []string       // not nil for a WebSocket
	Matched  []Fetch        // not nil for a visit, whose Text is the document

	// These describe an answer that is masked.
	Lookalikes []string // names of ***text*** that the server wrote, which is no mask
	Veiled     []string // see [Notes]
	Held       []string // likewise
	Bare       bool     // klaus masked it, with ***
}

// NewAnswer describes a live response with the given decompressed body.
func NewAnswer(response *http.Response, body []byte) *Answer {
	a := &Answer{Status: response.StatusCode, Header: response.Header}
	if a.Header == nil {
		a.Header = http.Header{}
	}
	// net/http moves this header into a field, but a flow may assert on it.
	if len(response.TransferEncoding) > 0 {
		a.Header = a.Header.Clone()
		a.Header["Transfer-Encoding"] = response.TransferEncoding
	}
	a.SetBody(body)
	return a
}

// SetBody sets Text, and Binary if it is needed.
func (a *Answer) SetBody(body []byte) {
	text, exact := content.Text(body, a.ContentType())
	a.Text, a.Binary = text, nil
	if !exact && len(body) > 0 {
		a.Binary = body
	}
}

// ContentType returns the Content-Type header.
func (a *Answer) ContentType() string {
	if values := a.Header["Content-Type"]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Bytes returns the decompressed body as it came.
func (a *Answer) Bytes() []byte {
	switch {
	case a.Binary != nil:
		return a.Binary
	case a.Events != nil:
		return stream.Encode(a.Events, a.ContentType())
	}
	return content.Bytes(a.Text, a.ContentType())
}

// IsRedirect reports whether a status is one that http.followRedirects follows.
func IsRedirect(status int) bool { return slices.Contains([]int{301, 302, 303, 307, 308}, status) }
