package standin

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/mcp/link"
)

// A script is a server that notes what it hears, and says its next line to each message.
type script struct {
	says, heard []string
	to          link.Listener
}

func (s *script) Dial(_ context.Context, to link.Listener) (link.Link, error) {
	s.to = to
	return s, nil
}

func (s *script) Send(_ context.Context, m *link.Message, _ http.Header) {
	messages, _, _ := link.Parse([]byte(s.says[len(s.heard)]))
	s.heard = append(s.heard, string(m.Raw))
	for _, said := range messages {
		s.to.Receive(said)
	}
}

func (*script) Close() {}

func TestMessagesPassUnchanged(t *testing.T) {
	asked := []string{
		`{ "id": 9007199254740993, "method":"a/b", "params":{"z":1.50,"a":"\u003c"}, "jsonrpc":"2.0", "extra":true }`,
		`{"jsonrpc":"2.0","id":9007199254740993,"result":{"roots":[]}}`,
		`{"jsonrpc":"2.0","id":"never","method":"a/b"}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"never"}}`,
	}
	// The server's own request has the id of the call that is waiting.
	server := &script{says: []string{
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"roots/list"}`,
		`{"result": {"n":1e2,"s":"\u00e9"}, "jsonrpc":"2.0", "id":9007199254740993}`, "", "",
	}}
	dir := t.TempDir()
	recorder := &cassette.Recorder{Path: dir, Transport: &cassette.Replayer{}}
	execution := func() *exchange.Execution { return &exchange.Execution{Masker: masking.New(masking.Rules{})} }
	trouble := func(err error) { t.Error(err) }
	serve := func(s Server, input, want string) {
		t.Helper()
		var out bytes.Buffer
		if err := ServeStdio(t.Context(), s, strings.NewReader(input), &out); err != nil || out.String() != want {
			t.Errorf("got %s%v, want %s", &out, err, want)
		}
	}
	serve(&Recorder{Cassette{Tape: exchange.TapeOf(recorder), Execution: execution()}, server, trouble},
		"\uFEFF"+strings.Join(asked, "\r\n"), server.says[0]+"\n"+server.says[1]+"\n")
	if got, want := strings.Join(server.heard, "\n"), strings.Join(asked, "\n"); got != want {
		t.Errorf("the server heard\n%s\nwant\n%s", got, want)
	}

	replayer := &cassette.Replayer{Path: dir}
	defer replayer.Close()
	player := &Player{Cassette: Cassette{Tape: exchange.TapeOf(replayer), Execution: execution()}, Trouble: trouble}
	if err := player.Load(dir); err != nil {
		t.Fatal(err)
	}
	serve(player, `{"id":1,"method":"a/b","params":{"a":"<","z":1.5,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`,
		`{"jsonrpc":"2.0","id":1,"result":{"n":1e2,"s":"é","resultType":"complete"}}`+"\n")
}

func TestAMaskNeverGoesLive(t *testing.T) {
	server, masker := &script{}, masking.New(masking.Rules{})
	player := &Player{Cassette: Cassette{Execution: &exchange.Execution{Masker: masker}}, Fallback: server}
	player.noteMasks(&exchange.Answer{Text: `{"token":"***token***"}`})
	m := link.New([]byte("1"), "method", "tools/call", "params", map[string]any{"key": "***token***"})
	_, _, err := player.passThrough(t.Context(), player.Call(m.Method, link.Value(m.Params)), m)
	if err == nil || !strings.Contains(err.Error(), "holds a mask") || server.to != nil {
		t.Errorf("got %v; dialled: %t", err, server.to != nil)
	}
}
