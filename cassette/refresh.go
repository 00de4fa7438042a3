package cassette

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/tape"
)

// refresh puts the new lines of each execution that passed where its first old
// line was, and drops its other old lines, but for those that [outdated] spares.
func (w *writer) refresh() error {
	if len(w.passed) == 0 {
		return nil
	}
	slices.SortStableFunc(w.passed, func(a, b *exchange.Execution) int { return a.Order - b.Order })
	fresh := map[exchange.Owner][]*tape.Line{}
	for _, execution := range w.passed {
		if execution.Masker.Late() > 0 {
			for _, line := range w.held[execution] {
				line.Scrub(execution.Masker)
			}
		}
		fresh[execution.Owner] = w.held[execution]
	}

	recorded, err := recordingsOf(w.file.Path, fresh)
	if err != nil {
		return err
	}
	old, spared := map[exchange.Owner][]*tape.Line{}, map[exchange.Owner][]bool{}
	for _, execution := range w.passed {
		var lost []string
		owner := execution.Owner
		if old[owner], spared[owner], lost = outdated(recorded[owner], fresh[owner]); lost != nil {
			warn(w.file.Warn, "dropped the lines that "+owner.Flow+" recorded with "+execution.Masker.Hunt(strings.Join(lost, "; ")))
		}
	}
	placed := map[exchange.Owner]bool{}
	place := func(owner exchange.Owner) []byte {
		if placed[owner] {
			return nil
		}
		placed[owner] = true
		return merge(old[owner], fresh[owner])
	}
	return tape.Edit(w.file, func(line jsonl.Line) ([]byte, error) {
		owner, err := tape.OwnerOf(line.Text)
		if _, refreshed := fresh[owner]; err != nil || !refreshed {
			return tape.Keep(line), err
		}
		if rest := spared[owner]; len(rest) > 0 {
			if spared[owner] = rest[1:]; rest[0] {
				return tape.Keep(line), nil
			}
		}
		return place(owner), nil
	}, func() (lines []byte) {
		for _, execution := range w.passed {
			lines = append(lines, place(execution.Owner)...)
		}
		return lines
	})
}

// outdated returns the old lines that fresh replaces, and for each old line whether it is spared.
// If a recording has the variables of fresh, those with other values are spared. Else the values
// may be new each time, as an id is, so all go, and lost says with which values they were made.
func outdated(recordings [][]*tape.Line, fresh []*tape.Line) (old []*tape.Line, spared []bool, lost []string) {
	vars, others := tape.VarsOf(fresh), make([]string, len(recordings))
	known := false
	for i, lines := range recordings {
		recorded := tape.VarsOf(lines) // none, if its run stopped early
		others[i] = tape.OtherVars(recorded, vars)
		known = known || others[i] == "" && len(recorded) > 0
	}
	for i, lines := range recordings {
		spare := known && others[i] != ""
		if spared = append(spared, slices.Repeat([]bool{spare}, len(lines))...); !spare {
			old = append(old, lines...)
		}
		if !known && others[i] != "" && !slices.Contains(lost, others[i]) {
			lost = append(lost, others[i])
		}
	}
	return old, spared, lost
}

func recordingsOf(path string, owners map[exchange.Owner][]*tape.Line) (map[exchange.Owner][][]*tape.Line, error) {
	index, err := tape.Open(path)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	recordings := map[exchange.Owner][][]*tape.Line{}
	for _, group := range index.Groups {
		if _, wanted := owners[group.Owner]; !wanted {
			continue
		}
		for _, positions := range index.Recordings(group) {
			lines, err := index.Lines(positions)
			if err != nil {
				return nil, err
			}
			recordings[group.Owner] = append(recordings[group.Owner], lines)
		}
	}
	return recordings, nil
}

// merge returns the fresh lines, each replaced by an old one that says the same.
func merge(old, fresh []*tape.Line) []byte {
	same := map[string][]*tape.Line{}
	for _, line := range old {
		key := essence(line)
		same[key] = append(same[key], line)
	}
	kept := make([]*tape.Line, len(fresh))
	var changedRequests strings.Builder
	for i, line := range fresh {
		if key := essence(line); len(same[key]) > 0 {
			kept[i], same[key] = same[key][0], same[key][1:]
		} else {
			changedRequests.WriteString(line.URL + "\n" + line.Asked().Body + "\n")
		}
	}
	var out bytes.Buffer
	for i, line := range fresh {
		if kept[i] != nil && !feeds(line, kept[i], changedRequests.String()) {
			line = kept[i]
		}
		out.Write(line.Encode())
	}
	return out.Bytes()
}

// feeds reports whether a volatile value of line went into one of the requests,
// as a captured request id does. Its old line would then not replay.
func feeds(line, old *tape.Line, requests string) bool {
	const shortestID = 4
	for name, value := range line.Headers {
		if value != old.Headers[name] && len(value) >= shortestID && strings.Contains(requests, value) {
			return true
		}
	}
	return false
}

var (
	volatileHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(date|age|expires|via|keep-alive|server-timing|traceparent|tracestate|cf-ray|report-to|x-timer|x-runtime|x-cache(-hits)?|x-served-by|x-amz-(id-2|cf-id|cf-pop)|x-azure-ref|x-cloud-trace-context)$` +
			`|(request|req|trace|correlation|span)-?id$|(response|process(ing)?|service)-(time|ms)$|rate-?limit-?(remaining|reset|used)`)
	})
	cookieExpiry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)expires=[^;]*`) })
)

// essence returns a line without the values that change on every request.
func essence(line *tape.Line) string {
	l := *line
	l.Unknown, l.Headers, l.HeaderValues = nil, maps.Clone(l.Headers), maps.Clone(l.HeaderValues)
	if l.Request != nil {
		l.Request = new(*l.Request)
		l.Request.Unknown = nil
	}
	for name := range l.Headers {
		if volatileHeader().MatchString(name) {
			l.Headers[name] = ""
			delete(l.HeaderValues, name)
		}
	}
	if cookies := line.Answer().Header["Set-Cookie"]; cookies != nil {
		l.Headers["set-cookie"] = cookieExpiry().ReplaceAllString(strings.Join(cookies, ";\n"), "")
		delete(l.HeaderValues, "set-cookie")
	}
	return string(l.Encode())
}
