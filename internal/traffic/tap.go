package traffic

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/shape"
)

// maxRequestBytes is how much of a request is masked before it is cut.
const maxRequestBytes = 1 << 20

// A Tap is a transport that notes the API requests that pass through it.
// It is safe for concurrent use after Open.
type Tap struct {
	Live     http.RoundTripper
	Upstream *url.URL               // its path is left out of each entry's
	Keeps    func(path string) bool // chooses among the API requests
	Config   config.Drift
	Masker   *masking.Masker
	Warn     func(string)
	OnNote   func(*Entry) // hears of each entry, masked

	log      log
	warnOnce sync.Once
	mu       sync.Mutex
	callers  map[string]func() caller // by a hash of their credentials
}

// Open makes sure that the traffic file can be written.
func (t *Tap) Open(stateDir string) error {
	t.callers = map[string]func() caller{}
	return t.log.open(stateDir, t.Masker, t.Warn)
}

// Close masks in the file what has been learnt since its last line.
func (t *Tap) Close() error { return t.log.rescrub() }

// RoundTrip notes a request when its answer has been read to the end.
func (t *Tap) RoundTrip(request *http.Request) (*http.Response, error) {
	base := strings.TrimSuffix(t.Upstream.Path, "/")
	path := strings.TrimPrefix(request.URL.Path, base)
	preflight := request.Method == http.MethodOptions && request.Header.Get("Access-Control-Request-Method") != ""
	asset := (request.Method == http.MethodGet || request.Method == http.MethodHead) && isAsset(path, "")
	if request.Header.Get(destination.ReplayHeader) != "" || preflight || asset || !t.Keeps(path) {
		return t.Live.RoundTrip(request)
	}
	who, started := t.callerOf(request), time.Now()
	sent := &copier{limit: maxRequestBytes, whole: true}
	if request = request.Clone(request.Context()); request.Method == http.MethodGet {
		request.Header.Del("If-None-Match") // a 304 has no shape
		request.Header.Del("If-Modified-Since")
	}
	if request.Body != nil && request.Body != http.NoBody {
		sent.ReadCloser, sent.whole = request.Body, false
		request.Body, request.GetBody = sent, nil
	}
	response, err := t.Live.RoundTrip(request)
	if UnderAuth(path, t.Config.AuthPaths) {
		t.forgetCallers()
	}
	if err != nil || !isAPI(request, response) {
		return response, err
	}
	// The proxy may edit the response while its body is read.
	head := &http.Response{StatusCode: response.StatusCode, Header: response.Header.Clone()}
	note := func(received []byte) {
		entry := t.newEntry(request, sent, head, received)
		err := t.log.rescrub()
		if entry != nil {
			entry.Time, entry.User, entry.UnknownUser = started.UTC().Format("2006-01-02T15:04:05.000Z"), who.user, who.unknown
			err = errors.Join(err, t.log.add(entry))
		}
		if err != nil {
			t.Warn("a request was not noted: " + err.Error())
		} else if entry != nil {
			t.OnNote(entry)
		}
	}
	if response.Body == http.NoBody {
		note(nil)
	} else {
		response.Body = &copier{ReadCloser: response.Body, limit: destination.MaxResponseBytes, atEnd: note}
	}
	return response, nil
}

// isAPI leaves out pages and their parts, and streams, which have no end to wait for.
func isAPI(request *http.Request, response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	page := request.Method == http.MethodGet && response.StatusCode == http.StatusOK && strings.Contains(contentType, "text/html")
	stream := response.StatusCode == http.StatusSwitchingProtocols || strings.Contains(contentType, "text/event-stream")
	return !page && !stream && !isAsset("", contentType)
}

// newEntry returns nil if the answer cannot be read.
func (t *Tap) newEntry(request *http.Request, sent *copier, response *http.Response, received []byte) *Entry {
	if len(received) > 0 {
		var err error
		if received, err = content.Read(bytes.NewReader(received), content.Encoding(response.Header), -1, destination.MaxResponseBytes); err != nil {
			return nil
		}
	}
	raw, whole := sent.copied()
	body, err := exchange.Decompress(raw, request.Header)
	if err != nil {
		body = []byte(Redacted)
	}
	target := strings.TrimPrefix(request.URL.RequestURI(), strings.TrimSuffix(t.Upstream.EscapedPath(), "/"))
	answer := exchange.NewAnswer(response, received)
	asked := exchange.Seal(t.Masker, exchange.NewRequest(request.Method, target, request.Header, body), answer, nil).Request
	e := &Entry{
		ID: strings.ReplaceAll(uuid.NewString(), "-", "")[:12], Method: asked.Method, Path: asked.URL, Route: Route(asked.URL),
		Status: answer.Status, Shape: Value{shape.OfAnswer(answer, t.Masker.Hunt)},
		ContentType: asked.Header.Get("Content-Type"), Accept: asked.Header.Get("Accept"),
	}
	e.Body.Any, e.BodyCut = keptBody(asked)
	e.BodyCut = e.BodyCut || !whole && int64(len(raw)) != request.ContentLength
	return e
}

// A copier keeps the start of what is read through it.
type copier struct {
	io.ReadCloser
	limit int
	atEnd func([]byte) // if not nil, gets a whole body that is within the limit

	mu          sync.Mutex // a transport may still be sending when the answer has come
	data        []byte
	over, whole bool
}

func (c *copier) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := min(n, c.limit-len(c.data))
	c.data, c.over = append(c.data, p[:kept]...), c.over || kept < n
	if errors.Is(err, io.EOF) && !c.over && !c.whole {
		if c.whole = true; c.atEnd != nil {
			c.atEnd(c.data)
		}
	}
	return n, err
}

func (c *copier) copied() (data []byte, whole bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.data, c.whole
}
