package exchange

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/masktext"
)

// MaxBodyBytes bounds a body that no flow's settings govern.
const MaxBodyBytes = 100 << 20

// NewCall returns the call for a request that no flow made, whose body was
// sent, and makes its credentials known to the execution's masker.
func NewCall(execution *Execution, request *http.Request, sent []byte) (*Call, error) {
	body, err := Decompress(sent, request.Header)
	if err != nil {
		return nil, err
	}
	r := NewRequest(cmp.Or(request.Method, http.MethodGet), request.URL.String(), request.Header, body)
	// A client that sends back a replayed mask may have percent-encoded it.
	for _, encoded := range []string{"%2A%2A%2A", "%2a%2a%2a"} {
		r.URL, r.Body = strings.ReplaceAll(r.URL, encoded, masktext.Bare), strings.ReplaceAll(r.Body, encoded, masktext.Bare)
	}
	Learn(execution.Masker, r)
	return &Call{Execution: execution, Request: r}, nil
}

// Decompress undoes the Content-Encoding of a whole body.
func Decompress(body []byte, header http.Header) ([]byte, error) {
	encoding := content.Encoding(header)
	if !content.Decodes(encoding) {
		return body, nil
	}
	return content.Read(bytes.NewReader(body), encoding, int64(len(body)), MaxBodyBytes)
}
