package exchange

import (
	"context"
	"net/http"
)

// A visit's kind, and what stands as its method.
const (
	KindVisit   = "visit"
	MethodVisit = "VISIT"
)

// A Fetch is one fetch or XHR exchange that a page made.
type Fetch struct {
	URL    string `json:"url"`
	Method string `json:"method"`
	Status int    `json:"status"`
	Body   string `json:"body"` // of the response; "" if it is not text
}

// A Visit is what a browser is asked to do.
type Visit struct {
	URL      string
	Cookie   string // as in the header
	WaitFor  string // a CSS selector; "" waits for a quiet network
	Clicks   []Click
	Scrolls  int
	MaxBytes int64 // of the document and the fetched bodies together

	// Allow is asked about each request, besides the transport's own guard. A
	// WebSocket's method is [MethodWebSocket].
	Allow func(method string, header http.Header) error

	// Sent and Received hear of what the visit's answer leaves out, and may yet
	// hold credentials; Warn, of what was refused or left undone. No text is
	// masked. Calls may overlap.
	Sent     func(Request)
	Received func(*Answer)
	Warn     func(message string)
}

// A Click clicks an element, and again while it is there, Max times at most.
type Click struct {
	CSS string
	Max int
}

// A Browser makes a visit. The answer's Text is the settled document.
type Browser func(context.Context, Visit) (*Answer, error)

// The codes of a browser's faults.
const (
	CodeNoBrowser = "browser.absent"
	CodeCrashed   = "browser.crashed"
	CodeUnsettled = "browser.unsettled"
	CodePage      = "browser.page"
)
