package browser

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
)

// traffic is what the browser has told of a page's document and its fetches.
type traffic struct {
	mu       sync.Mutex
	document *network.Response
	fetches  []*fetch // in the order that the page made them
	byID     map[network.RequestID]*fetch
	bytes    int64
}

type fetch struct {
	exchange.Fetch
	read  func() // gets the body from the browser, once
	ended bool
	cut   bool // its body broke off
}

func (t *tab) watch() error {
	t.traffic.byID = map[network.RequestID]*fetch{}
	mainFrame := cdp.FrameID(chromedp.FromContext(t.ctx).Target.TargetID)
	if err := chromedp.Listen(t.ctx, func(event any) { t.hear(event, mainFrame) }); err != nil {
		return err
	}
	room := min(2*t.MaxBytes+1<<20, 1<<30) // the browser counts text in UTF-16
	_, err := chromedp.Call(t.ctx, network.Enable, network.EnableParams{MaxTotalBufferSize: &room, MaxResourceBufferSize: &room})
	return err
}

// hear runs in the loop that reads the browser's messages, so it must not wait for one.
func (t *tab) hear(event any, mainFrame cdp.FrameID) {
	t.traffic.mu.Lock()
	defer t.traffic.mu.Unlock()
	switch e := event.(type) {
	case *inspector.EventTargetCrashed:
		t.fail(errCrashed())
	case *page.EventJavascriptDialogOpening:
		go chromedp.Call(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) //nolint:errcheck // the page then never settles
	case *network.EventRequestWillBeSent:
		isFetch := e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeXHR
		if isFetch && t.traffic.byID[e.RequestID] == nil && strings.HasPrefix(e.Request.URL, "http") {
			f := &fetch{Fetch: exchange.Fetch{URL: e.Request.URL, Method: e.Request.Method}}
			f.read = sync.OnceFunc(func() { t.readBody(e.RequestID, f) })
			t.traffic.byID[e.RequestID], t.traffic.fetches = f, append(t.traffic.fetches, f)
		}
	case *network.EventResponseReceived:
		failure := t.gate.failure(headerOf(e.Response.Headers))
		if e.Type == network.ResourceTypeDocument && e.FrameID == mainFrame {
			if t.traffic.document = e.Response; failure != nil {
				t.fail(failure)
			}
		} else if f := t.traffic.byID[e.RequestID]; f != nil && failure == nil {
			f.Status = int(e.Response.Status)
		}
	case *network.EventLoadingFinished:
		if f := t.traffic.byID[e.RequestID]; f != nil {
			f.ended = true
			go f.read() // before the page moves on, and the browser forgets it
		}
	case *network.EventLoadingFailed:
		if f := t.traffic.byID[e.RequestID]; f != nil {
			f.ended, f.cut = true, !e.Canceled // the browser cancels an answer that has no body
		}
	case *network.EventWebSocketFrameSent:
		t.hearFrame(e.Response)
	case *network.EventWebSocketFrameReceived:
		t.hearFrame(e.Response)
	}
}

func (t *tab) hearFrame(frame *network.WebSocketFrame) {
	if text, exact := content.Text(frame.PayloadData, ""); exact {
		t.Received(&exchange.Answer{Text: text})
	}
}

// awaitBodies gives the fetches that have been answered a while to get their bodies.
func (t *tab) awaitBodies() error {
	coming := func() bool {
		t.traffic.mu.Lock()
		defer t.traffic.mu.Unlock()
		return slices.ContainsFunc(t.traffic.fetches, func(f *fetch) bool { return f.Status != 0 && !f.ended })
	}
	t.awaited = "the body of a fetch was still coming"
	for started := time.Now(); coming() && !t.gate.quietFor(quietTime) && time.Since(started) < patience; {
		if err := t.pause(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tab) readBody(id network.RequestID, f *fetch) {
	// There is none if the answer had none, or is still coming.
	result, _ := chromedp.Call(t.ctx, network.GetResponseBody, network.GetResponseBodyParams{RequestID: id})
	t.traffic.mu.Lock()
	defer t.traffic.mu.Unlock()
	if text, exact := content.Text(result.Body, ""); exact {
		f.Body = text
	}
	if t.traffic.bytes += int64(len(f.Body)); t.traffic.bytes > t.MaxBytes {
		t.fail(&content.TooLargeError{Limit: t.MaxBytes})
	}
}

func headerOf(headers network.Headers) http.Header {
	header := http.Header{}
	for name, values := range headers {
		header[http.CanonicalHeaderKey(name)] = strings.Split(fmt.Sprint(values), "\n")
	}
	return header
}

// answer describes the document as it now is, and the fetches that were answered.
func (t *tab) answer(document string) (*exchange.Answer, error) {
	t.traffic.mu.Lock()
	fetches, response := slices.Clone(t.traffic.fetches), t.traffic.document
	t.traffic.mu.Unlock()
	if response == nil {
		return nil, failure(exchange.CodePage, "the browser shows no document")
	}
	for _, f := range fetches {
		f.read()
	}
	answer := &exchange.Answer{Status: int(response.Status), Header: headerOf(response.Headers), Text: document, Matched: []exchange.Fetch{}}
	for _, name := range []string{"Content-Length", "Content-Encoding", "Transfer-Encoding", "Set-Cookie"} {
		answer.Header.Del(name)
	}
	answer.Header.Set("Content-Type", "text/html; charset=utf-8")
	cookies, err := t.cookies()
	if cookies != nil {
		answer.Header["Set-Cookie"] = cookies
	}

	t.traffic.mu.Lock()
	defer t.traffic.mu.Unlock()
	if t.traffic.bytes+int64(len(document)) > t.MaxBytes {
		t.fail(&content.TooLargeError{Limit: t.MaxBytes})
	}
	for _, f := range fetches {
		if f.Status == 0 {
			continue
		}
		if f.cut || !f.ended && f.Body == "" && !t.gate.quietFor(0) {
			t.Warn(fmt.Sprintf("the body of the page's %s %s did not come whole, so matched lacks it", f.Method, f.URL))
		}
		answer.Matched = append(answer.Matched, f.Fetch)
	}
	return answer, err
}
