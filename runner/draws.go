package runner

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reprise/reprise/internal/exchange"
)

const kindUUID = "newUuid"

// fresh returns a new value of a kind that template.Scope names.
func (r *run) fresh(kind string) string {
	now := time.Now
	if r.Now != nil {
		now = r.Now
	}
	switch kind {
	case "newDate":
		return now().UTC().Format("2006-01-02T15:04:05.000Z")
	case "newTimestamp":
		return strconv.FormatInt(now().UnixMilli(), 10)
	}
	var random [16]byte
	r.mu.Lock()
	if _, err := io.ReadFull(cmp.Or(r.Random, rand.Reader), random[:]); err != nil {
		_, _ = rand.Read(random[:]) // it never fails
	}
	r.mu.Unlock()
	if kind == kindUUID {
		id, _ := uuid.NewRandomFromReader(strings.NewReader(string(random[:])))
		return id.String()
	}
	return strconv.FormatFloat(float64(binary.BigEndian.Uint64(random[:])>>11)/(1<<53), 'f', -1, 64)
}

// draw returns the value that the recording drew at this point, or else fresh,
// and notes it for the next line.
func (s *scope) draw(kind, fresh string) string {
	key, drawn := exchange.DrawKey(s.owner, kind), fresh
	if s.memory != nil && !s.redrawing {
		// More attempts than were recorded go round the same values, whose lines exist.
		if recorded := s.memory.Draws[key]; len(recorded) > 0 {
			drawn = recorded[s.drawn[key]%len(recorded)]
			s.drawn = with(s.drawn, key, s.drawn[key]+1)
			if s.requesting == s.owner {
				s.reused, s.moreDraws = true, s.drawn[key] < len(recorded)
			}
		}
	}
	if s.requesting == s.owner {
		key = kind
	} else if kind == kindUUID {
		s.uuids = append(s.uuids, drawn)
	}
	s.notes.Generated = with(s.notes.Generated, key, append(s.notes.Generated[key], drawn))
	return drawn
}

// forgetDraws drops what an attempt drew without getting a line for it.
func (x *execution) forgetDraws() {
	maps.DeleteFunc(x.notes.Generated, func(key string, _ []string) bool { return !strings.Contains(key, "/") })
}

// concealDraws makes a secret of each drawn UUID that went into one, as in "pw-{{newUuid}}".
func (x *execution) concealDraws() {
	conceal := func(id string) bool {
		within := x.masker.Within(id)
		if within {
			x.masker.Add(kindUUID, id)
		}
		return within
	}
	for _, id := range x.notes.Generated[kindUUID] {
		conceal(id)
	}
	x.uuids = slices.DeleteFunc(x.uuids, conceal)
}

// takeNotes returns the notes for a line, and starts those of the next.
func (x *execution) takeNotes() exchange.Notes {
	notes := x.notes
	x.notes = exchange.Notes{}
	return notes
}

func with[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
