// Package hunt finds known secrets in text, however they are escaped, at a cost
// that does not depend on how many there are.
//
// Escapes have endless spellings, so the text is decoded and each such view is
// searched. Base64 has few, but cannot be told from other text, so the secret
// is encoded and each such needle is searched for.
package hunt

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/internal/unescape"
)

const (
	// Shortest is the length in bytes below which a secret cannot be hunted.
	Shortest = 4

	maxLayers = 3

	// Long text is decoded a window at a time, which bounds memory. Windows
	// overlap by the longest needle, with each byte escaped to maxGrowth bytes.
	minWindow = 128 << 10
	maxGrowth = 128
)

// A Hit is a spelling of Secret at text[Start:End].
type Hit struct {
	Start, End int
	Secret     string
}

// A Set holds the secrets to hunt. Its zero value is empty and ready, and it is
// safe for concurrent use.
type Set struct {
	mu          sync.RWMutex
	needles     map[string][]needle
	long, short index // needles of at least longGram bytes, and the others
	longest     int
	passed      atomic.Pointer[trace]
}

// Add starts the hunt for secret. It reports whether a text given to [Set.Pass]
// before may have held it; false is certain.
func (s *Set) Add(secret string) (late bool) {
	needles := needlesOf(secret)
	s.mu.Lock()
	defer s.mu.Unlock()
	passed := s.passed.Load()
	for _, n := range needles {
		late = late || passed != nil && passed.mayHold(n.text)
	}
	if late {
		needles = append(needles, s.leftovers(secret)...)
	}
	for _, n := range needles {
		s.insert(n)
	}
	return late
}

// leftovers returns the parts of secret around the older secrets inside it,
// which is all of it that a text masked before now still shows.
func (s *Set) leftovers(secret string) []needle {
	hits := s.scan(secret, nil, nil)
	if len(hits) == 0 {
		return nil
	}
	slices.SortFunc(hits, func(a, b Hit) int { return a.Start - b.Start })
	var parts []needle
	done := 0
	for _, hit := range append(hits, Hit{Start: len(secret)}) {
		if hit.Start-done >= longGram {
			parts = append(parts, needle{text: secret[done:hit.Start], secret: secret})
		}
		done = max(done, hit.End)
	}
	return parts
}

func (s *Set) insert(n needle) {
	if s.needles == nil {
		s.needles = map[string][]needle{}
	}
	switch same := s.needles[n.text]; {
	case slices.Contains(same, n):
		return
	case n.text == n.secret: // a secret itself beats a spelling of another
		s.needles[n.text] = slices.Insert(same, 0, n)
	default:
		s.needles[n.text] = append(same, n)
	}
	s.longest = max(s.longest, len(n.text))
	if len(n.text) >= longGram {
		s.long.add(gram(n.text[:longGram]), len(n.text))
	} else {
		s.short.add(gram(n.text[:Shortest]), len(n.text))
	}
}

// Find returns the secrets in text. Hits may overlap and repeat.
func (s *Set) Find(text string) []Hit { return s.find(text, nil) }

// Pass is [Set.Find] for text that will be kept: [Set.Add] will know of it.
func (s *Set) Pass(text string) []Hit {
	if s.passed.Load() == nil && len(text) >= Shortest {
		s.passed.CompareAndSwap(nil, new(trace))
	}
	return s.find(text, s.passed.Load())
}

func (s *Set) find(text string, passed *trace) []Hit {
	if len(text) < Shortest {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if passed == nil && s.needles == nil {
		return nil
	}
	hits := s.scan(text, passed, nil)
	if !unescape.Possible(text) {
		return hits
	}
	overlap := maxGrowth * max(s.longest, longGram)
	step := max(minWindow, 8*overlap)
	for start := 0; start < len(text); start += step {
		first := len(hits)
		hits = s.scanViews(text[start:min(len(text), start+step+overlap)], passed, hits)
		for i := first; i < len(hits); i++ {
			hits[i].Start += start
			hits[i].End += start
		}
	}
	return hits
}

// A view is a decoding of a text, or of another view.
type view struct {
	unescape.View
	parent *view
	layers int
}

// scanViews searches each distinct decoding of text, the shallowest first.
func (s *Set) scanViews(text string, passed *trace, hits []Hit) []Hit {
	views := appendViews(nil, text, nil, 1)
	for i := 0; i < len(views); i++ {
		v := views[i]
		first := len(hits)
		hits = s.scan(v.Text, passed, hits)
		for j := first; j < len(hits); j++ {
			for layer := v; layer != nil; layer = layer.parent {
				hits[j].Start, hits[j].End = layer.ToSource(hits[j].Start, hits[j].End)
			}
		}
		if v.layers < maxLayers {
			views = appendViews(views, v.Text, v, v.layers+1)
		}
	}
	return hits
}

func appendViews(views []*view, text string, parent *view, layers int) []*view {
	for _, kind := range [...]unescape.Kind{unescape.Backslash, unescape.Percent, unescape.Entity, unescape.Wrap} {
		decoded := unescape.Decode(kind, text)
		if decoded.Changed && !slices.ContainsFunc(views, func(v *view) bool { return v.Text == decoded.Text }) {
			views = append(views, &view{decoded, parent, layers})
		}
	}
	return views
}

// scan searches text as it stands, and notes it in passed unless that is nil.
func (s *Set) scan(text string, passed *trace, hits []Hit) []Hit {
	if passed != nil {
		passed.add(text)
	}
	hits = s.scanIndex(&s.long, longGram, text, hits)
	return s.scanIndex(&s.short, Shortest, text, hits)
}

func (s *Set) scanIndex(x *index, width int, text string, hits []Hit) []Hit {
	first := len(hits)
	for at := x.next(text, 0, width); at >= 0; at = x.next(text, at+1, width) {
		for _, length := range x.lengths[gram(text[at:at+width])] {
			if at+length > len(text) {
				continue
			}
			hit, ok := match(s.needles[text[at:at+length]], text, at)
			if !ok {
				continue
			}
			// A secret that overlaps itself, as in "aaaaaa", is one hit.
			if last := len(hits) - 1; last >= first && hits[last].Secret == hit.Secret && hit.Start < hits[last].End {
				hits[last].Start, hits[last].End = min(hits[last].Start, hit.Start), max(hits[last].End, hit.End)
			} else {
				hits = append(hits, hit)
			}
		}
	}
	return hits
}
