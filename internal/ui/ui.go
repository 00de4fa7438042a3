// Package ui serves the pages of the ui command, and the jobs of package app as
// the JSON that they read. The pages are the plain files in assets.
package ui

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"runtime"
	"sync"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/listen"
)

//go:embed assets
var embedded embed.FS

// actor is the name that history and the audit log give the UI's user.
const actor = "ui"

// Options are the flags of the ui command.
type Options struct {
	listen.Address
	Open bool // start a browser
	JSON bool
}

type server struct {
	system   app.System
	pager    *cassettes.Pager
	lifetime context.Context
	busy     sync.RWMutex // each job holds it for reading
	reviews  sync.Map     // of *review, by id
	offers   sync.Map     // of offer, by id
	resends  sync.WaitGroup
}

// Serve runs the UI until ctx ends, and then waits for the jobs under way to
// stop. The system must be confined.
func Serve(ctx context.Context, system app.System, o Options) error {
	socket, err := listen.Open(o.Address)
	if err != nil {
		return app.Usagef("%v; choose another --port or --host", err)
	}
	defer socket.Close()
	if socket.Public {
		fmt.Fprintf(system.Stderr, "warning: listening on %s, which other machines may reach; the token travels unencrypted\n", o.Host)
	}
	door := newGate(socket.Addr())
	link, format := socket.URL+"/?token="+door.token, "the UI is at %s\n"
	if o.JSON {
		format = "{\"url\":%q}\n"
	}
	if _, err := fmt.Fprintf(system.Stdout, format, link); err != nil {
		return err
	}
	if o.Open {
		go openBrowser(system, link)
	}

	ctx, stop := context.WithCancel(ctx)
	s := &server{system: system, pager: &cassettes.Pager{System: system}, lifetime: ctx}
	defer s.pager.Close()
	err = listen.Serve(ctx, socket, socket.CheckHost(door.guard(s.routes())))
	stop()
	s.busy.Lock() // a drift may have a checkpoint to restore
	defer s.busy.Unlock()
	s.resends.Wait()
	return err
}

func (s *server) routes() http.Handler {
	assets, _ := fs.Sub(embedded, "assets") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(assets))
	for pattern, job := range map[string]job{
		"GET /api/project":         s.project,
		"GET /api/flows":           s.flows,
		"GET /api/history":         s.pastRuns,
		"GET /api/history/run":     s.pastRun,
		"GET /api/cassette":        s.cassettePage,
		"GET /api/cassette/line":   s.cassetteLine,
		"GET /api/cassette/scan":   s.scan,
		"GET /api/traffic":         s.traffic,
		"POST /api/traffic/save":   s.saveTest,
		"POST /api/drift":          s.drift,
		"POST /api/drift/confirm":  s.confirmDrift,
		"POST /api/resend/review":  s.review,
		"POST /api/resend/send":    s.settle(true),
		"POST /api/resend/decline": s.settle(false),
		"GET /api/audit":           s.audit,
	} {
		mux.Handle(pattern, job)
	}
	mux.HandleFunc("POST /api/run", s.run)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.busy.RLock()
		defer s.busy.RUnlock()
		mux.ServeHTTP(w, r)
	})
}

func openBrowser(system app.System, link string) {
	opener := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", link)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	if opener.Run() != nil {
		fmt.Fprintln(system.Stderr, "no browser could be started; open that link in one")
	}
}
