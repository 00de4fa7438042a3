package conform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/veil"
	"github.com/reprise/reprise/internal/weburl"
)

// A target is what is known of where a request went.
type target struct {
	origin   string
	open     bool // a mask stands in the origin, and may hide the start of the path
	segments []segment
	slash    bool
}

func newTarget(url string, v *veil.Veil) target {
	origin, path, _ := weburl.Split(url)
	return target{origin, v.Hides(origin), split(path, v.Spans), strings.HasSuffix(path, "/")}
}

// A fit is how much must be assumed of the masks for a request to take a route.
type fit int

const (
	none     fit = iota
	possible     // they hide words of the operation's own path
	likely       // they hide the start that most paths have
	sure         // they hide at most a base path and parameters
)

func (r *route) fit(t target) fit {
	hidden, fit := len(r.segments)-len(t.segments), sure
	switch {
	case hidden < 0, hidden > 0 && !t.open:
		return none
	case t.open && len(t.segments) == 0 && !t.slash:
		return none // the mask may be the whole of any URL
	case hidden > r.base:
		if len(t.segments) == 0 || slices.ContainsFunc(r.segments[r.base:hidden+1], func(s segment) bool { return s.holes != nil }) {
			return none
		}
		if fit = likely; hidden > r.shared {
			fit = possible
		}
	}
	for i, asked := range t.segments {
		switch written := r.segments[hidden+i]; {
		case veil.Fits(written.text, written.holes, asked.text, ""):
		case asked.holes == nil || !veil.Fits(asked.text, asked.holes, written.text, ""):
			return none
		case hidden+i >= r.base:
			fit = possible
		}
	}
	return fit
}

// compare is positive if r serves t better than other, which fits it as well.
func (r *route) compare(other *route, t target) int {
	if order := prefer(r.origin == t.origin, other.origin == t.origin); order != 0 && r.spec != other.spec {
		return order
	}
	shown := func(r *route) []segment { return r.segments[len(r.segments)-len(t.segments):] }
	return cmp.Or(
		slices.CompareFunc(shown(r), shown(other), func(a, b segment) int { return cmp.Compare(a.weight(), b.weight()) }),
		prefer(r.slash == t.slash, other.slash == t.slash),
		prefer(r.origin == t.origin, other.origin == t.origin),
	)
}

func prefer(this, that bool) int {
	switch {
	case this == that:
		return 0
	case this:
		return 1
	}
	return -1
}

// A match is the operation of a request, if that is known, and the others that it may be.
type match struct {
	*operation
	rivals []*operation
}

func (c *Checker) match(method string, t target) match {
	if c.elsewhere(t) {
		return match{}
	}
	var (
		best           *route
		bestFit        fit
		tied, doubtful []*operation
	)
	for i := range c.routes[method] {
		r := &c.routes[method][i]
		fit := r.fit(t)
		if fit == none {
			continue
		}
		if fit < sure && !slices.Contains(doubtful, r.operation) {
			doubtful = append(doubtful, r.operation)
		}
		order := int(fit - bestFit)
		if order == 0 {
			order = r.compare(best, t)
		}
		if order > 0 {
			best, bestFit, tied = r, fit, append(tied[:0], r.operation)
		} else if order == 0 && !slices.Contains(tied, r.operation) {
			tied = append(tied, r.operation)
		}
	}
	if len(tied) != 1 || bestFit == possible {
		return match{rivals: tied}
	}
	return match{best.operation, slices.DeleteFunc(doubtful, func(op *operation) bool { return op == best.operation })}
}

// elsewhere reports whether a base URL was given, and t is known to have another origin.
func (c *Checker) elsewhere(t target) bool {
	return c.origin != "" && !t.open && t.origin != c.origin
}
