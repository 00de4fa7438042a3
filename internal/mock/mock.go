// Package mock serves a cassette. It holds no transport, so it cannot forward.
package mock

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/reply"
	"github.com/reprise/reprise/internal/tape"
)

// Options say what a [Server] serves, and how.
type Options struct {
	Path   string // names the cassette
	Replay model.Replay
	Origin string // if not empty, only its lines count
	Mask   masking.Rules

	// BasePath, if not empty, is a start of paths that the lines may lack, as a
	// masked origin hides it. It starts with a slash and ends without one.
	BasePath string

	CORS         bool // let pages of any origin read the answers
	Delay        time.Duration
	RewriteLinks bool
	Limit        int64 // of a request's body, where that is matched

	// Both are required, are called concurrently, and get masked text.
	OnFault func(error)
	Tell    func(string)
}

// A Server answers requests by method, path and query.
type Server struct {
	Options
	matchesBody, cached bool

	loading sync.Mutex
	deck    atomic.Pointer[deck]
}

// Open reads the cassette. Its error is an exchange.Fault.
func Open(options Options) (*Server, error) {
	s := &Server{Options: options, matchesBody: slices.Contains(options.Replay.Match, "body")}
	s.cached = !s.matchesBody && !slices.Contains(options.Replay.Match, "sequence")
	d := openDeck(&s.Options, s.stat())
	if d.err != nil {
		return nil, d.err
	}
	s.deck.Store(d)
	return s, nil
}

// Close releases the cassette.
func (s *Server) Close() { s.deck.Load().close() }

// Watch looks for changes to the cassette until ctx ends. A request that is not
// answered from the cache looks for itself.
func (s *Server) Watch(ctx context.Context) {
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-tick:
			s.current()
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) stat() os.FileInfo {
	info, _ := os.Stat(tape.Path(s.Path)) // opening it gives the reason
	return info
}

// current returns the deck of the file as it is now.
func (s *Server) current() *deck {
	if d := s.deck.Load(); d.isOf(s.stat()) {
		return d
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	old, info := s.deck.Load(), s.stat()
	if old.isOf(info) {
		return old
	}
	d := openDeck(&s.Options, info)
	s.deck.Store(d)
	old.close()
	if d.err != nil {
		s.OnFault(d.err)
	} else {
		s.Tell("reloaded " + tape.Path(s.Path))
	}
	return d
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.CORS && allowOrigin(w, r) {
		return
	}
	ready, err := s.find(r)
	if s.Delay > 0 {
		select {
		case <-time.After(s.Delay):
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
	if err != nil {
		s.OnFault(err)
		reply.Fail(w, err)
		return
	}
	ready.Send(w)
}

func (s *Server) find(r *http.Request) (ready *reply.Reply, err error) {
	var body []byte
	if s.matchesBody {
		body, err = content.Read(r.Body, content.Encoding(r.Header), r.ContentLength, s.Limit)
	} else if r.ContentLength != 0 {
		_, err = io.Copy(io.Discard, r.Body) // a client that is still sending would not see the answer
	}
	if _, tooLarge := errors.AsType[*content.TooLargeError](err); tooLarge {
		return nil, err
	} else if err != nil {
		return nil, errors.New("the body of a request is malformed or cut short")
	}
	asked := request{r.Method, r.Host, listen.Target(r)}
	if ready := s.deck.Load().cache.get(asked); ready != nil {
		return ready, nil
	}
	header := r.Header.Clone()
	header.Del("Content-Encoding")
	for {
		d := s.current()
		method, answer, err := d.answer(asked, header, body)
		if below, ok := s.belowBase(asked); ok && exchange.IsMiss(err) {
			method, answer, err = d.answer(below, header, body)
		}
		if errors.Is(err, errClosed) && d != s.deck.Load() {
			continue
		} else if err != nil {
			return nil, err
		}
		ready = s.prepare(reply.New(method, answer), d.origins, "http://"+r.Host)
		if s.cached {
			d.cache.put(asked, ready)
		}
		return ready, nil
	}
}

// belowBase returns the request without BasePath, if it starts with that.
func (s *Server) belowBase(asked request) (request, bool) {
	rest, ok := strings.CutPrefix(asked.target, s.BasePath)
	if rest == "" || rest[0] == '?' {
		rest = "/" + rest
	}
	asked.target = rest
	return asked, ok && s.BasePath != "" && rest[0] == '/'
}

func (s *Server) prepare(ready *reply.Reply, origins []string, self string) *reply.Reply {
	maps.DeleteFunc(ready.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Access-Control-") })
	if s.CORS {
		ready.Header.Set("Access-Control-Expose-Headers", strings.Join(slices.Sorted(maps.Keys(ready.Header)), ", "))
	}
	reply.AdoptCookies(ready.Header, "")
	if s.RewriteLinks {
		reply.Links{From: origins, To: self}.Rewrite(ready)
	}
	// No client could follow a link to a masked origin.
	if location := ready.Header.Get("Location"); maskedOrigin(location) != "" {
		ready.Header.Set("Location", self+location[len(maskedOrigin(location)):])
	}
	return ready
}

// allowOrigin lets the page that asks read the answer. It reports whether the
// request was a preflight, which it has then answered.
func allowOrigin(w http.ResponseWriter, r *http.Request) (done bool) {
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Set("Vary", "Origin")
	if origin == "" {
		header.Set("Access-Control-Allow-Origin", "*")
		return false
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Allow-Credentials", "true")
	if r.Method != http.MethodOptions || r.Header["Access-Control-Request-Method"] == nil {
		return false
	}
	header["Access-Control-Allow-Methods"] = r.Header["Access-Control-Request-Method"]
	header["Access-Control-Allow-Headers"] = r.Header["Access-Control-Request-Headers"]
	w.WriteHeader(http.StatusNoContent)
	return true
}

var errClosed = &exchange.Error{Code: exchange.CodeUnreadable, Message: "the mock has stopped"}
