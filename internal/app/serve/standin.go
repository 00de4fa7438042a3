package serve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/mcp/link"
	"github.com/reprise/reprise/internal/mcp/standin"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// StandInOptions are the flags of mcp record and mcp replay.
type StandInOptions struct {
	Taping
	Scrub       []string
	PassThrough bool

	// The real server is a Command, a URL, or else the config's Server.
	Command, Environ []string
	URL, Server      string

	Address *listen.Address // nil means stdio
	Stdin   io.Reader
	JSON    bool
}

// StandIn records or replays an MCP server, until its client leaves or ctx ends.
// Its error is an [exchange.Fault] if a call got no proper answer.
func StandIn(ctx context.Context, system app.System, o StandInOptions) error {
	w, err := app.Open(system, cmp.Or(o.Record, o.Replay), nil)
	if err != nil {
		return err
	}
	if o.Server != "" && !config.IsServerName(o.Server) {
		return app.Usagef("--server takes a name of letters, digits, dots, hyphens and underscores")
	}
	for _, field := range o.Scrub {
		if err := exchange.CheckScrubField(field); err != nil {
			return app.Usagef("%v", err)
		}
	}
	w.AddSecrets(o.Secrets, o.Record != "")
	var upstream link.Dialer
	if o.Record != "" || o.PassThrough {
		if upstream, err = dialerFor(w, o); err != nil {
			return err
		}
	}
	recording := standin.Cassette{Server: o.Server, Execution: &exchange.Execution{
		Masker: w.Masker, Replay: model.Replay{Match: o.Match}.Over(w.Config.Replay), ScrubFields: append(o.Scrub, w.Config.MCP.ScrubFields...),
	}}
	trouble := &troubles{Workspace: w}
	if o.Record != "" {
		// Calls are cued, and never sent through it.
		recorder := &cassette.Recorder{Path: o.Record, Transport: app.NotSending{}, Warn: w.Warn}
		if err := recorder.Open(); err != nil {
			return err
		}
		recording.Tape = exchange.TapeOf(recorder)
		err = serveClients(ctx, w, o, "recording into", &standin.Recorder{Cassette: recording, Upstream: upstream, Trouble: trouble.tell})
		return cmp.Or(recorder.Close(), err, trouble.err())
	}
	replayer := &cassette.Replayer{Path: o.Replay, Warn: w.Warn}
	defer replayer.Close()
	recording.Tape = exchange.TapeOf(replayer)
	player := &standin.Player{Cassette: recording, Fallback: upstream, Trouble: trouble.tell}
	defer player.Close()
	if err := player.Load(o.Replay); err != nil {
		return err
	}
	return cmp.Or(serveClients(ctx, w, o, "replaying", player), trouble.err())
}

// dialerFor returns the way to the real server.
func dialerFor(w *app.Workspace, o StandInOptions) (_ link.Dialer, err error) {
	s := link.Settings{
		Masker: w.Masker, LookupEnv: w.LookupEnv, UserAgent: "reprise/" + w.Version,
		MaxBytes: int(bodyLimit(w)), Stderr: w.Tell, Listen: o.Record != "",
	}
	if o.Command != nil {
		// The client meant its environment for the server, which so gets all of it.
		for _, variable := range o.Environ {
			name, value, _ := strings.Cut(variable, "=")
			if !filepath.IsAbs(value) && link.IsCredential(w.Masker, name, value) {
				link.LearnEnv(w.Masker, name, value)
			}
		}
		for _, name := range o.Secrets {
			link.LearnEnv(w.Masker, name, w.Getenv(name))
		}
		return s.Command(o.Command, o.Environ, ""), nil
	}
	if s.Transport, err = w.LiveTransport(); err != nil {
		return nil, err
	}
	if o.URL != "" {
		return s.Endpoint(o.URL, http.Header{}), nil
	}
	declared := w.Config.MCP.Servers[o.Server]
	if declared == nil {
		message, hint := w.UnknownServer(o.Server)
		return nil, app.Usagef("%s; %s", message, hint)
	}
	var problems source.Problems
	dialer := s.Declared(declared, func(t model.Text) string {
		text, err := t.String(func(e *template.Expr) (any, error) { return e.Eval(w.EnvScope()) })
		if err != nil {
			problems = append(problems, source.Problem{Location: t.At, Message: err.Error()})
		}
		return text
	})
	return dialer, w.Masked(problems.Err())
}

func serveClients(ctx context.Context, w *app.Workspace, o StandInOptions, doing string, server standin.Server) error {
	if o.Address == nil {
		return standin.ServeStdio(ctx, server, o.Stdin, w.Stdout)
	}
	socket, err := w.Listen(*o.Address)
	if err != nil {
		return err
	}
	defer socket.Close()
	socket.URL += "/mcp"
	if err := announce(w, socket, doing, cmp.Or(o.Record, o.Replay), o.JSON); err != nil {
		return err
	}
	handler := &standin.Handler{Server: server}
	defer handler.Close()
	return listen.Serve(ctx, socket, socket.CheckHost(handler))
}

// troubles reports faults as they happen, and sums them up.
type troubles struct {
	*app.Workspace
	mu             sync.Mutex
	misses, others int
}

func (t *troubles) tell(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, missed := errors.AsType[*cassette.MissError](err); missed {
		t.misses++
	} else {
		t.others++
	}
	tellFault(t.Workspace, err, "a mask came from a recorded answer; record this call too")
}

func (t *troubles) err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.misses > 0:
		return &exchange.Error{Code: exchange.CodeMiss, Message: app.Count(t.misses, "call was", "calls were") + " not recorded; add to the recording with reprise mcp record"}
	case t.others > 0:
		return &exchange.Error{Code: link.CodeServer, Message: app.Count(t.others, "fault", "faults") + ", shown above; every recorded answer is kept"}
	}
	return nil
}
