// Package jsonpath runs RFC 9535 queries over jsonv values, in document order
// and with exact numbers.
//
// It also takes these habits from klaus: a path without its $; .odd-key and .0;
// .length on an array or string; === and !==.
package jsonpath

import (
	"errors"
	"regexp"
	"slices"
)

// An Error says where and why a path does not compile.
type Error struct {
	Offset  int // in bytes
	Message string
	Hint    string // what to write instead; may be empty
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

// A Path is a compiled query. It is safe for concurrent use.
type Path struct {
	text  string
	query *query
}

// Compile parses a path. Every error is an [*Error].
func Compile(text string) (*Path, error) {
	p := parser{text: text}
	q := p.path()
	if p.err != nil {
		return nil, p.err
	}
	return &Path{text, q}, nil
}

// A path such as $..*..*..* multiplies its own work, so that has limits.
const (
	mostMatches = 10_000_000
	mostVisits  = 100_000_000
)

var errTooMuch = errors.New("the path passes the limit of 10,000,000 matches or 100,000,000 visits to values; make it narrower")

// Select returns the value that the path names. A path that can match many
// gives a list, even of one. No match is not found.
func (p *Path) Select(v any) (value any, found bool, err error) {
	if p.query.singular {
		value, found = walk(p.query.segments, v)
		return value, found, nil
	}
	e := &evaluation{root: v}
	switch nodes := p.query.run(e, v); {
	case e.spent:
		return nil, false, errTooMuch
	case len(nodes) > 0:
		return nodes, true, nil
	}
	return nil, false, nil
}

// Nodes returns every match, and none past a limit.
func (p *Path) Nodes(v any) []any {
	return p.query.run(&evaluation{root: v}, v)
}

// LastName returns the last member name in the path outside filters, or "".
// It is "token" for both $.a.token and $.token[0].
func (p *Path) LastName() string {
	for _, segment := range slices.Backward(p.query.segments) {
		for _, s := range slices.Backward(segment.selectors) {
			if m, ok := s.(member); ok && !m.isIndex {
				return m.name
			}
		}
	}
	return ""
}

// String returns the path as written.
func (p *Path) String() string { return p.text }

// An evaluation is one run of a path over one document. It keeps what is the
// same for every node that a filter visits.
type evaluation struct {
	root     any
	visits   int
	spent    bool // a limit is passed
	fromRoot map[*query][]any
	patterns map[pattern]*regexp.Regexp
}
