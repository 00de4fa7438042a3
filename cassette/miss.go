package cassette

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/weburl"
)

// A MissError is returned by [Replayer.RoundTrip] when no line matches.
// Its fields are already masked.
type MissError struct {
	File    string   // cassette searched
	Request string   // method and URL asked for
	Nearest string   // closest recorded request; "" if the cassette is empty
	Line    int      // of Nearest in File
	Others  []string // the next closest, if any
	Differs []string // parts that differ, such as `query page: recorded "2", asked "3"`
}

func (e *MissError) Error() string {
	fault := e.fault()
	return strings.Join(append([]string{fault.Message}, fault.Details...), "\n  ")
}

// Unwrap returns the miss in the form in which a runner reports it.
func (e *MissError) Unwrap() error { return e.fault() }

func (e *MissError) fault() *exchange.Error {
	details := []string{e.File + " is empty"}
	if e.Nearest != "" {
		details = []string{fmt.Sprintf("nearest: %s (%s:%d)", e.Nearest, e.File, e.Line)}
	}
	for _, part := range e.Differs {
		details = append(details, "differs: "+part)
	}
	return &exchange.Error{Code: exchange.CodeMiss, Message: "nothing recorded for " + e.Request, Details: details}
}

const maxDifferences = 5

func (s *session) miss(call *exchange.Call, q *query) error {
	asked := tape.Key(q.masked.Method, q.masked.URL)
	miss := &MissError{File: s.Path, Request: asked}
	if probe := s.execution.Probe; probe.Sequence || probe.Body || probe.Newest || call.Brief {
		return miss // nobody reads it, and the search for the nearest line takes in the whole cassette
	}
	var line *tape.Line
	var nearest []int32
	if s.match.mcp {
		nearest = s.nearestCall(q)
	} else {
		nearest = s.nearest(call.Step, asked)
	}
	for _, i := range nearest {
		near, err := s.Line(i)
		if err != nil {
			return err
		}
		// The cassette may hold in clear what is a secret now.
		// A fork, so that its masks take no names from the execution's own secrets.
		masker := s.execution.Masker.Fork()
		near.Adopt(masker)
		near.Scrub(masker)
		if key := tape.Key(near.Method, near.URL); line == nil {
			line, miss.Nearest = near, key
			miss.File, miss.Line = s.Place(i)
		} else {
			miss.Others = append(miss.Others, key)
		}
	}
	if line == nil {
		return miss
	}
	miss.Differs = s.match.keyDifferences(line, q.masked)
	if s.match.Body {
		noun := "body "
		if line.Request != nil && exchange.IsMultipart(line.Request.Headers["content-type"]) {
			noun = "part "
		} else if s.match.mcp {
			noun = "params "
		}
		for _, change := range s.match.bodyChanges(line, q.bodies[0]) {
			miss.Differs = append(miss.Differs, difference(noun+change.Path, change))
		}
	}
	if extra := len(miss.Differs) - maxDifferences; extra > 0 {
		miss.Differs = append(miss.Differs[:maxDifferences], fmt.Sprintf("%d more", extra))
	}
	return miss
}

// nearest returns up to three lines with the keys most like key: the step's own
// if it has any, and first those that differ only in their query or body.
func (s *session) nearest(step, key string) []int32 {
	type near struct {
		line  int32
		score int
	}
	var best []near
	if s.match.anyOrigin {
		key = s.match.key(key)
	}
	base, _, _ := strings.Cut(key, "?")
	consider := func(i int32) {
		recorded := s.Entries[i].Key
		if s.match.anyOrigin {
			method, url := s.Entries[i].Request()
			_, path, query := weburl.Split(url)
			recorded = method + " " + path + "?" + query
		}
		score := 2 * sharedEnds(recorded, key)
		if rest, ok := strings.CutPrefix(recorded, base); ok && (rest == "" || rest[0] == '?') {
			score += 4 * len(key)
		}
		if len(recorded) == len(key) {
			score++
		}
		at := len(best)
		for at > 0 && score > best[at-1].score {
			at--
		}
		if at < 3 && !slices.ContainsFunc(best, func(n near) bool { return s.Entries[n.line].Key == s.Entries[i].Key }) {
			best = slices.Insert(best, at, near{i, score})
			best = best[:min(len(best), 3)]
		}
	}
	for _, i := range s.own[step] {
		consider(i)
	}
	if len(best) == 0 {
		for i := range s.Entries {
			consider(int32(i))
		}
	}
	lines := make([]int32, len(best))
	for i, n := range best {
		lines[i] = n.line
	}
	return lines
}

// sharedEnds counts the bytes that a and b share at their starts and their ends.
func sharedEnds(a, b string) int {
	shorter := min(len(a), len(b))
	start, end := 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

func (m Match) keyDifferences(line *tape.Line, asked exchange.Request) []string {
	if m.mcp {
		return mcpDifferences(line, asked)
	}
	if line.Request == nil {
		asked.URL = klausKey(asked.URL)
	}
	var parts []string
	compare := func(part, recorded, asked string) {
		if recorded != asked {
			parts = append(parts, difference(part, diff.Change{Kind: diff.Changed, Old: recorded, New: asked}))
		}
	}
	origin, path, query := weburl.Split(line.URL)
	askedOrigin, askedPath, askedQuery := weburl.Split(asked.URL)
	compare("method", line.Method, asked.Method)
	if !m.anyOrigin {
		compare("origin", origin, askedOrigin)
	}
	compare("path", path, askedPath)
	ignored := diff.Options{SkipKey: func(name string) bool { return slices.Contains(m.IgnoreQuery, name) }}
	for _, change := range diff.Values(formValue(query), formValue(askedQuery), ignored) {
		parts = append(parts, difference("query "+strings.TrimPrefix(strings.TrimPrefix(change.Path, "$"), "."), change))
	}
	switch {
	case len(parts) > 0 || m.key(line.URL) == m.key(asked.URL):
	case query != askedQuery:
		parts = append(parts, "only the order or spelling of the query; the match rule sorted-query allows that")
	default:
		parts = append(parts, "only the spelling of the URL")
	}
	return parts
}

func difference(part string, change diff.Change) string {
	show := func(value any, present bool) string {
		if !present {
			return "nothing"
		}
		return printable.Cut(jsonv.Compact(value), 200)
	}
	return fmt.Sprintf("%s: recorded %s, asked %s", part, show(change.Old, change.Kind != diff.Added), show(change.New, change.Kind != diff.Removed))
}
