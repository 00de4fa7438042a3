package diff

import "github.com/reprise/reprise/internal/jsonv"

const (
	absent = -1

	// maxTable bounds the search for the best alignment, which is quadratic.
	maxTable = 64 * 64

	// editCost is the cost of adding, removing or replacing one item.
	editCost = 100
)

// A pair holds an index into each list.
type pair struct{ before, after int }

// An aligner decides which items of two lists correspond.
type aligner struct {
	Options
	before, after []any

	// edits lists, in order, the items that may differ. One side is absent
	// for an item that was added or removed.
	edits []pair
}

// align covers the items from start up to end. A long stretch is split once,
// at anchors; what is still long after that is paired by position.
func (a *aligner) align(start, end pair, split bool) {
	both := func() bool { return start.before < end.before && start.after < end.after }
	for both() && a.equal(a.before[start.before], a.after[start.after]) {
		start = pair{start.before + 1, start.after + 1}
	}
	for both() && a.equal(a.before[end.before-1], a.after[end.after-1]) {
		end = pair{end.before - 1, end.after - 1}
	}
	rows, columns := end.before-start.before, end.after-start.after
	switch {
	case !both(), rows == 1 && columns == 1:
		a.byPosition(start, end)
	case rows <= maxTable/columns:
		a.byCost(start, end)
	case split:
		for _, anchor := range a.anchors(start, end) {
			// The anchor opens the next stretch, where equal confirms it.
			a.align(start, anchor, false)
			start = anchor
		}
		a.align(start, end, false)
	default:
		a.byPosition(start, end)
	}
}

func (a *aligner) byPosition(start, end pair) {
	i, j := start.before, start.after
	for ; i < end.before && j < end.after; i, j = i+1, j+1 {
		a.edits = append(a.edits, pair{i, j})
	}
	for ; i < end.before; i++ {
		a.edits = append(a.edits, pair{i, absent})
	}
	for ; j < end.after; j++ {
		a.edits = append(a.edits, pair{absent, j})
	}
}

// byCost takes the cheapest edits.
func (a *aligner) byCost(start, end pair) {
	before, after := a.before[start.before:end.before], a.after[start.after:end.after]
	// cost[i][j] turns before[i:] into after[j:].
	cost := make([][]int, len(before)+1)
	for i := len(before); i >= 0; i-- {
		cost[i] = make([]int, len(after)+1)
		for j := len(after); j >= 0; j-- {
			if i == len(before) || j == len(after) {
				cost[i][j] = editCost * (len(before) - i + len(after) - j)
				continue
			}
			cost[i][j] = min(cost[i+1][j+1]+a.distance(before[i], after[j]), cost[i+1][j]+editCost, cost[i][j+1]+editCost)
		}
	}
	i, j := 0, 0
	for i < len(before) && j < len(after) {
		edit := pair{start.before + i, start.after + j}
		switch cost[i][j] {
		case cost[i+1][j+1] + a.distance(before[i], after[j]):
			i, j = i+1, j+1
		case cost[i+1][j] + editCost:
			edit.after = absent
			i++
		default:
			edit.before = absent
			j++
		}
		a.edits = append(a.edits, edit)
	}
	a.byPosition(pair{start.before + i, start.after + j}, end)
}

// distance is the cost of pairing two items. It is always less than removing
// one and adding the other, and least for objects that share most members.
func (a *aligner) distance(before, after any) int {
	if a.equal(before, after) {
		return 0
	}
	x, _ := before.(*jsonv.Object)
	y, _ := after.(*jsonv.Object)
	if x == nil || y == nil {
		return editCost
	}
	inAfter, shared := y.Index(), 0
	for _, m := range x.Members {
		if v, ok := inAfter.Get(m.Key); ok && !a.skips(m.Key) && a.equal(m.Value, v) {
			shared++
		}
	}
	size := max(a.size(x), a.size(y))
	return 1 + (2*editCost-2)*(size-shared)/size
}
