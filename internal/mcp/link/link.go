// Package link talks to an MCP server, over stdio or Streamable HTTP.
//
// A [Link] carries messages as the bytes that they are. The SDK's transports
// decode and encode them, which rounds long ids and drops unknown members, and a
// recorder must change nothing. A [Client] puts the SDK's handshake on top.
package link

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
)

// The protocol's last version with the initialize handshake, and its first without.
const (
	LastStateful   = "2025-11-25"
	FirstStateless = "2026-07-28"
)

// CodeServer is the code of a fault of the server.
const CodeServer = "mcp.server"

// A Link is a connection to a server.
type Link interface {
	// Send passes a message on, without waiting for its answer. Header, which
	// may be nil, is what an HTTP client sent with it.
	Send(ctx context.Context, m *Message, header http.Header)

	// Close ends the connection, and stops the server if the link started it.
	Close()
}

// A Listener hears from a link, perhaps on several goroutines at once.
type Listener interface {
	Receive(m *Message)

	// Fail reports that m got no answer or, if m is nil, that the server is gone.
	Fail(m *Message, err error)
}

// A Dialer opens links. Ctx gives values to their HTTP requests, and does not end them.
type Dialer interface {
	Dial(ctx context.Context, to Listener) (Link, error)
}

func faultf(format string, args ...any) *exchange.Error {
	return &exchange.Error{Code: CodeServer, Message: fmt.Sprintf(format, args...)}
}

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	Raw []byte `json:"-"`

	Protocol string         `json:"jsonrpc"`
	ID       jsontext.Value `json:"id"`
	Method   string         `json:"method"`
	Params   jsontext.Value `json:"params"`
	Result   jsontext.Value `json:"result"`
	Error    jsontext.Value `json:"error"`
}

// The errors of Parse.
var (
	ErrNotJSON    = errors.New("it is not JSON")
	ErrNotMessage = errors.New("it is not a JSON-RPC message")
)

// Parse reads one message, or a batch of them.
func Parse(data []byte) (messages []*Message, batch bool, err error) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	items := []jsontext.Value{bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))}
	if !items[0].IsValid(lenient) {
		return nil, false, ErrNotJSON
	}
	if whole := items[0]; whole.Kind() == '[' {
		if batch, items = true, nil; json.Unmarshal(whole, &items, lenient) != nil || len(items) == 0 {
			return nil, false, ErrNotMessage
		}
	}
	for _, item := range items {
		m := &Message{Raw: item.Clone()}
		if json.Unmarshal(item, m, lenient) != nil || m.Method == "" && m.Result == nil && m.Error == nil {
			return nil, false, ErrNotMessage
		}
		// Only space can be a line break in JSON, and both transports frame by line.
		if bytes.ContainsAny(m.Raw, "\r\n") {
			m.Raw = bytes.ReplaceAll(bytes.ReplaceAll(m.Raw, []byte("\r"), nil), []byte("\n"), nil)
		}
		messages = append(messages, m)
	}
	return messages, batch, nil
}

// Malformed returns the answer to a line that cannot be read.
func Malformed(err error) []byte {
	code := jsonrpc.CodeInvalidRequest
	if errors.Is(err, ErrNotJSON) {
		code = jsonrpc.CodeParseError
	}
	return New(jsontext.Value("null"), "error", map[string]any{"code": code, "message": "reprise: cannot read the message: " + err.Error()}).Raw
}

// New returns the message with these members, as names and jsonv values in turn.
func New(id jsontext.Value, members ...any) *Message {
	raw := []byte(`{"jsonrpc":"2.0"`)
	if id != nil {
		raw = append(append(raw, `,"id":`...), id...)
	}
	m := &Message{ID: id}
	for i := 0; i < len(members); i += 2 {
		name, value := members[i].(string), jsonv.Append(nil, members[i+1])
		switch name {
		case "method":
			m.Method = members[i+1].(string)
		case "params":
			m.Params = value
		}
		raw = append(append(jsonv.AppendString(append(raw, ','), name), ':'), value...)
	}
	raw = append(raw, '}')
	m.Raw = raw
	return m
}

// IsCall reports whether m is a request that wants an answer.
func (m *Message) IsCall() bool { return m.Method != "" && m.ID != nil }

// Key returns m's id in one spelling.
func (m *Message) Key() string { return idKey(Value(m.ID)) }

// Cancels returns the Key of the call that m gives up, if it does.
func (m *Message) Cancels() (key string, ok bool) {
	if m.Method != "notifications/cancelled" {
		return "", false
	}
	return idKey(Member(Value(m.Params), "requestId")), true
}

func idKey(id any) string {
	if number, ok := id.(jsonv.Number); ok {
		return string(number.Canonical())
	}
	return jsonv.Compact(id)
}

// Outcome returns a response's result or, if it failed, its error.
func (m *Message) Outcome() (value any, failed bool, err error) {
	raw := m.Result
	if failed = m.Error != nil && m.Error.Kind() != 'n'; failed {
		raw = m.Error
	}
	if value, err = jsonv.Parse(string(raw)); err != nil {
		return nil, failed, faultf("cannot read the server's answer: %v", err)
	}
	return value, failed, nil
}

// Version returns the protocol version that a stateless request states, or "".
func (m *Message) Version() string {
	version, _ := Member(Value(m.Params), "_meta", mcp.MetaKeyProtocolVersion).(string)
	return version
}

// Value returns a member of a message as a jsonv value; nil if it is absent.
func Value(raw jsontext.Value) any {
	value, _ := jsonv.Parse(string(raw))
	return value
}

// Member returns what lies at path in v, or nil.
func Member(v any, path ...string) any {
	for _, key := range path {
		object, _ := v.(*jsonv.Object)
		v, _ = object.Get(key)
	}
	return v
}

// EachLine hands each line of r that is not blank to yield, until that returns
// false. Its error is bufio.ErrTooLong for a line of more than limit bytes.
func EachLine(r io.Reader, limit int, yield func(line []byte) bool) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, limit)
	searched := 0 // a pipe gives a long line in many pieces
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) > 0 && !yield(lines.Bytes()) {
			return nil
		}
	}
	return lines.Err()
}
