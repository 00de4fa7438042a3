package cassette

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/tape"
)

// A library is an open cassette with the tables that find lines in it. Each
// table is built when first needed. Lines are named by their positions in
// Entries, and every list of them is in file order.
type library struct {
	*tape.Index
	byFlow    map[flowRow][]*tape.Group
	masked    map[string]bool // the env variables that any line masks
	hasKlaus  bool
	isFixture bool // it is always matched in sequence, with sorted queries

	searchedUnowned []int32 // lines of no flow whose requests have masks found by search
	maskedURLs      func() []int32

	mu     sync.Mutex
	byKey  map[string]*keyTable          // by Match.keyRules
	byBody map[string]map[string][]int32 // by rules and key, then by body digest
}

type flowRow struct {
	flow string
	row  int
}

// A keyTable chains the lines whose keys hash alike. It holds no keys, so it
// costs 12 bytes a line where a map would cost 50 or more.
type keyTable struct {
	keyOf  func(line int32) string
	seed   maphash.Seed
	hashes []uint32
	first  []int32 // by bucket; this and next hold a line plus one, and 0 ends a chain
	next   []int32
}

func newLibrary(index *tape.Index) *library {
	l := &library{
		Index: index, isFixture: tape.IsFixture(index.Path), byFlow: map[flowRow][]*tape.Group{}, masked: map[string]bool{},
		byKey: map[string]*keyTable{}, byBody: map[string]map[string][]int32{},
	}
	l.maskedURLs = sync.OnceValue(func() (lines []int32) {
		for i := range index.Entries {
			if masktext.Has(index.Entries[i].Key) {
				lines = append(lines, int32(i))
			}
		}
		return lines
	})
	for _, group := range index.Groups {
		key := flowRow{group.Flow, group.Row}
		l.byFlow[key] = append(l.byFlow[key], group)
		for name := range group.Masked {
			l.masked[name] = true
		}
		if group.Flow != "" {
			continue
		}
		for _, i := range group.Entries {
			if l.hasKlaus = l.hasKlaus || index.Entries[i].Klaus; index.Entries[i].Searched {
				l.searchedUnowned = append(l.searchedUnowned, i)
			}
		}
	}
	return l
}

// groupOf returns the lines that owner recorded, or failing that those of the
// same flow and row in another environment, or nil.
func (l *library) groupOf(owner exchange.Owner) *tape.Group {
	groups := l.byFlow[flowRow{owner.Flow, owner.Row}]
	for _, alike := range []func(*tape.Group) bool{
		func(g *tape.Group) bool { return g.Owner == owner },
		func(g *tape.Group) bool { return g.Env == owner.Env },
		func(*tape.Group) bool { return true },
	} {
		if i := slices.IndexFunc(groups, alike); i >= 0 {
			return groups[i]
		}
	}
	return nil
}

func (l *library) keyTable(m Match) *keyTable {
	l.mu.Lock()
	defer l.mu.Unlock()
	rules := m.keyRules()
	table := l.byKey[rules]
	if table == nil {
		count := len(l.Entries)
		table = &keyTable{
			keyOf: func(line int32) string { return m.key(l.Entries[line].Key) }, seed: maphash.MakeSeed(),
			hashes: make([]uint32, count), first: make([]int32, count+1), next: make([]int32, count),
		}
		for i := int32(count) - 1; i >= 0; i-- {
			if m.serves(l.Entries[i].Key) {
				hash, bucket := table.place(table.keyOf(i))
				table.hashes[i], table.next[i], *bucket = hash, *bucket, i+1
			}
		}
		l.byKey[rules] = table
	}
	return table
}

func (t *keyTable) place(key string) (hash uint32, bucket *int32) {
	hash = uint32(maphash.String(t.seed, key))
	return hash, &t.first[hash%uint32(len(t.first))]
}

// withKey returns at most limit lines that have key.
func (t *keyTable) withKey(key string, limit int) []int32 {
	var lines []int32
	hash, bucket := t.place(key)
	for i := *bucket - 1; i >= 0 && len(lines) < limit; i = t.next[i] - 1 {
		if t.hashes[i] == hash && t.keyOf(i) == key {
			lines = append(lines, i)
		}
	}
	return lines
}

// withBody returns the lines that have key, and a body with that digest or none known.
func (l *library) withBody(m Match, key, digest string) ([]int32, error) {
	keys := l.keyTable(m)
	l.mu.Lock()
	defer l.mu.Unlock()
	name := strings.Join([]string{key, m.keyRules(), strings.Join(m.IgnoreFields, "\n")}, "\x00")
	table := l.byBody[name]
	if table == nil {
		table = map[string][]int32{}
		for _, i := range keys.withKey(key, len(l.Entries)) {
			recorded := ""
			if !l.Entries[i].Klaus {
				line, err := l.Line(i)
				if err != nil {
					return nil, err
				}
				recorded = m.bodyDigest(bodyValue(line.Asked()))
			}
			table[recorded] = append(table[recorded], i)
		}
		if len(table) > 0 { // or else any request could grow the map
			l.byBody[name] = table
		}
	}
	return slices.Concat(table[digest], table[""]), nil
}

// newest returns the lines of a group's last recording.
func (l *library) newest(group *tape.Group) []int32 {
	recordings := l.Recordings(group)
	return recordings[len(recordings)-1]
}
