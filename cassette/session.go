package cassette

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/tape"
)

// A session is the matcher: it answers the calls of one execution.
type session struct {
	*library
	execution *exchange.Execution
	match     Match
	group     *tape.Group        // the execution's own lines; nil if it has none
	lines     []int32            // those of them that count
	own       map[string][]int32 // the same, by step

	mu     sync.Mutex
	used   map[int32]bool
	queues map[string]*queue // by request
	newest map[*tape.Group]int32

	byServer      map[string]*session // for MCP calls
	withoutMasked map[string]Match    // in those, by key: the rules that ignore what any line masks
}

const maxQueues = 10_000

// A queue is the answers to one request under Sequence.
type queue struct {
	lines []int32
	next  int
}

func newSession(l *library, execution *exchange.Execution, match Match) *session {
	s := &session{
		library: l, execution: execution, match: match.within(execution), group: l.groupOf(execution.Owner),
		own: map[string][]int32{}, used: map[int32]bool{}, queues: map[string]*queue{}, newest: map[*tape.Group]int32{},
	}
	if l.isFixture {
		s.match.Sequence, s.match.SortedQuery = true, true
	}
	if s.group != nil && execution.Flow != "" {
		if s.lines = s.group.Entries; execution.Probe.Newest {
			s.lines = l.newest(s.group)
		}
		for _, i := range s.lines {
			s.own[l.Entries[i].Step] = append(s.own[l.Entries[i].Step], i)
		}
	}
	return s
}

// memory gathers the values that the execution's own lines keep.
func (s *session) memory(sealed bool) *exchange.Memory {
	m := &exchange.Memory{Sealed: sealed, Bare: s.group == nil && s.hasKlaus, Vars: map[string]string{}, Draws: map[string][]string{}}
	m.Masked, m.MaskedAnywhere = s.masked, s.masked
	if s.group == nil {
		return m
	}
	m.Masked = s.group.Masked
	maps.Copy(m.Vars, s.group.Vars)
	for _, i := range slices.Backward(s.lines) {
		if !s.Entries[i].Generated && !s.execution.Probe.Newest {
			continue
		}
		line, err := s.Line(i)
		if err != nil {
			continue // it is reported if it is ever the answer
		}
		if s.execution.Probe.Newest {
			maps.Copy(m.Vars, line.Vars)
		}
		for key, values := range line.Generated {
			if !strings.Contains(key, "/") {
				key = exchange.DrawKey(line.Step, key)
			}
			m.Draws[key] = append(values, m.Draws[key]...)
		}
	}
	return m
}

// A query is a call in the forms that lines are compared with.
type query struct {
	masked exchange.Request
	keys   []string // as rendered, as masked, and as klaus would have them
	plain  int      // how many of keys may match a line that names a flow
	bodies []any    // as rendered and as masked; nil without the Body rule
}

func (s *session) newQuery(call *exchange.Call) *query {
	q := &query{masked: exchange.Seal(s.execution.Masker, call.Request, nil, nil).Request}
	add := func(url string) {
		if key := s.match.key(tape.Key(call.Request.Method, url)); url != "" && !slices.Contains(q.keys, key) {
			q.keys = append(q.keys, key)
		}
	}
	// A secret that is set now need not be the one that was recorded, so the
	// text counts both before and after the search.
	add(q.masked.URL)
	add(call.Request.URL)
	q.plain = len(q.keys)
	if s.hasKlaus {
		for _, url := range []string{call.Request.URL, call.OtherURL, q.masked.URL} {
			add(klausKey(url))
			add(klausKey(s.execution.Masker.Hunt(url)))
		}
	}
	if s.match.Body {
		q.bodies = []any{bodyValue(q.masked)}
		if q.masked.Body != call.Request.Body {
			q.bodies = append(q.bodies, bodyValue(call.Request))
		}
	}
	return q
}

// answer returns the line for call. Its error is an exchange.Fault.
func (s *session) answer(call *exchange.Call) (*tape.Line, error) {
	if call.Kind == exchange.KindMCP && !s.match.mcp {
		return s.forMCP(call).answer(call)
	}
	i, err := s.take(call, s.newQuery(call))
	if err != nil {
		return nil, err
	}
	return s.Line(i) // outside the lock, as it is the dearest part
}

// take returns the position of the line for call, and notes its use.
func (s *session) take(call *exchange.Call, q *query) (int32, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pick := s.first
	if s.match.Sequence {
		pick = s.nextInSequence
	}
	i, err := pick(call.Step, q)
	if err != nil {
		return -1, err
	}
	if i < 0 {
		return -1, s.miss(call, q)
	}
	call.Line = int(s.Entries[i].Number)
	if s.match.Sequence {
		s.used[i] = true
		own := s.own[call.Step]
		next, isOwn := slices.BinarySearch(own, i)
		call.More = isOwn && next+1 < len(own) && s.Entries[own[next+1]].Again
	}
	if used := s.execution.Probe.Used; used != nil {
		used(int(s.Entries[i].Number))
		// A step's first line also keeps the values that it needs, even where another line answers.
		if own := s.own[call.Step]; len(own) > 0 && !call.Again {
			used(int(s.Entries[own[0]].Number))
		}
	}
	return i, nil
}

// first returns the first line that matches, or -1.
func (s *session) first(step string, q *query) (int32, error) {
	limit := 1
	if s.execution.Probe.Newest {
		limit = len(s.Entries)
	}
	lines, err := s.anyones(q, limit)
	if len(lines) == 0 && err == nil {
		lines, err = s.owned(step, q)
	}
	if len(lines) == 0 && err == nil {
		lines, err = s.unowned(q)
	}
	if len(lines) == 0 {
		return -1, err
	}
	return lines[0], err
}

// nextInSequence returns the first matching line not yet used, else the last, or -1.
func (s *session) nextInSequence(step string, q *query) (int32, error) {
	name := strings.Join(q.keys, "\n")
	if s.match.Body {
		name += "\n" + s.match.bodyDigest(q.bodies[0])
	}
	own := func() ([]int32, error) { return s.owned(step, q) }
	others := func() ([]int32, error) {
		lines, err := s.anyones(q, len(s.Entries))
		if flows := slices.DeleteFunc(slices.Clone(lines), func(i int32) bool { return s.Entries[i].Group.Flow != s.execution.Flow }); len(flows) > 0 {
			lines = flows
		}
		return lines, err
	}
	tiers := []struct {
		name string
		find func() ([]int32, error)
	}{{step + "\x00" + name, own}, {name, others}, {name + "\x00", func() ([]int32, error) { return s.unowned(q) }}}
	for _, tier := range tiers {
		waiting := s.queues[tier.name]
		if waiting == nil {
			lines, err := tier.find()
			if err != nil {
				return -1, err
			}
			if len(lines) == 0 {
				continue
			}
			if waiting = (&queue{lines: lines}); len(lines) > 1 {
				// A queue only saves a search: used says where each one stands.
				if len(s.queues) >= maxQueues {
					clear(s.queues)
				}
				s.queues[tier.name] = waiting
			}
		}
		for waiting.next < len(waiting.lines)-1 && s.used[waiting.lines[waiting.next]] {
			waiting.next++
		}
		return waiting.lines[waiting.next], nil
	}
	return -1, nil
}

// anyones returns the lines that match q to the letter, whoever recorded them;
// at least the first limit of them.
func (s *session) anyones(q *query, limit int) ([]int32, error) {
	var lines []int32
	for n, key := range q.keys {
		var found []int32
		if !s.match.Body {
			found = s.keyTable(s.match).withKey(key, limit)
		}
		for _, body := range q.bodies {
			more, err := s.withBody(s.match, key, s.match.bodyDigest(body))
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
		lines = append(lines, slices.DeleteFunc(found, func(i int32) bool {
			return n >= q.plain && s.Entries[i].Group.Flow != "" || s.outdated(i)
		})...)
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func (s *session) outdated(i int32) bool {
	if !s.execution.Probe.Newest {
		return false
	}
	group := s.Entries[i].Group
	if _, known := s.newest[group]; !known {
		s.newest[group] = s.library.newest(group)[0]
	}
	return i < s.newest[group]
}
