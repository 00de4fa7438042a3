package serve

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/mock"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/weburl"
)

// MockOptions are the flags of the mock command.
type MockOptions struct {
	listen.Address
	Cassette           string
	Match, IgnoreQuery []string // nil leaves them to the config
	Sequence           bool     // adds that rule
	Origin, BasePath   string
	CORS, RewriteLinks bool
	Delay              time.Duration
	JSON               bool
}

// Mock serves a cassette until ctx ends.
func Mock(ctx context.Context, system app.System, o MockOptions) error {
	if origin, _, _ := weburl.Split(o.Origin); o.Origin != "" && origin == "" {
		return app.Usagef("--origin needs the start of a recorded URL, such as https://api.example.com or '***env.BASE_URL***'")
	}
	if o.BasePath != "" && (o.BasePath[0] != '/' || strings.ContainsAny(o.BasePath, "?#")) {
		return app.Usagef("--base-path needs the start of a path, such as /api/v1")
	}
	w, err := app.Open(system, o.Cassette, nil)
	if err != nil {
		return err
	}
	rules := model.Replay{Match: o.Match, IgnoreQuery: o.IgnoreQuery}.Over(w.Config.Replay)
	if o.Sequence {
		rules.Match = append([]string{"sequence"}, rules.Match...)
	}
	server, err := mock.Open(mock.Options{
		Path: o.Cassette, Replay: rules, Origin: o.Origin, BasePath: strings.TrimRight(o.BasePath, "/"), Mask: w.Config.Mask,
		CORS: o.CORS, Delay: o.Delay, RewriteLinks: o.RewriteLinks, Limit: bodyLimit(w),
		OnFault: func(err error) { tellFault(w, err, "") }, Tell: w.Tell,
	})
	if err != nil {
		w.Tell("reprise: " + err.Error())
		return app.ErrInvalid
	}
	defer server.Close()
	socket, err := w.Listen(o.Address)
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := announce(w, socket, "serving", o.Cassette, o.JSON); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go server.Watch(ctx)
	return listen.Serve(ctx, socket, socket.CheckHost(server))
}

func bodyLimit(w *app.Workspace) int64 {
	return *cmp.Or(w.Config.HTTP.MaxResponseBytes, new(int64(exchange.MaxBodyBytes)))
}
