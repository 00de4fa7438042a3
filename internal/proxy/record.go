package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/stream"
)

// lingerTime is how long an answer may still take once its client has gone. A
// client that does not wait for it needs its line on replay all the same.
const lingerTime = 2 * time.Second

// A trip is the life of a live request. It ends with the client's, unless it lingers.
type trip struct {
	ctx     context.Context
	end     func()
	lingers atomic.Bool
}

func newTrip(client context.Context, lingers bool) *trip {
	ctx, cancel := context.WithCancel(context.WithoutCancel(client))
	t := &trip{ctx: ctx}
	t.lingers.Store(lingers)
	stop := context.AfterFunc(client, func() {
		if t.lingers.Load() {
			time.AfterFunc(lingerTime, cancel)
		} else {
			cancel()
		}
	})
	t.end = func() { stop(); cancel() }
	return t
}

// watch arranges for a live response to be saved. One that is not to be
// recorded may still hand out secrets, which other lines may hold.
func (p *Relay) watch(way passage, response *http.Response, trip *trip) {
	call, head := way.call, *response
	head.Header = response.Header.Clone()
	contentType := head.Header.Get("Content-Type")
	endless := stream.Is(contentType)
	learn := func(body []byte) {
		p.Execution.Masker.Learn(&masking.Message{Header: head.Header, Body: string(body)})
		if err := p.scrub(); err != nil {
			p.OnFault(err)
		}
	}
	learn(nil)
	if head.StatusCode == http.StatusSwitchingProtocols || !way.record && (endless || !content.IsJSON(contentType)) {
		return
	}
	t := &tee{ReadCloser: response.Body, size: head.ContentLength, limit: p.Limit, drain: !endless}
	t.done = func(raw []byte, err error) {
		body, err := p.decode(raw, head.Header, err)
		switch {
		case !way.record:
			learn(body)
		case err != nil:
			p.warnUnrecorded(call, err)
		default:
			sealed := call.Seal(exchange.NewAnswer(&head, body), nil)
			if err := call.Save(exchange.Notes{}); err != nil {
				p.OnFault(err)
				return
			}
			p.OnSave(sealed)
		}
	}
	if head.ContentLength == 0 || response.Body == http.NoBody || call.Request.Method == http.MethodHead {
		t.finish(nil)
		return
	}
	trip.lingers.Store(t.drain)
	response.Body = t
}

var errCutShort = errors.New("its answer was cut short")

// decode returns the body to keep of the bytes that came before err.
func (p *Relay) decode(raw []byte, header http.Header, err error) ([]byte, error) {
	contentType, encoding := header.Get("Content-Type"), content.Encoding(header)
	if err == nil {
		return content.Read(bytes.NewReader(raw), encoding, int64(len(raw)), p.Limit)
	}
	if !errors.Is(err, errCutShort) || !stream.Is(contentType) {
		return nil, err
	}
	decoder, err := content.Decoder(bytes.NewReader(raw), encoding)
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(io.LimitReader(decoder, p.Limit)) // it is known to break off
	// Half an event may hold half a secret, which no search would find.
	endings, end := []string{"\n\n", "\n\r\n", "\r\r"}, 0
	if strings.Contains(strings.ToLower(contentType), "json") {
		endings = []string{"\n"}
	}
	for _, ending := range endings {
		if i := bytes.LastIndex(body, []byte(ending)); i >= 0 {
			end = max(end, i+len(ending))
		}
	}
	return body[:end], nil
}

// A tee lets a body through and keeps a copy. It calls done once, and before it
// hands over the last bytes: a client that has its answer finds the line written.
type tee struct {
	io.ReadCloser
	size, limit int64 // size is -1 if unknown
	drain       bool  // read to the end even if the client does not
	kept        []byte
	done        func(kept []byte, err error)
}

func (t *tee) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if t.done == nil {
		return n, err
	}
	t.kept = append(t.kept, p[:n]...)
	switch read := int64(len(t.kept)); {
	case max(read, t.size) > t.limit:
		t.finish(&content.TooLargeError{Limit: t.limit})
	case err == io.EOF || read == t.size:
		t.finish(nil)
	case err != nil:
		t.finish(errCutShort)
	}
	return n, err
}

func (t *tee) Close() error {
	var scratch [4096]byte
	for t.drain && t.done != nil {
		_, _ = t.Read(scratch[:]) // an error finishes it
	}
	t.finish(errCutShort)
	return t.ReadCloser.Close()
}

func (t *tee) finish(err error) {
	if t.done != nil {
		t.done(t.kept, err)
		t.done, t.kept = nil, nil
	}
}
