// Package mcptest gives a Go test an MCP client whose server is a recording.
//
// A recording is a cassette that reprise mcp record or a flow wrote, or a folder
// of mcp-replay's fixtures. A program written against one release builds
// against every later one.
package mcptest

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/mcp/standin"
	"github.com/reprise/reprise/internal/tape"
)

// A Recording is the calls that a test's server answers. Its methods end the
// test on an error, and so belong on the test's goroutine.
type Recording struct {
	// Match holds the rules. Sequence and IgnoreFields apply to MCP calls.
	Match cassette.Match

	t             testing.TB
	path          string
	masker        *masking.Masker
	added, loaded []*tape.Line
}

// Load reads the recording at path, a folder or a .jsonl file. One that does not exist is empty.
func Load(t testing.TB, path string) *Recording {
	t.Helper()
	r := &Recording{t: t, path: path, masker: masking.New(masking.Rules{})}
	index, err := tape.OpenWithFixtures(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r
	}
	r.check(err)
	defer index.Close()
	for i := range index.Entries {
		line, err := index.Line(int32(i))
		r.check(err)
		r.loaded = append(r.loaded, line)
	}
	return r
}

// Add answers a call with result, or fails it if result is a *jsonrpc.Error.
// Params, which may be nil, and result are encoded by encoding/json, and masked.
// What is added takes the place of what was loaded for the same call.
func (r *Recording) Add(method string, params, result any) {
	r.t.Helper()
	_, failed := result.(*jsonrpc.Error)
	sealer := standin.Cassette{Execution: &exchange.Execution{Masker: r.masker}}
	call := sealer.Call(method, r.value(params))
	sealer.Seal(call, r.value(result), failed)
	r.added = append(r.added, tape.NewLine(call, exchange.Notes{}))
}

func (r *Recording) value(v any) any {
	r.t.Helper()
	data, err := json.Marshal(v)
	r.check(err)
	value, err := jsonv.Parse(string(data))
	r.check(err)
	return value
}

// addedLines returns what was added, without the secrets that a later call taught.
func (r *Recording) addedLines() (data []byte) {
	for _, line := range r.added {
		line.Scrub(r.masker)
		data = append(data, line.Encode()...)
	}
	return data
}

func (r *Recording) replaces(old *tape.Line) bool {
	return old.Flow == "" && slices.ContainsFunc(r.added, func(line *tape.Line) bool { return line.URL == old.URL })
}

// Save writes what was added into the cassette, which it creates if need be.
// Saving the same calls again changes nothing.
func (r *Recording) Save() {
	r.t.Helper()
	file := jsonl.File{Path: tape.Path(r.path)}
	r.check(file.Prepare())
	first := r.addedLines() // the first line that matches is the answer
	r.check(tape.Edit(file, func(old jsonl.Line) (lines []byte, err error) {
		lines, first = first, nil
		line, err := tape.Decode(old.Text)
		if err == nil && !r.replaces(line) {
			lines = append(lines, tape.Keep(old)...)
		}
		return lines, err
	}, func() []byte { return first }))
}

// Connect returns a client of the recording as it now is, saved or not, until the
// test ends. A call that is not recorded gets a *jsonrpc.Error that names the nearest one.
func (r *Recording) Connect() *mcp.ClientSession {
	r.t.Helper()
	data := r.addedLines()
	for _, line := range r.loaded {
		if !r.replaces(line) {
			data = append(data, line.Encode()...)
		}
	}
	path := filepath.Join(r.t.TempDir(), "recording.jsonl")
	r.check(os.WriteFile(path, data, 0o600))
	replayer := &cassette.Replayer{Path: path, Match: r.Match}
	player := &standin.Player{
		Cassette: standin.Cassette{Tape: exchange.TapeOf(replayer), Execution: &exchange.Execution{Masker: masking.New(masking.Rules{})}},
		Trouble:  func(error) {}, // the caller has the error
	}
	r.check(player.Load(path))

	ours, theirs := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- standin.ServeStdio(context.Background(), player, ours, ours) }()
	r.t.Cleanup(func() {
		theirs.Close()
		<-served
		replayer.Close()
	})
	client := mcp.NewClient(&mcp.Implementation{Name: "mcptest", Version: "1"}, nil)
	session, err := client.Connect(r.t.Context(), &mcp.IOTransport{Reader: theirs, Writer: theirs}, nil)
	r.check(err)
	r.t.Cleanup(func() { session.Close() })
	return session
}

func (r *Recording) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("mcptest: %s: %v", r.path, err)
	}
}
