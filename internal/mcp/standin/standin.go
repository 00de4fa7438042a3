// Package standin is an MCP server that records another, or answers from a
// recording. Either speaks stdio or Streamable HTTP to its clients.
package standin

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/mcp/link"
)

// A Server is a [Recorder] or a [Player].
type Server interface {
	// open starts a conversation with one client.
	open(to client) (conversation, error)
}

// A client hears what is not the answer to a call.
type client interface {
	push(message []byte)
	lose() // the conversation is over
}

type conversation interface {
	// handle takes a message. For a call it will use reply once, unless the
	// client gives up, which ends ctx. Header is nil over stdio.
	handle(ctx context.Context, m *link.Message, header http.Header, reply replier)
	close()
}

// A replier takes the answer to a call. If that is an error of ours, cause is why.
type replier func(answer []byte, cause error)

// A Cassette is where calls are recorded or found.
type Cassette struct {
	Tape      exchange.Tape
	Execution *exchange.Execution // with the masker, and the fields to scrub
	Server    string              // its name in the config, or ""
}

// Call returns the call for a method and its params, and learns their secrets.
func (c Cassette) Call(method string, params any) *exchange.Call {
	masker := c.Execution.Masker
	if exchange.IsMCPHandshake(method) {
		params = nil
	}
	exchange.Learn(masker, exchange.MCPRequest(c.Server, method, params))
	request := exchange.MCPRequest(c.Server, method, exchange.KeptParams(params, c.Execution.ScrubFields, masker))
	return &exchange.Call{Execution: c.Execution, Kind: exchange.KindMCP, Request: request}
}

// Seal masks a call together with its result or, if it failed, its error.
func (c Cassette) Seal(call *exchange.Call, value any, failed bool) {
	call.Seal(exchange.KeptAnswer(value, failed, c.Execution.ScrubFields, c.Execution.Masker), nil)
}

func (c Cassette) callFor(m *link.Message) (*exchange.Call, error) {
	params, err := jsonv.Parse(string(m.Params))
	if m.Params != nil && err != nil {
		return nil, &exchange.Error{Code: link.CodeServer, Message: "cannot read the params of " + m.Method + ": " + err.Error()}
	}
	return c.Call(m.Method, params), nil
}

// explained returns err as a fault, whose text holds no secret.
func explained(err error) error {
	if _, ok := errors.AsType[exchange.Fault](err); ok {
		return err
	}
	code, message := guard.Explain(err)
	return &exchange.Error{Code: code, Message: "cannot ask the server: " + message}
}

// refuse answers a call with a fault.
func refuse(m *link.Message, err error, reply replier) {
	fault, _ := errors.AsType[exchange.Fault](explained(err))
	code, message, details := fault.Fault()
	text := "reprise: " + strings.Join(append([]string{message}, details...), "; ")
	reply(link.New(m.ID, "error", map[string]any{"code": jsonrpc.CodeInternalError, "message": text, "data": map[string]any{"code": code}}).Raw, err)
}

// replierFor returns the replier for what a client sent at once, and nil if that
// wants no answer. The answers to a batch go out together.
func replierFor(messages []*link.Message, batch bool, reply replier) replier {
	calls := 0
	for _, m := range messages {
		if m.IsCall() {
			calls++
		}
	}
	if calls == 0 {
		return nil
	}
	if !batch {
		return reply
	}
	var mu sync.Mutex
	var answers []string
	return func(answer []byte, _ error) {
		mu.Lock()
		defer mu.Unlock()
		if answers = append(answers, string(answer)); len(answers) == calls {
			reply([]byte("["+strings.Join(answers, ",")+"]"), nil)
		}
	}
}
