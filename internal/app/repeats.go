package app

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/tape"
)

// Repeats looks for a request that is recorded with several answers, such as a
// page before and after a log-in. Its zero value has seen none.
type Repeats struct {
	mu    sync.Mutex
	First map[string][2]string // by request, the hashes of its first body and answer
	found string               // a request that got another answer later
	rules []string             // which would tell its answers apart
}

// Note takes in an exchange that was recorded.
func (r *Repeats) Note(s exchange.Sealed) {
	key := tape.Key(s.Request.Method, s.Request.URL)
	now := [2]string{exchange.Hash([]byte(s.Request.Body)), strconv.Itoa(s.Answer.Status) + exchange.Hash(s.Answer.Bytes())}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.First == nil {
		r.First = map[string][2]string{}
	}
	switch first, repeated := r.First[key]; {
	case !repeated:
		r.First[key] = now
	case first[1] == now[1]:
	case first[0] != now[0] && len(r.rules) < 2:
		r.found, r.rules = key, []string{"sequence", "body"}
	case r.found == "":
		r.found, r.rules = key, []string{"sequence"}
	}
}

// WarnOfRepeats names the rules that a replay needs, unless it has one of them.
func (w *Workspace) WarnOfRepeats(r *Repeats, rules []string) {
	if r.found != "" && !slices.ContainsFunc(r.rules, func(rule string) bool { return slices.Contains(rules, rule) }) {
		w.Warn(r.found + " got several answers, and a replay gives only the first; replay with --match " + strings.Join(r.rules, ","))
	}
}
