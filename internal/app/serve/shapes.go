package serve

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/proxy"
	"github.com/reprise/reprise/internal/traffic"
)

// noteShapes makes relay note what it sends on in the project's traffic file. It returns finish, extended to that file.
func noteShapes(w *app.Workspace, relay *proxy.Relay, finish func(bool) error, upstream *url.URL, o ProxyOptions) (func(bool) error, error) {
	tap := &traffic.Tap{
		Live: relay.Live, Upstream: upstream, Keeps: proxy.Paths(o.Include, o.Exclude),
		Config: w.Config.Drift, Masker: w.Masker.Fork(), Warn: w.Warn,
		OnNote: func(e *traffic.Entry) { w.Tell(notedLine(e)) },
	}
	relay.Live = tap
	return func(passed bool) error { return cmp.Or(finish(passed), tap.Close()) }, tap.Open(w.Project.StateDir)
}

// noTape is the tape of a proxy that notes only shapes.
type noTape struct{}

func (noTape) Begin(*exchange.Execution) *exchange.Memory         { return nil }
func (noTape) Cue(*exchange.Call) error                           { return nil }
func (noTape) End(*exchange.Execution, bool)                      {}
func (noTape) Groups() ([]exchange.Owner, map[string]bool, error) { return nil, nil, nil }

func notedLine(e *traffic.Entry) string {
	line := fmt.Sprintf("noted %s %s %d", e.Method, e.Path, e.Status)
	if e.User != nil {
		line += " as " + e.User.ID
	}
	return line + " [" + e.ID + "]"
}
