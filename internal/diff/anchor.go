package diff

import (
	"hash/maphash"
	"slices"
	"sort"

	"github.com/reprise/reprise/internal/jsonv"
)

// anchors returns the most items that occur once in each stretch and come in
// the same order in both, as patience diff does.
func (a *aligner) anchors(start, end pair) []pair {
	type tally struct {
		count pair
		after int
	}
	seed := maphash.MakeSeed()
	tallies := make(map[uint64]tally, end.before-start.before)
	hashes := make([]uint64, end.before-start.before)
	for i := range hashes {
		hashes[i] = a.hash(seed, a.before[start.before+i])
		t := tallies[hashes[i]]
		t.count.before++
		tallies[hashes[i]] = t
	}
	for j := start.after; j < end.after; j++ {
		hash := a.hash(seed, a.after[j])
		if t, ok := tallies[hash]; ok {
			tallies[hash] = tally{pair{t.count.before, t.count.after + 1}, j}
		}
	}
	var unique []pair
	for i, hash := range hashes {
		if t := tallies[hash]; t.count == (pair{1, 1}) {
			unique = append(unique, pair{start.before + i, t.after})
		}
	}
	return longestRising(unique)
}

// longestRising returns the longest subsequence whose after indexes rise.
func longestRising(pairs []pair) []pair {
	// ends[n] is the pair that best ends a subsequence of length n.
	ends := []int{absent}
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(ends)-1, func(n int) bool { return pairs[ends[n+1]].after > p.after })
		previous[i] = ends[n]
		if n+1 == len(ends) {
			ends = append(ends, i)
		}
		ends[n+1] = i
	}
	var rising []pair
	for i := ends[len(ends)-1]; i != absent; i = previous[i] {
		rising = append(rising, pairs[i])
	}
	slices.Reverse(rising)
	return rising
}

// hash is the same for values that are equal without the help of Same.
func (o Options) hash(seed maphash.Seed, v any) uint64 {
	switch v := v.(type) {
	case jsonv.Number:
		return maphash.String(seed, string(v.Canonical())) + 1
	case string:
		return maphash.String(seed, v)
	case []any:
		sum := uint64('[')
		for _, item := range v {
			sum = maphash.Comparable(seed, [2]uint64{sum, o.hash(seed, item)})
		}
		return sum
	case *jsonv.Object:
		sum := uint64('{')
		for _, m := range v.Members {
			if !o.skips(m.Key) {
				sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, m.Key), o.hash(seed, m.Value)})
			}
		}
		return sum
	}
	return maphash.String(seed, jsonv.Compact(v)) + 2
}
