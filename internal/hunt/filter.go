package hunt

import (
	"math/bits"
	"slices"
)

// longGram is the number of bytes that fit in one gram.
const longGram = 8

// gram packs up to longGram bytes into a number.
func gram(s string) (g uint64) {
	for i := range len(s) {
		g = g<<8 | uint64(s[i])
	}
	return g
}

// hash spreads a gram; its high bits are the good ones.
func hash(g uint64) uint64 { return g * 0x9E3779B97F4A7C15 }

// An index tells where a needle may start, and how long it would be. Needles
// with one beginning, as JWTs have, cost a look-up for each length, not each needle.
type index struct {
	lengths map[uint64][]int // by first gram
	filter  []uint64         // a bit for each first gram; kept sparse
	shift   int              // turns a hash into a bit of filter
}

func (x *index) add(g uint64, length int) {
	const bitsPerGram = 256
	if x.lengths == nil {
		x.lengths = map[uint64][]int{}
	}
	if !slices.Contains(x.lengths[g], length) {
		x.lengths[g] = append(x.lengths[g], length)
	}
	if len(x.lengths)*bitsPerGram <= len(x.filter)*64 {
		x.mark(g)
		return
	}
	x.filter = make([]uint64, max(256, 2*len(x.filter)))
	x.shift = 64 - bits.TrailingZeros(uint(len(x.filter)*64))
	for g := range x.lengths {
		x.mark(g)
	}
}

func (x *index) mark(g uint64) {
	bit := hash(g) >> x.shift
	x.filter[bit/64] |= 1 << (bit % 64)
}

// next returns the first offset at or after from where a needle may start, or -1.
func (x *index) next(text string, from, width int) int {
	filter, shift := x.filter, x.shift&63
	if filter == nil || from+width > len(text) {
		return -1
	}
	keep := ^uint64(0) >> (64 - 8*width)
	g := gram(text[from : from+width-1])
	for i := from + width - 1; i < len(text); i++ {
		g = g<<8 | uint64(text[i])
		if bit := hash(g&keep) >> shift; filter[bit/64]&(1<<(bit%64)) != 0 {
			return i - width + 1
		}
	}
	return -1
}
