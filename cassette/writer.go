package cassette

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/tape"
)

// A writer puts one run's lines into a cassette, and keeps them masked as the
// run learns more secrets.
type writer struct {
	file     jsonl.File
	deferred bool // hold the lines for a refresh instead of appending them

	mu        sync.Mutex
	err       error // the first; nothing is added after it
	seed      maphash.Seed
	written   map[uint64][]origin // this run's lines in the file, by hash
	count     int
	lastOrder int
	shuffled  bool // parallel executions have mixed their lines
	late      int  // the masker's count when the lines were last scrubbed
	masker    *masking.Masker

	held   map[*exchange.Execution][]*tape.Line
	passed []*exchange.Execution
}

// An origin is what a written line does not say about itself.
type origin struct {
	masker        *masking.Masker
	order, serial int
}

func (w *writer) add(call *exchange.Call, notes exchange.Notes) error {
	execution := call.Execution
	line := tape.NewLine(call, notes)
	w.mu.Lock()
	defer w.mu.Unlock()
	if execution.Masker.Late() != call.Sealed().Late {
		line.Scrub(execution.Masker)
	}
	if w.deferred {
		if w.held == nil {
			w.held = map[*exchange.Execution][]*tape.Line{}
		}
		w.held[execution] = append(w.held[execution], line)
		return nil
	}
	if w.scrubLocked(execution.Masker) != nil {
		return w.err
	}
	data := line.Encode()
	if err := w.file.Append(data); err != nil {
		w.err = tape.Unwritable(w.file.Path, err)
		return w.err
	}
	if w.written == nil {
		w.written, w.seed = map[uint64][]origin{}, maphash.MakeSeed()
	}
	hash := w.hash(data[:len(data)-1])
	w.written[hash] = append(w.written[hash], origin{execution.Masker, execution.Order, w.count})
	w.count++
	w.shuffled, w.lastOrder = w.shuffled || execution.Order < w.lastOrder, execution.Order
	return nil
}

func (w *writer) hash(text []byte) uint64 { return maphash.Bytes(w.seed, text) }

// scrub masks, in the lines already written, the secrets that were learnt after them.
func (w *writer) scrub(masker *masking.Masker) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scrubLocked(masker)
}

func (w *writer) scrubLocked(masker *masking.Masker) error {
	w.masker = masker
	late := masker.Late()
	if late == w.late || w.count == 0 {
		w.late = late
		return w.err
	}
	w.late = late
	moved := map[uint64]uint64{}
	err := tape.Edit(w.file, func(old jsonl.Line) ([]byte, error) {
		hash := w.hash(old.Text)
		if origins := w.written[hash]; origins != nil {
			if line, err := tape.Decode(old.Text); err == nil && line.Scrub(origins[0].masker) {
				data := line.Encode()
				moved[hash] = w.hash(data[:len(data)-1])
				return data, nil
			}
		}
		return tape.Keep(old), nil
	}, nil)
	for from, to := range moved {
		w.written[to] = append(w.written[to], w.written[from]...)
		delete(w.written, from)
	}
	w.err = cmp.Or(w.err, err)
	return w.err
}

func (w *writer) end(execution *exchange.Execution, passed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case !w.deferred:
	case passed && (execution.Flow != "" || w.held[execution] != nil):
		w.passed = append(w.passed, execution)
	default:
		delete(w.held, execution)
	}
}

func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deferred {
		w.err = cmp.Or(w.err, w.refresh())
	} else if w.masker != nil && w.scrubLocked(w.masker) == nil && w.shuffled {
		w.err = w.sort()
	}
	w.shuffled, w.passed, w.held = false, nil, nil
	return w.err
}

// sort moves this run's lines to the end of the file, in the order of their executions.
func (w *writer) sort() error {
	type ownLine struct {
		origin
		data []byte
	}
	var own []ownLine
	// An identical line from an earlier run comes before ours, and must stay where it is.
	total := map[uint64]int{}
	err := tape.Edit(w.file, func(line jsonl.Line) ([]byte, error) {
		if hash := w.hash(line.Text); w.written[hash] != nil {
			total[hash]++
		}
		return tape.Keep(line), nil
	}, nil)
	if err != nil {
		return err
	}
	return tape.Edit(w.file, func(line jsonl.Line) ([]byte, error) {
		hash := w.hash(line.Text)
		origins, left := w.written[hash], total[hash]
		if total[hash]--; left > len(origins) || left <= 0 {
			return tape.Keep(line), nil
		}
		own = append(own, ownLine{origins[len(origins)-left], tape.Keep(line)})
		return nil, nil
	}, func() (lines []byte) {
		slices.SortFunc(own, func(a, b ownLine) int { return cmp.Or(a.order-b.order, a.serial-b.serial) })
		for _, line := range own {
			lines = append(lines, line.data...)
		}
		return lines
	})
}
