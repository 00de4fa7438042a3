// Package serve wires the commands that record and replay other programs: mock,
// proxy, exec, mcp record and mcp replay.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/proxy"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/weburl"
)

// Taping says how another program's traffic meets a cassette.
type Taping struct {
	Record, Replay   string // cassettes; at most one is set
	Refresh, Missing bool
	Match            []string // nil leaves the rules to the config
	Secrets          []string // names of environment variables
}

// ProxyOptions are the flags of the proxy command.
type ProxyOptions struct {
	Taping
	listen.Address
	Upstream         string
	Include, Exclude []string
	RewriteLinks     bool
	Shapes           bool // note requests for drift; Record may then be empty
	JSON             bool
}

// Proxy records what passes between clients and one upstream, until ctx ends.
func Proxy(ctx context.Context, system app.System, o ProxyOptions) error {
	upstream, err := url.Parse(o.Upstream)
	if err != nil || upstream.Hostname() == "" || upstream.Scheme != "http" && upstream.Scheme != "https" ||
		upstream.User != nil || strings.ContainsAny(o.Upstream, "?#") {
		return app.Usagef("--upstream needs an http or https URL with no user and no query, such as https://api.example.com")
	}
	w, err := app.Open(system, o.Record, nil)
	if err != nil {
		return err
	}
	if !w.Config.AllowedHosts.Allows(upstream) {
		return &exchange.Error{Code: guard.CodeAllowedHosts, Message: "the upstream's host is not in guard.allowedHosts"}
	}
	socket, err := w.Listen(o.Address)
	if err != nil {
		return err
	}
	defer socket.Close()
	origin, base, _ := weburl.Split(o.Upstream)
	if strings.Replace(origin, "//localhost:", "//"+listen.Loopback+":", 1) == socket.URL {
		return app.Usagef("--upstream names the proxy itself; choose another --port")
	}
	relay, finish, err := newRelay(w, o.Taping)
	if err == nil && o.Shapes {
		finish, err = noteShapes(w, relay, finish, upstream, o)
	}
	if err != nil {
		return err
	}
	relay.OnFault = func(err error) { tellFault(w, err, "keep the log-in live with --exclude PATH") }
	var saved app.Repeats
	relay.OnSave = func(s exchange.Sealed) {
		saved.Note(s)
		w.Tell(fmt.Sprintf("recorded %s %s %d", s.Request.Method, s.Request.URL, s.Answer.Status))
	}
	records := proxy.Paths(o.Include, o.Exclude)
	if o.Record == "" {
		records = func(string) bool { return false }
	}
	if err = announce(w, socket, "recording into", cmp.Or(o.Record, w.TrafficFile()), o.JSON); err == nil {
		err = listen.Serve(ctx, socket, socket.CheckHost(&proxy.Reverse{
			Relay: relay, Origin: origin, Base: strings.TrimSuffix(base, "/"),
			Records: records, RewriteLinks: o.RewriteLinks,
		}))
	}
	err = cmp.Or(finish(true), err)
	w.WarnOfRepeats(&saved, relay.Execution.Replay.Match)
	return err
}

// announce prints the line for which a script waits before its first request.
func announce(w *app.Workspace, socket *listen.Listener, doing, name string, json bool) error {
	if json {
		return w.PrintJSON(map[string]string{"url": socket.URL, "cassette": tape.Path(name)})
	}
	_, err := fmt.Fprintf(w.Stdout, "%s %s at %s\n", doing, tape.Path(name), socket.URL)
	return err
}

// tellFault says why a request got no answer. Cure is for one that held a mask.
func tellFault(w *app.Workspace, err error, cure string) {
	fault, ok := errors.AsType[exchange.Fault](err)
	if !ok {
		w.Tell(err.Error())
		return
	}
	code, message, details := fault.Fault()
	if code == exchange.CodeBlind {
		details = append(details, cure)
	}
	w.Tell(message)
	for _, detail := range details {
		w.Tell("  " + detail)
	}
}

// newRelay opens the cassette. Finish closes it once the calls under way are
// over; under Refresh, it replaces the old lines only if passed.
func newRelay(w *app.Workspace, t Taping) (relay *proxy.Relay, finish func(passed bool) error, err error) {
	w.AddSecrets(t.Secrets, t.Replay == "" && !t.Missing)
	relay = &proxy.Relay{
		Execution: &exchange.Execution{Masker: w.Masker, Replay: model.Replay{Match: t.Match}.Over(w.Config.Replay)},
		Replays:   t.Missing, Limit: bodyLimit(w), Warn: w.Warn,
	}
	var closeTape func() error
	if t.Replay != "" {
		replayer := &cassette.Replayer{Path: t.Replay, Warn: w.Warn}
		relay.Tape, closeTape = exchange.TapeOf(replayer), replayer.Close
	} else {
		if relay.Live, err = w.LiveTransport(); err != nil {
			return nil, nil, err
		}
		recorder := &cassette.Recorder{Path: t.Record, Transport: relay.Live, Warn: w.Warn}
		if t.Refresh {
			recorder.Mode = cassette.Refresh
		} else if t.Missing {
			recorder.Mode = cassette.Missing
		}
		if relay.Tape, closeTape = exchange.TapeOf(recorder), recorder.Close; t.Record == "" {
			relay.Tape, closeTape = noTape{}, func() error { return nil }
		}
	}
	if _, _, err := relay.Tape.Groups(); err != nil { // which opens it
		return nil, nil, err
	}
	relay.Tape.Begin(relay.Execution)
	return relay, func(passed bool) error {
		relay.Wait()
		relay.Tape.End(relay.Execution, passed)
		return closeTape()
	}, nil
}
