package model

import (
	"time"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/source"
)

// ByText is the selector of a record's field that takes the item itself: its
// text, or with Attr one of its attributes.
const ByText SelectorKind = "text"

// An Emit turns an answer into records.
type Emit struct {
	Type   string
	Each   *Capture // without a name; nil makes the whole answer the one item
	Fields []*Capture
}

// A Snapshot compares an answer with a stored baseline.
type Snapshot struct {
	Name    string
	Include []string // of "status", "headers" and "body"
	Headers []string // in lower case
	Ignore  []*jsonpath.Path
	At      source.Location
}

// A Visit opens a page in a browser.
type Visit struct {
	URL     Text
	WaitFor *Text // nil waits for a quiet network
	Clicks  []Click
	Scrolls int
	Timeout time.Duration
}

// A Click clicks an element, and again while it is there, Max times at most.
type Click struct {
	CSS Text
	Max int
}

func (l *exprList) visit(v *Visit) {
	if v == nil {
		return
	}
	l.texts(&v.URL, v.WaitFor)
	for i := range v.Clicks {
		l.texts(&v.Clicks[i].CSS)
	}
}

func (l *exprList) emits(emits []*Emit) {
	for _, emit := range emits {
		if emit.Each != nil {
			l.selector(emit.Each.Select)
		}
		for _, field := range emit.Fields {
			l.selector(field.Select)
		}
	}
}
