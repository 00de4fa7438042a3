package mcptest_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/cassette/mcptest"
)

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func forecast(city string, more ...any) *mcp.CallToolParams {
	arguments := map[string]any{"city": city, "days": 2}
	if more != nil {
		arguments[more[0].(string)] = more[1]
	}
	return &mcp.CallToolParams{Name: "forecast", Arguments: arguments}
}

func want(t *testing.T, session *mcp.ClientSession, params *mcp.CallToolParams, answer string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), params)
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Content[0].(*mcp.TextContent).Text; got != answer {
		t.Errorf("got %q, want %q", got, answer)
	}
}

func TestFixturesAndAdditions(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/mcp/mcp-replay-corpus/fixtures")); err != nil {
		t.Fatal(err)
	}
	recording := mcptest.Load(t, dir)
	recording.Add("tools/call", forecast("Oslo"), text("sun"))
	session := recording.Connect()
	if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 2 || listed.Tools[1].Name != "search" {
		t.Errorf("listed %+v, %v", listed, err)
	}
	want(t, session, forecast("Oslo"), "sun")
	want(t, session, forecast("Tromsø"), "drizzle, 4 °C")
	_, err := session.CallTool(t.Context(), forecast("Rome"))
	if miss, ok := errors.AsType[*jsonrpc.Error](err); !ok || !strings.Contains(miss.Message, `recorded "Oslo", asked "Rome"`) {
		t.Errorf("a miss gave %v", err)
	}

	recording.Add("tools/call", forecast("Tromsø"), text("snow"))
	recording.Save()
	session = mcptest.Load(t, dir).Connect()
	want(t, session, forecast("Oslo"), "sun")
	want(t, session, forecast("Tromsø"), "snow")
}

func TestSaveMasksAndRepeats(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "calls.jsonl")
	var saved [2][]byte
	for i := range saved {
		recording := mcptest.Load(t, path)
		recording.Add("tools/call", forecast("Oslo"), text("use ak-12345678"))
		recording.Add("tools/call", forecast("Oslo", "apiKey", "ak-12345678"), text("sun"))
		recording.Add("prompts/list", nil, &jsonrpc.Error{Code: -32601, Message: "no prompts"})
		recording.Save()
		saved[i], _ = os.ReadFile(path)
	}
	if !bytes.Equal(saved[0], saved[1]) || bytes.Count(saved[0], []byte("\n")) != 3 || bytes.Contains(saved[0], []byte("ak-12345678")) {
		t.Errorf("saved\n%s\nand then\n%s", saved[0], saved[1])
	}
	session := mcptest.Load(t, path).Connect()
	want(t, session, forecast("Oslo", "apiKey", "another-key"), "sun")
	_, err := session.ListPrompts(t.Context(), nil)
	if failure, ok := errors.AsType[*jsonrpc.Error](err); !ok || failure.Code != -32601 {
		t.Errorf("the added error came as %v", err)
	}
}

func TestSequence(t *testing.T) {
	recording := mcptest.Load(t, t.TempDir())
	recording.Match.Sequence = true
	recording.Add("tools/call", forecast("Oslo"), text("sun"))
	recording.Add("tools/call", forecast("Oslo"), text("rain"))
	session := recording.Connect()
	for _, answer := range []string{"sun", "rain", "rain"} {
		want(t, session, forecast("Oslo"), answer)
	}
}
