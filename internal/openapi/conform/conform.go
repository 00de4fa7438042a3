// Package conform holds answers to OpenAPI specs, and counts what a run has covered.
package conform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/veil"
	"github.com/reprise/reprise/internal/weburl"
)

// Options are the flags that go with a spec.
type Options struct {
	BaseURL string  // stands for every spec's servers; if it has an origin, other origins match nothing
	Strict  bool    // what cannot be checked is broken, unless a mask is the cause
	Minimum float64 // the percentage of operations that a run must cover
}

// A Checker is safe for concurrent use, and remembers nothing of answers.
type Checker struct {
	Options
	origin     string // of BaseURL
	specs      int
	operations []*operation
	routes     map[string][]route // by method
}

type operation struct {
	*openapi.Operation
	spec    *openapi.Spec
	dialect *dialect
}

func (op *operation) String() string { return op.Method + " " + op.Path }

// New returns a Checker for specs.
func New(specs []*openapi.Spec, options Options) *Checker {
	c := &Checker{Options: options, specs: len(specs), routes: map[string][]route{}}
	c.origin, _, _ = weburl.Split(options.BaseURL)
	for _, spec := range specs {
		first, d := len(c.operations), &dialect{spec: spec}
		for _, op := range spec.Operations {
			c.operations = append(c.operations, &operation{op, spec, d})
		}
		c.addRoutes(c.operations[first:])
	}
	return c
}

// An Exchange is a request and its answer, as they were and as a replay has them.
type Exchange struct {
	Method        string
	URL, ShownURL string
	Real, Shown   *assert.Outcome // on replay, Real is the recording, and URL is not used
	Veil          *veil.Veil
	Recording     bool // fill in [Report.Veiled]
}

// A Report is what a spec says of one answer.
type Report struct {
	Findings []Finding // at least one
	Hit      Hit

	// Veiled are fingerprints for the cassette, of what a replay could not tell
	// from the masks: which operation it was, and that they turn the verdict round.
	Veiled []string
}

// A Finding is one result. Its message quotes no value of the body, but may name its keys.
type Finding struct {
	Verdict assert.Verdict
	Message string
	At      source.Location // in the spec; zero if it has no place for it

	masked bool // it is unknown only for what the cassette leaves out
}

// Check judges one answer.
func (c *Checker) Check(e Exchange) Report {
	var r Report
	masked := c.match(e.Method, newTarget(e.ShownURL, e.Veil))
	m := masked
	if e.Real.Replayed {
		m = c.recorded(e.Real.Veiled, masked)
	} else if actual := newTarget(e.URL, nil); e.URL != e.ShownURL {
		// A variable may hold another base path than the spec's, which only its mask is loose about.
		if m = c.match(e.Method, actual); m.operation == nil && masked.operation != nil && !c.elsewhere(actual) {
			m = match{operation: masked.operation}
		}
		if m.operation != masked.operation || len(masked.rivals) > 0 {
			r.Veiled = append(r.Veiled, m.fingerprint())
		}
	}
	if m.operation == nil {
		r.Findings = []Finding{m.whyNot(e)}
	} else {
		c.judge(&r, m, e)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Message = "openapi: " + f.Message; c.Strict && f.Verdict == assert.Unknown && !f.masked {
			f.Verdict, f.Message = assert.Broken, f.Message+" (--openapi-strict)"
		}
	}
	return r
}

func (c *Checker) judge(r *Report, m match, e Exchange) {
	r.Hit = Hit{m.Operation, m.response(e.Real.Status)}
	turned := fingerprint("verdict")
	if !e.Real.Replayed {
		r.Findings = m.check(e.Real, nil)
		if e.Recording && e.Shown != e.Real {
			if live, replayed := worst(r.Findings), worst(m.check(e.Shown, e.Veil)); live != replayed && replayed != assert.Unknown {
				r.Veiled = append(r.Veiled, turned)
			}
		}
		return
	}
	r.Findings = m.check(e.Real, e.Veil)
	if slices.Contains(e.Real.Veiled, turned) {
		r.Findings = []Finding{{assert.Unknown, fmt.Sprintf("%s: a mask hides what decides the check", m), place(m.Node), true}}
	}
	for _, rival := range m.rivals {
		if worst(r.Findings) == assert.Broken && worst(rival.check(e.Real, e.Veil)) != assert.Broken {
			r.Hit, r.Findings = Hit{}, []Finding{{assert.Unknown, fmt.Sprintf("the answer does not fit %s, but a mask hides whether it is that of %s", m, rival), place(m.Node), true}}
		}
	}
}

// recorded returns the match that a recording has noted, or else the one that the masks allow.
func (c *Checker) recorded(veiled []string, masked match) match {
	if len(veiled) == 0 {
		return masked
	}
	if slices.Contains(veiled, match{}.fingerprint()) && masked.operation != nil {
		return match{}
	}
	for _, op := range c.operations {
		if m := (match{operation: op}); slices.Contains(veiled, m.fingerprint()) {
			return m
		}
	}
	return masked
}

func (m match) fingerprint() string {
	if m.operation == nil {
		return fingerprint("no operation")
	}
	return fingerprint(m.spec.Title + "\x00" + m.String())
}

func fingerprint(fact string) string { return exchange.Hash([]byte("openapi\x00" + fact))[:8] }

func (m match) whyNot(e Exchange) Finding {
	var names []string
	for _, op := range m.rivals[:min(len(m.rivals), 3)] {
		names = append(names, op.String()+" in "+op.spec.File)
	}
	f := Finding{Verdict: assert.Unknown, Message: e.Method + " " + e.ShownURL}
	switch {
	case names == nil:
		f.Message += " matches no operation"
	case e.Real.Replayed && e.Veil.Hides(e.ShownURL):
		f.Message += " may be " + strings.Join(names, " or ") + ", but a mask hides that; record it with --openapi"
		f.masked = true
	default:
		f.Message += " matches several operations: " + strings.Join(names, " and ")
	}
	return f
}

func worst(findings []Finding) (verdict assert.Verdict) {
	for _, f := range findings {
		verdict = max(verdict, f.Verdict)
	}
	return verdict
}

// place returns where n is. The line of a minified spec is too long to carry along.
func place(n *openapi.Node) source.Location {
	const longest = 1000
	at := n.At()
	if len(at.Text) > longest {
		at.Text = ""
	}
	return at
}
