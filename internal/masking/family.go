package masking

import (
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/hunt"
	"github.com/reprise/reprise/internal/masktext"
)

// A family is what a Masker shares with its forks. Its lock is taken after a Masker's.
type family struct {
	rules  detect.Rules
	hunted hunt.Set

	mu      sync.RWMutex
	secrets map[string]secret // by value
	names   map[string]bool   // of the masks issued or adopted
	late    int
}

type secret struct {
	name   string
	rank   rank
	hunted bool // false only in the zero value
}

// A rank says whose name a value takes when it is a secret twice over.
// Above learnt, the name is the same in every fork and has no number.
type rank uint8

const (
	learnt rank = iota
	partOfVariable
	variable
)

func (f *family) lookup(value string) secret {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.secrets[value]
}

// register starts the hunt for value, and reports whether s now names it.
func (f *family) register(value string, s secret) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	old, known := f.secrets[value]
	if known && old.rank >= s.rank {
		return false
	}
	value, s.name = strings.Clone(value), strings.Clone(s.name)
	f.secrets[value] = s
	if !known && f.hunted.Add(value) {
		f.late++
	}
	return true
}

func (f *family) addName(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.names[name] = true
}

// isMaskName tells a mask from a word in Markdown's bold italics, which may be a secret.
func (f *family) isMaskName(name string) bool {
	if name == "" || strings.HasPrefix(name, "env.") || strings.HasPrefix(name, "derived.") {
		return true
	}
	f.mu.RLock()
	issued := f.names[name]
	f.mu.RUnlock()
	return issued || f.rules.IsMaskName(name) && len(f.hunted.Find(name)) == 0
}

func (f *family) isMask(text string) bool {
	name, ok := masktext.Is(text)
	return ok && f.isMaskName(name)
}

// masksIn returns the real masks in text, bare ones included.
func (f *family) masksIn(text string) []masktext.Span {
	var masks []masktext.Span
	closing := -1 // where the last stars of a word in bold italics start; they may open a mask
	for span, ok := masktext.Next(text, 0); ok; span, ok = masktext.Next(text, span.End) {
		switch {
		case !f.isMaskName(span.Name):
			span.End -= len(masktext.Bare)
			closing = span.End
		case span.Name != "" || span.Start != closing:
			masks = append(masks, span)
		}
	}
	return masks
}
