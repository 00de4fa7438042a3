package draft

import (
	"cmp"
	"crypto/rand"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/weburl"
)

// A slot is a template, or an env variable that may be percent-encoded.
type slot struct {
	source  string
	env     string
	encoded bool
}

// A slot's word is a mask, so that the masker leaves it, with a random name that no text can have.
type slots struct {
	opening string
	issued  []slot
}

func (s *slots) word(of slot) string {
	if s.opening == "" {
		s.opening = masktext.Bare + "env." + rand.Text() + "."
	}
	s.issued = append(s.issued, of)
	return s.opening + strconv.Itoa(len(s.issued)-1) + masktext.Bare
}

// Template returns a slot that is written as source.
func (s *slots) Template(source string) string { return s.word(slot{source: source}) }

// Env returns a slot for an env variable.
func (s *slots) Env(name string) string { return s.word(slot{env: name}) }

// HasSlot reports whether text holds a slot.
func (s *slots) HasSlot(text string) bool {
	return s.opening != "" && strings.Contains(text, s.opening)
}

// Encode form-encodes text, and what its env variables will give.
func (s *slots) Encode(text string) string {
	var out strings.Builder
	for literal, next := range s.split(text) {
		out.WriteString(weburl.FormEncode([]weburl.Pair{{Value: literal}})[len("="):])
		if next != nil {
			out.WriteString(s.word(slot{next.source, next.env, true}))
		}
	}
	return out.String()
}

// split yields each run of plain text with the slot after it, which is nil for the last.
func (s *slots) split(text string) iter.Seq2[string, *slot] {
	return func(yield func(string, *slot) bool) {
		for s.HasSlot(text) {
			literal, rest, _ := strings.Cut(text, s.opening)
			number, rest, _ := strings.Cut(rest, masktext.Bare)
			i, _ := strconv.Atoi(number)
			if text = rest; !yield(literal, &s.issued[i]) {
				return
			}
		}
		yield(text, nil)
	}
}

// Label returns text as a name shows it: with $NAME for each env variable.
func (s *slots) Label(text string) string {
	var out strings.Builder
	for literal, next := range s.split(text) {
		if out.WriteString(literal); next != nil {
			out.WriteString(cmp.Or(next.source, "$"+next.env))
		}
	}
	return out.String()
}

// Words splits a name such as getHTTPStatus or x-api-key into its ASCII words.
func Words(name string) []string {
	var spaced strings.Builder
	for i, r := range name {
		switch {
		case r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(rune(name[i-1])) || i+2 < len(name) && isLower(name[i+1]) && isLower(name[i+2])):
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.Fields(spaced.String())
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// EnvName returns the env variable for a credential's name. It has a prefix, so
// that other people's text cannot make a flow send any variable of their choice.
func EnvName(prefix, name string) string {
	name = strings.ToUpper(strings.Join(Words(strings.ReplaceAll(name, "OAuth", "Oauth")), "_"))
	name = strings.TrimPrefix(strings.TrimPrefix(name, "X_"), prefix+"_")
	return prefix + "_" + cmp.Or(name, "VALUE")
}

// Names gives out each name once.
type Names map[string]int

// Take returns name or, if that is taken, name with separator and a number from 2.
func (n Names) Take(name, separator string) string {
	free := name
	for n[free] > 0 {
		n[name]++
		free = name + separator + strconv.Itoa(n[name])
	}
	n[free] = 1
	return free
}
