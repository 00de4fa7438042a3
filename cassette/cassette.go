// Package cassette records HTTP exchanges into a file that is safe to commit,
// and replays them with no network and no secrets.
//
// In a test, [NewClient] is all that is needed. [Recorder] and [Replayer] are
// the two http.RoundTrippers behind it.
//
// A cassette is named by a folder, which holds cassette.jsonl, or by a path
// that ends in .jsonl. Its format is version 1, and what one release records,
// every later release replays.
package cassette

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/mask"
)

// callFor returns the call that request carries. A request that carries none
// gets one in execution, and is returned as a copy whose body can still be read.
func callFor(request *http.Request, execution func() *exchange.Execution) (*exchange.Call, *http.Request, error) {
	if call := exchange.CallFrom(request.Context()); call != nil {
		return call, request, nil
	}
	var sent []byte
	if request.Body != nil && request.Body != http.NoBody {
		var err error
		sent, err = io.ReadAll(request.Body)
		if request.Body.Close(); err != nil {
			return nil, nil, err
		}
		request = request.Clone(request.Context())
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(sent)), nil }
		request.Body, _ = request.GetBody()
	}
	call, err := exchange.NewCall(execution(), request, sent)
	return call, request, err
}

// forkOf returns a masker for the requests that no flow makes.
func forkOf(masker *mask.Masker) *masking.Masker {
	if masker == nil {
		return masking.New(masking.Rules{})
	}
	return (*masking.Masker)(masker).Fork()
}

// respond turns a recorded answer into the response to request.
func respond(request *http.Request, recorded *exchange.Answer) *http.Response {
	if request.Body != nil {
		request.Body.Close()
	}
	response := &http.Response{
		StatusCode: recorded.Status,
		Status:     strings.TrimSpace(strconv.Itoa(recorded.Status) + " " + http.StatusText(recorded.Status)),
		Proto:      "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: recorded.Header.Clone(), Body: http.NoBody, Request: request,
	}
	// The body is stored decompressed, and is framed anew.
	response.Header.Del("Transfer-Encoding")
	if content.Decodes(content.Encoding(response.Header)) {
		response.Header.Del("Content-Encoding")
		response.Uncompressed = true
	}
	if request.Method == http.MethodHead {
		response.ContentLength, _ = strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64)
	} else if body := recorded.Bytes(); len(body) > 0 {
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	return response
}

// refuseStream is the error for a stream step where streams are off.
func refuseStream(call *exchange.Call, allowed bool) error {
	if own := call.Execution.Replay.Streams; own != nil {
		allowed = *own
	}
	if call.Kind == "" || call.Kind == exchange.KindMCP || call.Kind == exchange.KindVisit || allowed {
		return nil
	}
	name := "an SSE"
	if call.Kind == exchange.KindWebSocket {
		name = "a WebSocket"
	}
	return &exchange.Error{Code: exchange.CodeStream, Message: name + " step is not recorded or replayed unless streams are on"}
}

func warn(to func(string), message string) {
	if to != nil {
		to(message)
	}
}

type taped = exchange.Taped[tapes]

// tapes connects a Recorder or a Replayer to package runner.
type tapes struct{}

func (tapes) Of(transport http.RoundTripper) exchange.Tape {
	switch t := transport.(type) {
	case *Recorder:
		return recording{t}
	case *Replayer:
		return replaying{t}
	}
	return nil
}
