package hunt

import (
	"math/rand/v2"
	"sync/atomic"
)

// A trace is a Bloom filter of the grams of every text that has passed. It adds
// a larger layer whenever one holds a gram for each word, which keeps false
// alarms near one in 10,000; each costs its caller a pass over all it has stored.
// The last layer may fill up, and then errs only towards "may hold".
type trace struct {
	newest atomic.Pointer[layer]
}

type layer struct {
	words []atomic.Uint64
	shift uint // turns a hash into an index of words
	grams atomic.Int64
	older *layer

	triples [2][256]uint64 // of bits; looking two up is quicker than shifting six
}

const (
	firstLayerBits = 12 // 32 KiB
	lastLayerBits  = 21 // 16 MiB
	layerStep      = 3
)

func newLayer(older *layer) *layer {
	bits := uint(firstLayerBits)
	if older != nil {
		bits = 64 - older.shift + layerStep
	}
	l := &layer{words: make([]atomic.Uint64, 1<<bits), shift: 64 - bits, older: older}
	random := rand.NewPCG(1, 1)
	for i := range 2 * 256 {
		r := random.Uint64()
		l.triples[i/256][i%256] = 1<<(r&63) | 1<<(r>>6&63) | 1<<(r>>12&63)
	}
	return l
}

// slot returns a gram's word, and its six bits in it.
func (l *layer) slot(g uint64) (word *atomic.Uint64, bits uint64) {
	h := hash(g)
	h = hash(h ^ h>>32)
	return &l.words[h>>(l.shift&63)], l.triples[0][byte(h>>24)] | l.triples[1][byte(h>>32)]
}

func (t *trace) add(text string) {
	const chunk = 2048
	for start := 0; start+longGram <= len(text); start += chunk {
		t.withRoom().add(text[start:min(start+chunk+longGram-1, len(text))])
	}
}

func (t *trace) withRoom() *layer {
	l := t.newest.Load()
	if l == nil || l.grams.Load() >= int64(len(l.words)) && len(l.words) < 1<<lastLayerBits {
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
		if word, bits := l.slot(g); word.Load()&bits != bits {
			word.Or(bits)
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
		if word, bits := l.slot(g); word.Load()&bits == bits {
			return true
		}
	}
	return false
}
