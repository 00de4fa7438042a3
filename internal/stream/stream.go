// Package stream reads and writes the two framings of an endless body:
// server-sent events, and JSON lines.
package stream

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
)

// An Event is one server-sent event. A JSON line is an Event with only Data.
type Event struct {
	Event string `json:"event,omitempty"`
	ID    string `json:"id,omitempty"`
	Data  string `json:"data"`
}

// Is reports whether contentType promises a stream.
func Is(contentType string) bool {
	return hasAny(contentType, "text/event-stream", "ndjson", "jsonl", "stream+json")
}

// byLine reports whether a stream of this type has one item a line. Many such
// APIs say only application/json.
func byLine(contentType string) bool { return hasAny(contentType, "json") }

func hasAny(contentType string, hints ...string) bool {
	contentType = strings.ToLower(contentType)
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(contentType, hint) })
}

// Read returns the first limit events of r, and with an error those before it.
// The result is never nil. Unlike a browser, it gives each event only its own
// id and type, as flows expect, which is why no SSE library does this.
func Read(r io.Reader, contentType string, limit int) ([]Event, error) {
	events := []Event{}
	if limit <= 0 {
		return events, nil
	}
	err := Each(r, contentType, math.MaxInt, func(e Event) bool {
		events = append(events, e)
		return len(events) < limit
	})
	return events, err
}

// Each hands each event of r to yield as it comes, until that returns false.
// A line may have maxLine bytes.
func Each(r io.Reader, contentType string, maxLine int, yield func(Event) bool) error {
	source := &endAware{Reader: r}
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines(source))

	var event Event
	var data []string
	jsonLines := byLine(contentType)
	for first := true; lines.Scan(); first = false {
		line := strings.ToValidUTF8(lines.Text(), "\uFFFD")
		if first {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		field, value, _ := strings.Cut(line, ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case jsonLines:
			if strings.TrimSpace(line) != "" && !yield(Event{Data: line}) {
				return nil
			}
		case line == "":
			if event.Data = strings.Join(data, "\n"); data != nil && !yield(event) {
				return nil
			}
			event, data = Event{}, nil
		case field == "data":
			data = append(data, value)
		case field == "event":
			event.Event = value
		case field == "id":
			event.ID = value
		}
	}
	return lines.Err()
}

// endAware tells a clean end from a cut, which bufio.Scanner's split function cannot.
type endAware struct {
	io.Reader
	ended bool
}

func (r *endAware) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.ended = err == io.EOF
	return n, err
}

// splitLines ends a line at CR, LF or CRLF, without waiting to see what follows a CR.
func splitLines(source *endAware) bufio.SplitFunc {
	afterCR, searched := false, 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
			afterCR, searched = data[from+i] == '\r', 0
			return from + i + 1, data[start : from+i], nil
		}
		if atEOF && source.ended && len(data) > start {
			searched = 0
			return len(data), data[start:], nil
		}
		searched = len(data)
		return 0, nil, nil
	}
}

// Encode writes events in the framing that contentType calls for.
func Encode(events []Event, contentType string) []byte {
	var out bytes.Buffer
	for _, e := range events {
		if byLine(contentType) {
			out.WriteString(e.Data + "\n")
			continue
		}
		if e.Event != "" {
			out.WriteString("event: " + e.Event + "\n")
		}
		if e.ID != "" {
			out.WriteString("id: " + e.ID + "\n")
		}
		out.WriteString("data: " + strings.ReplaceAll(e.Data, "\n", "\ndata: ") + "\n\n")
	}
	return out.Bytes()
}
