package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
)

// A Client makes any call to a server, and gives the answer as it came. The SDK
// shakes hands, and answers what the server asks. It is safe for concurrent use.
type Client struct {
	link    Link
	session *mcp.ClientSession
	forSDK  chan jsonrpc.Message
	calls   atomic.Int64
	ctx     context.Context // its cause is why the server is gone
	lose    context.CancelCauseFunc

	mu        sync.Mutex
	waiting   map[string]func(*Message, error)
	handshake *Message // the answer to it
	meta      any      // what a stateless request says of the client
}

// Connect opens a link and shakes hands. It offers the stateful protocol first,
// which more servers speak, and the stateless one to a server that refuses that.
func Connect(ctx context.Context, d Dialer) (*Client, error) {
	c, err := connect(ctx, d, LastStateful)
	status, _ := errors.AsType[*StatusError](err)
	if errors.Is(err, errRefused) || status != nil && status.Status == http.StatusBadRequest {
		if c, again := connect(ctx, d, FirstStateless); again == nil {
			return c, nil
		}
	}
	return c, err
}

var errRefused = errors.New("the handshake was refused")

func connect(ctx context.Context, d Dialer, version string) (_ *Client, err error) {
	c := &Client{forSDK: make(chan jsonrpc.Message), waiting: map[string]func(*Message, error){}}
	c.ctx, c.lose = context.WithCancelCause(context.Background())
	if c.link, err = d.Dial(ctx, c); err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { c.lose(ctx.Err()) })
	sdk := mcp.NewClient(&mcp.Implementation{Name: "reprise", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	c.session, err = sdk.Connect(context.WithoutCancel(ctx), connection{c}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if stop(); err == nil && c.ctx.Err() == nil {
		return c, nil
	}
	lost := context.Cause(c.ctx)
	c.Close()
	if lost != nil && !errors.Is(lost, io.EOF) {
		return nil, lost
	}
	return nil, &exchange.Error{Code: CodeServer, Message: fmt.Sprint("the handshake failed: ", err), Cause: errRefused}
}

// Call returns a result or, if the call failed, its JSON-RPC error. Params may be
// nil. A call of the handshake gives the answer to the one that was made.
func (c *Client) Call(ctx context.Context, method string, params any) (value any, failed bool, err error) {
	type outcome struct {
		*Message
		err error
	}
	id, answered := "reprise-"+strconv.FormatInt(c.calls.Add(1), 10), make(chan outcome, 1)
	c.mu.Lock()
	handshake, meta := c.handshake, c.meta
	c.mu.Unlock()
	if exchange.IsMCPHandshake(method) {
		return handshake.Outcome()
	}
	members := []any{"method", method}
	if params = withMeta(params, meta); params != nil {
		members = append(members, "params", params)
	}
	request := New(jsonv.AppendString(nil, id), members...)
	c.expect(request, func(m *Message, err error) { answered <- outcome{m, err} })
	defer c.take(request)
	go c.link.Send(ctx, request, nil) // a server that does not read must not outlast ctx
	var got outcome
	select {
	case got = <-answered:
	case <-c.ctx.Done():
		if got.err = context.Cause(c.ctx); len(answered) > 0 { // its last words
			got = <-answered
		}
	case <-ctx.Done():
		go c.link.Send(c.ctx, New(nil, "method", "notifications/cancelled", "params", map[string]any{"requestId": id}), nil)
		got.err = ctx.Err()
	}
	if got.err != nil {
		return nil, false, got.err
	}
	return got.Outcome()
}

// withMeta returns params with the members of meta added to its _meta.
func withMeta(params, meta any) any {
	required, _ := meta.(*jsonv.Object)
	object, isObject := params.(*jsonv.Object)
	if required == nil || !isObject && params != nil {
		return params
	}
	members := func(o *jsonv.Object) []jsonv.Member {
		if o == nil {
			return nil
		}
		return o.Members
	}
	own, _ := Member(params, "_meta").(*jsonv.Object)
	merged := jsonv.NewObject(slices.Concat(members(own), required.Members))
	return jsonv.NewObject(slices.Concat(members(object), []jsonv.Member{{Key: "_meta", Value: merged}}))
}

func (c *Client) expect(request *Message, hear func(*Message, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[request.Key()] = hear
}

func (c *Client) take(m *Message) func(*Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	hear := c.waiting[m.Key()]
	delete(c.waiting, m.Key())
	return hear
}

// Receive implements [Listener].
func (c *Client) Receive(m *Message) {
	if m.Method != "" {
		c.tellSDK(m)
	} else if hear := c.take(m); hear != nil {
		hear(m, nil)
	}
}

// Fail implements [Listener].
func (c *Client) Fail(m *Message, err error) {
	if m == nil || m.Method == "notifications/initialized" {
		c.lose(err)
	} else if m.IsCall() {
		if hear := c.take(m); hear != nil {
			hear(nil, err)
		}
	}
}

func (c *Client) tellSDK(m *Message) {
	decoded, err := jsonrpc.DecodeMessage(m.Raw)
	if err != nil {
		c.lose(faultf("the server sent a message that is not JSON-RPC 2.0"))
		return
	}
	select {
	case c.forSDK <- decoded:
	case <-c.ctx.Done():
	}
}

// Close ends the connection, and stops the server if the client started it.
func (c *Client) Close() {
	c.lose(io.EOF)
	c.link.Close()
	if c.session != nil {
		c.session.Close()
	}
}

// A connection is a client's link as the SDK sees it.
type connection struct{ *Client }

func (c connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c connection) SessionID() string                               { return "" }

func (c connection) Close() error {
	c.lose(io.EOF)
	return nil
}

func (c connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-c.forSDK:
		return m, nil
	case <-c.ctx.Done():
		return nil, io.EOF
	}
}

func (c connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	messages, _, err := Parse(data)
	if err != nil {
		return err
	}
	request := messages[0]
	if request.IsCall() { // the SDK makes no call but the handshake
		c.expect(request, func(m *Message, err error) {
			if err != nil {
				c.lose(err)
				return
			}
			c.mu.Lock()
			c.handshake, c.meta = m, Member(Value(request.Params), "_meta")
			c.mu.Unlock()
			c.tellSDK(m)
		})
	}
	c.link.Send(c.ctx, request, nil)
	return nil
}
