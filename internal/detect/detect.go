// Package detect recognises credentials that nobody declared: by the name they
// stand under, by their place in a URL or a header, or by their own shape.
// It keeps no state and changes no text.
package detect

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/jsontoken"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/unescape"
)

// maxDepth bounds how far formats are followed into one another.
const maxDepth = 8

// Names of secrets that stand under no name of their own.
const (
	nameUser    = "username"
	namePattern = "pattern"
)

// Rules adds to the built-in rules, and takes from them.
type Rules struct {
	Fields, Headers, Keep []string
	Patterns              []*regexp.Regexp

	// Masks returns the parts of a text that are masked already, in order. It is required.
	Masks func(text string) []masktext.Span
}

// A Spot is a value to report where it stands whole under Field,
// or anywhere as a whole word if Field is "".
type Spot struct{ Name, Field, Value string }

// A Finding is a credential at text[Start:End].
type Finding struct {
	Start, End int
	Name       string // for its mask
	Value      string // decoded
	Kind       string // why it is a credential, for people
	Place      string // such as "$.user.password" or "query api_key"; may be ""
	Common     bool   // too ordinary to search for elsewhere
	Implied    bool   // not in the text, but follows from it, as Basic's password does
}

// URL returns the credentials in a URL, which need not parse.
func (r *Rules) URL(url string, spots []Spot) []Finding {
	s := scan{Rules: r, spots: spots}
	s.text(url, 0, inURL)
	return s.finish(url)
}

// Header returns the credentials in one value of a header.
func (r *Rules) Header(name, value string, spots []Spot) []Finding {
	s := scan{Rules: r, spots: spots}
	s.header(name, value)
	return s.finish(value)
}

// Body returns the credentials in any text. contentType, and the url it is sent to, may be "".
func (r *Rules) Body(text, contentType, url string, spots []Spot) []Finding {
	s := scan{Rules: r, spots: spots, storesSecret: text != "" && namesSecret(url)}
	syntax := inProse
	if strings.Contains(contentType, "x-www-form-urlencoded") {
		syntax = inForm
	}
	s.content(text, 0, syntax)
	s.spareCode(text, contentType)
	return s.finish(text)
}

// Variable returns the credentials inside the value of an environment variable.
func (r *Rules) Variable(value string) []Finding {
	s := scan{Rules: r}
	if scheme, _, _ := strings.Cut(value, " "); isKnownScheme(scheme) {
		s.field("token", authorization, value, 0)
	} else {
		s.content(value, 0, inProse)
	}
	return s.finish(value)
}

// A scan collects the findings in one text. Its methods take a part of that
// text, and as "at" the offset where the part starts.
type scan struct {
	*Rules
	spots  []Spot
	found  []Finding
	depth  int
	source bool // the text is a line of a source file

	storesSecret bool // the text is sent to a secret's own URL
}

func (s *scan) finish(text string) []Finding {
	s.patterns(text)
	for _, spot := range s.spots {
		if spot.Field == "" {
			s.words(text, spot)
		}
	}
	if len(s.found) > 1 {
		slices.SortStableFunc(s.found, func(a, b Finding) int { return a.Start - b.Start })
	}
	return s.found
}

// content scans a text of unknown format: its JSON as JSON, and the rest as syntax says.
func (s *scan) content(text string, at int, syntax syntax) {
	if s.depth >= maxDepth {
		s.keys(text, at)
		return
	}
	done := 0
	if strings.IndexByte(text, '"') >= 0 {
		for doc := range jsontoken.Documents(text, false) {
			s.text(text[done:doc.Before], at+done, syntax)
			s.json(text[doc.Start:doc.End], at+doc.Start)
			done = doc.After
		}
	}
	s.text(text[done:], at+done, syntax)
}

// isPlain reports whether only a key's shape could make a secret of an ordinary
// value. That holds for most values, and spares them the rest of the scan.
func (s *scan) isPlain(value string) bool {
	for i := range len(value) {
		switch c := value[i]; c {
		case '=', '<', '\\', '&':
			return false
		case ':':
			if !isTime(value, i) {
				return false
			}
		}
	}
	return len(s.spots)+len(s.Patterns) == 0
}

// decoded calls find on raw without its escapes, and moves what that finds back onto raw.
func (s *scan) decoded(kind unescape.Kind, raw string, at int, find func(text string)) {
	view := unescape.Decode(kind, raw)
	first := len(s.found)
	s.depth++
	find(view.Text)
	s.depth--
	for i := first; i < len(s.found); i++ {
		f := &s.found[i]
		start, end := view.ToSource(f.Start, f.End)
		f.Start, f.End = at+start, at+end
	}
}

// placeSince says where the findings from first on lie, ahead of what they say themselves.
func (s *scan) placeSince(first int, place string) {
	for i := first; i < len(s.found); i++ {
		s.found[i].Place = strings.TrimSpace(place + " " + s.found[i].Place)
	}
}

// report adds f, whose Value stands at f.Start. Of a value that is partly masks,
// it adds only the other parts, and only those long enough to matter.
func (s *scan) report(f Finding) {
	s.reportAround(f, s.holes(f.Value), 0)
}

// reportAround is report with the masks given; shift moves their offsets onto f.Value.
func (s *scan) reportAround(f Finding, masks []masktext.Span, shift int) {
	const fewestLetters = 4
	value, at, done := f.Value, f.Start, 0
	add := func(end int) {
		if end > done && (len(masks) == 0 || letters(value[done:end]) >= fewestLetters) {
			part := f
			part.Start, part.End, part.Value = at+done, at+end, value[done:end]
			part.Common = f.Common || isCommon(f.Name, part.Value)
			s.found = append(s.found, part)
		}
	}
	for _, mask := range masks {
		add(mask.Start + shift)
		done = mask.End + shift
	}
	add(len(value))
}

// imply adds a secret that follows from the finding at offset at.
func (s *scan) imply(name, value string, at int) {
	if value != "" && len(s.holes(value)) == 0 {
		s.found = append(s.found, Finding{Start: at, End: at, Name: name, Value: value, Implied: true, Common: isCommon(name, value)})
	}
}

// holes returns the parts of text that cannot be secret.
func (s *scan) holes(text string) []masktext.Span {
	if s.source {
		return s.sourceHoles(text)
	}
	return s.Masks(text)
}

func letters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

func (s *scan) patterns(text string) {
	for _, pattern := range s.Patterns {
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		if matches == nil {
			continue
		}
		masks := s.holes(text)
		for _, match := range matches {
			start, end := match[0], match[1]
			if len(match) > 2 && match[2] >= 0 {
				start, end = match[2], match[3]
			}
			f := Finding{Start: start, Name: namePattern, Value: text[start:end], Kind: "match of mask.patterns"}
			s.reportAround(f, Overlapping(masks, start, end), -start)
		}
	}
}

// Overlapping returns those of the ordered masks that share a byte with [start, end).
func Overlapping(masks []masktext.Span, start, end int) []masktext.Span {
	first, _ := slices.BinarySearchFunc(masks, start+1, func(m masktext.Span, offset int) int { return m.End - offset })
	last := first
	for last < len(masks) && masks[last].Start < end {
		last++
	}
	return masks[first:last]
}

// spot reports value if it is a spot under the name field.
func (s *scan) spot(field, value string, at int) bool {
	for _, spot := range s.spots {
		if spot.Value == value && spot.Field == field {
			s.report(Finding{Start: at, Name: spot.Name, Value: value, Kind: "captured secret"})
			return true
		}
	}
	return false
}

// words reports the spot wherever it stands as a whole word, escaped or not.
func (s *scan) words(text string, spot Spot) {
	if spot.Value == "" {
		return
	}
	find := func(text string) {
		holes := s.holes(text)
		for start := 0; ; start++ {
			i := strings.Index(text[start:], spot.Value)
			if i < 0 {
				return
			}
			start += i
			end := start + len(spot.Value)
			if (start == 0 || !isAlnum(text[start-1])) && (end == len(text) || !isAlnum(text[end])) &&
				len(Overlapping(holes, start, end)) == 0 {
				s.report(Finding{Start: start, Name: spot.Name, Value: spot.Value, Kind: "captured secret"})
			}
		}
	}
	find(text)
	for _, kind := range [...]unescape.Kind{unescape.Backslash, unescape.Form, unescape.Entity} {
		s.decoded(kind, text, 0, func(plain string) {
			if plain != text {
				find(plain)
			}
		})
	}
}
