package hunt

import (
	"hash/maphash"
	"math/rand/v2"
	"strings"
	"sync/atomic"
)

// A trace is a Bloom filter of the grams of every text that has passed. It adds
// a larger layer whenever one holds a gram for each word, which keeps false alarms
// to a few in a million; each costs its caller a pass over all it has stored.
// The last layer may fill up, and then errs only towards "may hold".
type trace struct {
	newest atomic.Pointer[layer]
	recent [1024]atomic.Uint64 // hashes of pieces that have been added
}

var pieceSeed = maphash.MakeSeed()

type layer struct {
	blocks []block
	shift  uint // turns a hash into an index of blocks
	grams  atomic.Int64
	older  *layer

	triples [4][256]uint64 // of bits; looking them up is quicker than shifting each
}

// A block lies in one cache line, and has six bits of a gram in each of its words.
type block [2]atomic.Uint64

const (
	firstLayerBits = 11 // 32 KiB
	lastLayerBits  = 20 // 16 MiB
	layerStep      = 3
)

func newLayer(older *layer) *layer {
	bits := uint(firstLayerBits)
	if older != nil {
		bits = 64 - older.shift + layerStep
	}
	l := &layer{blocks: make([]block, 1<<bits), shift: 64 - bits, older: older}
	random := rand.NewPCG(1, 1)
	for i := range 4 * 256 {
		r := random.Uint64()
		l.triples[i/256][i%256] = 1<<(r&63) | 1<<(r>>6&63) | 1<<(r>>12&63)
	}
	return l
}

// slot returns a gram's block, and its bits in each word.
func (l *layer) slot(g uint64) (b *block, first, second uint64) {
	h := hash(g)
	h = hash(h ^ h>>32)
	t := &l.triples
	return &l.blocks[h>>(l.shift&63)], t[0][byte(h>>12)] | t[1][byte(h>>20)], t[2][byte(h>>28)] | t[3][byte(h>>36)]
}

func (b *block) has(first, second uint64) bool { return first&^b[0].Load()|second&^b[1].Load() == 0 }

// add takes text in overlapping pieces that end at commas. Answers repeat most of
// those, and hashing one is quicker than looking up its grams.
func (t *trace) add(text string) {
	const shortest, longest = 16, 2048
	for len(text) >= longGram {
		end := min(len(text), longest)
		if i := strings.IndexByte(text[min(shortest, end):end], ','); i >= 0 {
			end = shortest + i
		}
		piece := text[:min(end+longGram-1, len(text))]
		sum := maphash.String(pieceSeed, piece)
		if recent := &t.recent[sum%uint64(len(t.recent))]; recent.Load() != sum {
			t.withRoom().add(piece)
			recent.Store(sum)
		}
		text = text[end:]
	}
}

func (t *trace) withRoom() *layer {
	l := t.newest.Load()
	if l == nil || l.grams.Load() >= 2*int64(len(l.blocks)) && len(l.blocks) < 1<<lastLayerBits {
		t.newest.CompareAndSwap(l, newLayer(l))
		return t.newest.Load()
	}
	return l
}

func (l *layer) add(text string) {
	added := int64(0)
	g := gram(text[:longGram-1])
	for _, c := range []byte(text[longGram-1:]) {
		g = g<<8 | uint64(c)
		if b, first, second := l.slot(g); !b.has(first, second) {
			b[0].Or(first)
			b[1].Or(second)
			added++
		}
	}
	if added > 0 {
		l.grams.Add(added)
	}
}

func (t *trace) mayHold(needle string) bool {
	for i := 0; i+longGram <= len(needle); i++ {
		if !t.newest.Load().holds(gram(needle[i : i+longGram])) {
			return false
		}
	}
	return true
}

func (l *layer) holds(g uint64) bool {
	for ; l != nil; l = l.older {
		if b, first, second := l.slot(g); b.has(first, second) {
			return true
		}
	}
	return false
}
