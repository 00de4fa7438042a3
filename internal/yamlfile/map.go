package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Map is a map with a fixed set of keys. The zero Map has no entries and
// reports nothing.
type Map struct {
	// Node is the map itself; nil if it is absent or is not a map.
	Node *Node

	entries  []*Node
	misspelt []string // the keys suggested for unknown ones
}

// Map decodes a map, and reports each key that is not among the given ones.
func (n *Node) Map(keys ...string) Map {
	return n.MapExcept(nil, keys...)
}

// MapExcept is Map, but first offers each entry with an unknown key to
// handled, which returns true if it has accepted or reported the entry itself.
func (n *Node) MapExcept(handled func(entry *Node) bool, keys ...string) Map {
	m := Map{entries: n.Entries()}
	if n.Kind() == Object {
		m.Node = n
	}
	for _, entry := range m.entries {
		key := entry.Key()
		if slices.Contains(keys, key) || handled != nil && handled(entry) {
			continue
		}
		hint := "the keys here are " + strings.Join(keys, ", ")
		if before, _, ok := strings.Cut(key, ":"); ok && slices.Contains(keys, before) {
			hint, m.misspelt = "put a space after the colon", append(m.misspelt, before)
		} else if near := Near(key, keys); near != "" {
			hint, m.misspelt = "did you mean "+Quote(near)+"?", append(m.misspelt, near)
		}
		entry.ReportKey("unknown key "+Quote(key), hint)
	}
	return m
}

// Lookup returns the value of a key even if it is null; nil if the key is absent.
func (m Map) Lookup(key string) *Node {
	for _, entry := range m.entries {
		if entry.key.Value == key {
			return entry
		}
	}
	return nil
}

// Get returns the value of an optional key; nil if it is absent or null.
func (m Map) Get(key string) *Node {
	if n := m.Lookup(key); n.Kind() != Null {
		return n
	}
	return nil
}

// Require is Get, and reports a key that is absent or null.
func (m Map) Require(key string) *Node {
	n := m.Lookup(key)
	switch {
	case n.Kind() == Null:
		n.Report(Quote(key)+" needs a value", "")
		return nil
	case n == nil && m.Node != nil && !m.Misspelt(key):
		m.Node.ReportKey(m.Node.Name()+" lacks the key "+Quote(key), "")
	}
	return n
}

// AtMostOne returns the value of whichever of keys is set, and reports any further one.
func (m Map) AtMostOne(keys ...string) *Node {
	var first *Node
	for _, entry := range m.entries {
		switch {
		case !slices.Contains(keys, entry.Key()) || entry.Kind() == Null:
		case first == nil:
			first = entry
		default:
			entry.ReportKey(Quote(entry.Key())+" cannot be used with "+Quote(first.Key()), "keep one of them")
		}
	}
	return first
}

// OneOf is AtMostOne, and reports a map that sets none of keys.
func (m Map) OneOf(keys ...string) *Node {
	n := m.AtMostOne(keys...)
	if n == nil && m.Node != nil && !m.Misspelt(keys...) {
		m.Node.ReportKey(m.Node.Name()+" needs one of "+strings.Join(keys, ", "), "")
	}
	return n
}

// Misspelt reports whether an unknown key was taken for one of keys, so that
// their absence needs no second report.
func (m Map) Misspelt(keys ...string) bool {
	return slices.ContainsFunc(m.misspelt, func(key string) bool { return slices.Contains(keys, key) })
}

// longestName bounds what messages quote and what Near compares, in bytes.
const longestName = 80

// Near returns the candidate that name is most likely a misspelling of, or "".
func Near(name string, candidates []string) string {
	if len(name) > longestName {
		return ""
	}
	name = strings.ToLower(name)
	best, least := "", 3
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		shorter := min(len(name), len(lower))
		switch {
		case distance == 2 && sameLetters(name, lower):
			distance = 1
		case distance > 2 && shorter >= 4 && (strings.HasPrefix(lower, name) || strings.HasPrefix(name, lower)):
			distance = 2
		case distance > shorter/3:
			continue
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

// Quote returns a user's text as a message shows it: quoted, and cut if long.
func Quote(text string) string {
	if len(text) > longestName {
		text = strings.ToValidUTF8(text[:longestName], "") + "..."
	}
	return strconv.Quote(text)
}
