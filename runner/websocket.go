package runner

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/jsonv"
)

// webSocket performs a ws step. Its request's body is the JSON list of what it sends.
func (a *attempt) webSocket(ctx context.Context) (*reply, error) {
	written := a.step.WebSocket
	var frames []string // of the real side, which is built first
	out, err := a.outgoing(written.URL.At, func(b *builder) message {
		m := message{method: exchange.MethodWebSocket, url: b.text(written.URL), header: b.header(written.Headers)}
		sent := []any{}
		for _, item := range written.Send {
			sent = append(sent, b.value(item))
			if len(frames) < len(written.Send) {
				frames = append(frames, jsonv.Text(sent[len(sent)-1]))
			}
		}
		m.body = jsonv.Append(nil, sent)
		return m
	})
	if err != nil {
		return nil, err
	}
	a.request = out
	call, err := a.newCall(out, exchange.KindWebSocket)
	if err == nil && a.tape != nil {
		err = a.tape.Cue(call)
	}
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	if call.Recorded != nil {
		answer := *call.Recorded
		answer.Messages = append([]string{}, answer.Messages[:min(written.Limits.MaxItems, len(answer.Messages))]...)
		return a.newReply(out, &answer), nil
	}

	limit := written.Limits.MaxDuration
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeout{limit})
	defer cancel()
	target, err := a.wireURL(out)
	if err != nil {
		return nil, locate(err, out.at)
	}
	started := time.Now()
	messages, err := a.converse(a.wireRequest(ctx, out, target), frames)
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	a.elapsed = time.Since(started)
	return a.newReply(out, &exchange.Answer{Status: http.StatusSwitchingProtocols, Header: http.Header{}, Messages: messages}), nil
}

// converse connects, sends frames and collects messages until a limit or a close.
func (a *attempt) converse(request *http.Request, frames []string) ([]string, error) {
	ctx := request.Context()
	client := &http.Client{Transport: a.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	target := *request.URL
	target.Opaque = ""
	conn, response, err := websocket.Dial(ctx, target.String(), &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient: client, HTTPHeader: request.Header, Host: request.Host, Subprotocols: subprotocols(request.Header),
	})
	switch {
	case err == nil:
	case response == nil:
		return nil, err
	case response.StatusCode == http.StatusSwitchingProtocols:
		return nil, &fault{code: guard.CodeOther, message: "the server's side of the WebSocket handshake is not valid"}
	default:
		return nil, &fault{code: guard.CodeOther, message: fmt.Sprintf("the server answered the WebSocket handshake with status %d, and did not upgrade", response.StatusCode)}
	}
	defer func() { go conn.CloseNow() }() //nolint:errcheck // it may wait for a goodbye that is under way

	// Sending beside reading, since a server that answers each frame stops reading when we do.
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for _, frame := range frames {
			if conn.Write(ctx, websocket.MessageText, []byte(frame)) != nil {
				return // Read meets the same fault
			}
		}
	}()
	messages, room := []string{}, a.maxResponseBytes()
	for len(messages) < a.step.WebSocket.Limits.MaxItems {
		conn.SetReadLimit(room)
		_, data, err := conn.Read(ctx)
		_, timedOut := errors.AsType[errTimeout](context.Cause(ctx))
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			return nil, &content.TooLargeError{Limit: a.maxResponseBytes()}
		case err != nil && (timedOut || websocket.CloseStatus(err) != -1):
			return messages, nil
		case err != nil:
			return nil, err
		case utf8.Valid(data):
			messages = append(messages, string(data))
		default:
			messages = append(messages, base64.StdEncoding.EncodeToString(data))
		}
		room -= int64(len(data))
	}
	sayGoodbye(conn, sent)
	return messages, nil
}

// sayGoodbye lets the last frames and a close frame out, without waiting long for a server that is not listening.
func sayGoodbye(conn *websocket.Conn, sent <-chan struct{}) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		<-sent
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}()
	select {
	case <-closed:
	case <-time.After(250 * time.Millisecond):
	}
}

// subprotocols returns those that the flow's header offers, which the handshake must know to accept one.
func subprotocols(header http.Header) []string {
	return strings.FieldsFunc(header.Get("Sec-WebSocket-Protocol"), func(r rune) bool { return r == ',' || r == ' ' })
}
