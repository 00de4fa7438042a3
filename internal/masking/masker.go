// Package masking is the one masker. Package mask is its public face.
//
// A [Masker] is told some secrets and detects others by their name, place or
// shape. From then on it hunts them through every text, in any escaping.
// Masking keeps JSON valid and never masks a mask. docs/masking.md has the rules.
package masking

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/masktext"
)

// Lengths in characters from which a secret is hunted through other text.
const (
	shortestEnv    = 4
	shortestLearnt = 8
)

// longestDetected bounds, in bytes, what a server can make us hunt: the search
// for a repetitive secret costs its length at every offset.
const longestDetected = 64 << 10

// Rules are documented on mask.Rules, which converts to them.
type Rules struct {
	Fields, Headers, Keep []string
	Patterns              []*regexp.Regexp
}

// A Masker finds secrets and replaces them. It is safe for concurrent use.
type Masker struct {
	*family // no method of it may be exported: mask.Masker would have it too

	mu    sync.Mutex
	met   map[string]naming // by value
	taken map[string]bool   // names of the masks issued or adopted
	last  map[string]int    // by name, the highest number given
	all   strings.Builder   // the values in met, each followed by a NUL
	short []string          // the values in met that are not hunted
}

// A naming is what one Masker calls a secret. mask is "" until it is needed.
type naming struct{ name, mask string }

// New returns a Masker that knows no secret yet.
func New(rules Rules) *Masker {
	f := &family{secrets: map[string]secret{}, names: map[string]bool{}}
	f.rules = detect.Rules{
		Fields:   slices.Clone(rules.Fields),
		Headers:  slices.Clone(rules.Headers),
		Keep:     slices.Clone(rules.Keep),
		Patterns: slices.Clone(rules.Patterns),
		Masks:    f.masksIn,
	}
	return &Masker{family: f}
}

// Fork returns a Masker for one flow execution. It shares all secrets with m and
// with m's other forks, but numbers its own masks: name, name.2, by first appearance.
func (m *Masker) Fork() *Masker { return &Masker{family: m.family} }

// Keeps reports whether [Rules.Keep] lists name. The variable "env.REGION" is
// kept by both "env.REGION" and "REGION".
func (m *Masker) Keeps(name string) bool {
	return slices.ContainsFunc(m.rules.Keep, func(kept string) bool {
		return strings.EqualFold(kept, name) || strings.EqualFold(kept, strings.TrimPrefix(name, "env."))
	})
}

// CredentialHeader reports whether the header of that name carries a credential. Cookie does.
func (m *Masker) CredentialHeader(name string) bool { return m.rules.CredentialHeader(name) }

// AddEnv makes the value of an environment variable a secret, masked as
// ***env.NAME***, and with it any credential inside the value. It does nothing
// and returns false if the name is kept or the value has fewer than 4 characters.
// Where two variables have one value, a search gives the first one's mask.
func (m *Masker) AddEnv(name, value string) bool {
	name = "env." + name
	if m.Keeps(name) || utf8.RuneCountInString(value) < shortestEnv {
		return false
	}
	if m.isMask(value) || !m.register(value, secret{name: name, rank: variable, hunted: true}) {
		return true
	}
	value = strings.TrimSpace(value)
	if utf8.RuneCountInString(value) >= shortestEnv {
		m.register(value, secret{name: name, rank: variable, hunted: true})
	}
	count := map[string]int{}
	for _, f := range m.rules.Variable(value) {
		if !f.Common && isLong(f.Value) {
			inner := numbered(name+"."+f.Name, count[f.Name]+1)
			if m.register(f.Value, secret{name: inner, rank: partOfVariable, hunted: true}) {
				count[f.Name]++
			}
		}
	}
	return true
}

// Add makes value a secret and returns its mask. It is hunted through other text
// if it has 8 characters or more. A value that is known already keeps its mask;
// a mask, or "", is returned as it is.
func (m *Masker) Add(name, value string) (mask string) {
	if value == "" || m.isMask(value) {
		return value
	}
	if isLong(value) {
		m.register(value, secret{name: name, hunted: true})
	}
	return m.maskOf(name, value)
}

// Known returns the mask of value, if the whole of it is a secret. A secret that
// is not hunted is known only to the Masker that met it.
func (m *Masker) Known(value string) (mask string, ok bool) {
	m.mu.Lock()
	_, ok = m.met[value]
	m.mu.Unlock()
	if !ok && !m.lookup(value).hunted {
		return "", false
	}
	return m.maskOf("", value), true
}

// HuntValue is [Masker.Hunt] for a whole value, which may be a secret too short to hunt.
func (m *Masker) HuntValue(value string) string { return m.knownOr(value, m.Hunt) }

// TextValue is [Masker.Text] for such a value.
func (m *Masker) TextValue(value string) string { return m.knownOr(value, m.Text) }

func (m *Masker) knownOr(value string, search func(string) string) string {
	if mask, ok := m.Known(value); ok {
		return mask
	}
	return search(value)
}

// Within reports whether part lies inside a secret that m itself has met.
func (m *Masker) Within(part string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return part != "" && strings.Contains(m.all.String(), part)
}

// Adopt takes the masks in text, which was masked earlier, for real ones: they
// are never masked again, and m gives their names to no other secret.
func (m *Masker) Adopt(text string) {
	for _, span := range masktext.Find(text) {
		if span.Name != "" {
			m.mu.Lock()
			m.take(strings.Clone(span.Name))
			m.mu.Unlock()
		}
	}
}

// Late counts the secrets that were learnt after a text that may hold them had
// been masked, by m or any Masker related to it. It may count too many, never
// too few: while it is unchanged, stored text needs no masking again.
func (m *Masker) Late() int {
	m.family.mu.RLock()
	defer m.family.mu.RUnlock()
	return m.late
}

// learn starts the hunt for findings.
func (m *Masker) learn(findings []detect.Finding) {
	for i := range findings {
		f := &findings[i]
		// A "+" in a query was read as a space, but its sender may have meant a "+".
		if plus := strings.ReplaceAll(f.Value, " ", "+"); plus != f.Value && m.lookup(plus).hunted {
			f.Value = plus
		}
		if !f.Common && len(f.Value) <= longestDetected && isLong(f.Value) {
			m.register(f.Value, secret{name: f.Name, hunted: true})
		}
	}
}

// number gives learnt findings their masks, in order.
func (m *Masker) number(findings []detect.Finding) {
	for _, f := range findings {
		if !f.Implied {
			m.maskOf(f.Name, f.Value)
			continue
		}
		// It takes no number yet: a replay sees only masks, and cannot imply it.
		m.mu.Lock()
		m.meet(f.Value, f.Name)
		m.mu.Unlock()
	}
}

// maskOf returns m's mask for a secret, issuing it on first use.
// With name "", that is named as the secret was when it was learnt.
func (m *Masker) maskOf(name, value string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if mask := m.met[value].mask; mask != "" {
		return mask
	}
	known := m.lookup(value)
	value = m.meet(value, known.name)
	if known.rank != learnt {
		name = known.name
	} else {
		if name == "" {
			name = m.met[value].name
		}
		name = m.nextName(name)
	}
	m.met[value] = naming{mask: masktext.Of(name)}
	return m.met[value].mask
}

// meet notes a secret, and returns a copy that keeps no larger text alive. m.mu is held.
func (m *Masker) meet(value, name string) string {
	value = strings.Clone(value)
	if _, ok := m.met[value]; ok {
		return value
	}
	if m.met == nil {
		m.met = map[string]naming{}
	}
	m.met[value] = naming{name: strings.Clone(name)}
	m.all.WriteString(value)
	m.all.WriteByte(0)
	if !m.lookup(value).hunted {
		m.short = append(m.short, value)
	}
	return value
}

// nextName takes the first free one of name, name.2 and so on. m.mu is held.
func (m *Masker) nextName(name string) string {
	const longest = 64
	// The name of a field or a header may itself hold a secret.
	if name == "" || len(longHits(m.hunted.Find(name))) > 0 {
		name = "secret"
	}
	name, _ = masktext.Is(masktext.Of(name[max(0, len(name)-longest):]))
	n := m.last[name] + 1
	for m.taken[numbered(name, n)] {
		n++
	}
	if m.last == nil {
		m.last = map[string]int{}
	}
	m.last[name] = n
	name = numbered(name, n)
	m.take(name)
	return name
}

// take reserves the name of a mask. m.mu is held.
func (m *Masker) take(name string) {
	if m.taken[name] {
		return
	}
	if m.taken == nil {
		m.taken = map[string]bool{}
	}
	m.taken[name] = true
	m.addName(name)
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + "." + strconv.Itoa(n)
}

func isLong(value string) bool { return utf8.RuneCountInString(value) >= shortestLearnt }
