package mock

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/reply"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/weburl"
)

// maskerLife is how many bytes of requests a masker sees before it is replaced.
// It remembers every credential, and a mock may run for weeks.
const maskerLife = 1 << 20

// A request is what decides the reply, where no rule has state.
type request struct{ method, host, target string }

// A deck is one version of the cassette file, with the state of its replay.
type deck struct {
	file    os.FileInfo // nil if there is none
	err     error       // why it cannot be served
	origins []string
	cache   cache

	mu       sync.RWMutex // held for writing to close, or to replace the masker
	replayer *cassette.Replayer
	rules    masking.Rules
	seen     atomic.Int64 // bytes, by the present masker

	// Each list tries the query as it is, and then in any order. Peeking
	// answers HEAD from the lines of GET, and uses none of them up.
	playing, peeking []*exchange.Execution
}

func openDeck(o *Options, file os.FileInfo) *deck {
	d := &deck{file: file, rules: o.Mask}
	d.replayer = &cassette.Replayer{Path: o.Path, Warn: func(message string) { o.Tell("warning: " + message) }}
	if _, _, d.err = exchange.TapeOf(d.replayer).Groups(); d.err == nil && (o.RewriteLinks || o.Origin != "") {
		d.origins, d.err = originsIn(o)
	}
	if d.err != nil {
		d.close()
		return d
	}
	begin := func(rules []string) (tries []*exchange.Execution) {
		for _, rules := range [][]string{rules, append(slices.Clip(rules), "sorted-query")} {
			execution := &exchange.Execution{Replay: o.Replay, AnyOrigin: true, Origin: o.Origin}
			execution.Replay.Match = rules
			exchange.TapeOf(d.replayer).Begin(execution)
			if tries = append(tries, execution); slices.Contains(rules, "sorted-query") {
				break
			}
		}
		return tries
	}
	d.playing, d.peeking = begin(o.Replay.Match), begin(nil)
	d.replaceMasker()
	return d
}

// originsIn lists the origins of the lines that count, the longest first.
func originsIn(o *Options) ([]string, error) {
	index, err := tape.Open(tape.Path(o.Path))
	if err != nil {
		return nil, err
	}
	defer index.Close()
	found := map[string]bool{}
	for i := range index.Entries {
		_, url := index.Entries[i].Request()
		if origin, _, _ := weburl.Split(url); origin != "" && !found[origin] {
			found[strings.Clone(origin)] = true
		}
	}
	origins := slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	if o.Origin == "" {
		// A bare mask in a body may stand for any secret.
		return slices.DeleteFunc(origins, func(origin string) bool { return origin == masktext.Bare }), nil
	}
	wanted, _, _ := weburl.Split(o.Origin)
	if !found[wanted] {
		o.Tell("warning: no line has the origin " + wanted + "; the cassette has " + cmp.Or(strings.Join(origins[:min(len(origins), 10)], ", "), "none"))
	}
	return []string{wanted}, nil
}

// maskedOrigin returns the mask with which link starts, or "".
func maskedOrigin(link string) string {
	if span, ok := masktext.Next(link, 0); ok && span.Start == 0 {
		return link[:span.End]
	}
	return ""
}

func (d *deck) isOf(file os.FileInfo) bool {
	if d.file == nil || file == nil {
		return d.file == file
	}
	return os.SameFile(d.file, file) && d.file.Size() == file.Size() && d.file.ModTime().Equal(file.ModTime())
}

func (d *deck) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.replayer.Close()
	d.playing = nil
}

func (d *deck) replaceMasker() {
	d.mu.Lock()
	defer d.mu.Unlock()
	masker := masking.New(d.rules)
	for _, execution := range slices.Concat(d.playing, d.peeking) {
		execution.Masker = masker
	}
}

// answer returns the recorded answer, and the method for which it was recorded.
func (d *deck) answer(asked request, header http.Header, body []byte) (method string, answer *exchange.Answer, err error) {
	size := len(asked.target) + len(body)
	for _, values := range header {
		size += len(strings.Join(values, ""))
	}
	if d.seen.Add(int64(size)) > maskerLife && d.seen.Swap(0) > maskerLife {
		d.replaceMasker()
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.playing == nil {
		return "", nil, cmp.Or[error](d.err, errClosed)
	}
	cue := func(tries []*exchange.Execution, method string) (*exchange.Answer, error) {
		call, err := reply.NewCall(tries[0], method, "http://"+asked.host+asked.target, header, body)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(asked.target, "?") {
			tries = tries[:1]
		}
		for i, execution := range tries {
			// Only the last miss is shown, and that of HEAD is never the last.
			call.Execution, call.Brief = execution, i < len(tries)-1 || method == http.MethodHead
			if err = exchange.TapeOf(d.replayer).Cue(call); !exchange.IsMiss(err) {
				break
			}
		}
		return call.Recorded, err
	}
	answer, err = cue(d.playing, asked.method)
	if asked.method == http.MethodHead && exchange.IsMiss(err) {
		answer, err = cue(d.peeking, http.MethodGet)
		return http.MethodGet, answer, err
	}
	return asked.method, answer, err
}
