package cassette

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/veil"
)

// This file holds the matches in which a recorded mask stands for text that the request has in clear.

// owned returns the step's own lines that match q.
func (s *session) owned(step string, q *query) ([]int32, error) {
	return s.fitting(s.own[step], q, "")
}

// unowned returns the lines of no flow that match q only loosely. As no step
// vouches for them, a mask stands for no more than one piece of the URL.
func (s *session) unowned(q *query) ([]int32, error) {
	if s.match.mcp {
		return s.looseCalls(q)
	}
	if s.match.anyOrigin {
		return s.standIns(q)
	}
	return s.fitting(s.searchedUnowned, q, "/?&#")
}

// standIns returns the lines that match q for a client that has secrets of its
// own: any mask stands for one piece of the URL. The lines that spell out most of the URL win.
func (s *session) standIns(q *query) (lines []int32, err error) {
	method, asked, _ := strings.Cut(q.keys[0], " ")
	longest := 0
	for _, i := range s.maskedURLs() {
		recordedMethod, url := s.Entries[i].Request()
		if recordedMethod != method || !s.match.serves(s.Entries[i].Key) || !mayShareTarget(url, asked) {
			continue
		}
		_, recorded, _ := strings.Cut(s.match.key(s.Entries[i].Key), " ")
		found := veil.Fits(recorded, masktext.Find(recorded), asked, "/?&#")
		if found && s.match.Body {
			line, err := s.Line(i)
			if err != nil {
				return nil, err
			}
			found = s.bodyFits(line, q)
		}
		if found && len(recorded) > longest {
			lines, longest = nil, len(recorded)
		}
		if found && len(recorded) == longest {
			lines = append(lines, i)
		}
	}
	return lines, nil
}

// mayShareTarget is a quick test that spares most lines the full one: the last
// piece of a recorded path must be in the asked one, unless it is masked or encoded.
func mayShareTarget(recorded, asked string) bool {
	recorded, _, _ = strings.Cut(recorded, "?")
	last := recorded[strings.LastIndexByte(recorded, '/')+1:]
	return strings.Contains(asked, last) || strings.Contains(asked, "%") || strings.ContainsAny(last, "*#")
}

func (s *session) bodyFits(line *tape.Line, q *query) bool {
	return !s.match.Body || slices.ContainsFunc(q.bodies, func(body any) bool { return len(s.match.bodyChanges(line, body)) == 0 })
}

// fitting returns the candidates that match q, where a mask that was found by
// search may stand for the request's own text.
func (s *session) fitting(candidates []int32, q *query, barred string) ([]int32, error) {
	var lines []int32
	for _, i := range candidates {
		e := &s.Entries[i]
		if s.match.mcp && !s.match.serves(e.Key) {
			continue
		}
		key := s.match.key(e.Key)
		same := slices.Contains(q.keys[:q.plain], key)
		if same && !s.match.Body {
			lines = append(lines, i)
			continue
		}
		if !same && (!e.Searched || !masktext.Has(key)) {
			continue
		}
		line, err := s.Line(i)
		if err != nil {
			return nil, err
		}
		keyFits := same || slices.ContainsFunc(q.keys, func(asked string) bool { return fits(key, line.Searched, asked, barred) })
		if keyFits && s.bodyFits(line, q) {
			lines = append(lines, i)
		}
	}
	return lines, nil
}
