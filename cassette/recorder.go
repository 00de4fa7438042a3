package cassette

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"sync"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/stream"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/mask"
)

// A Mode says what a [Recorder] does with the lines that are there already.
type Mode int

const (
	// Append sends every request, and adds its line at once.
	Append Mode = iota

	// Refresh sends every request. Close then replaces the old lines of each
	// flow that passed, or those of no flow if requests were made outside one.
	// A line that differs only in volatile headers, such as Date, stays as it was.
	Refresh

	// Missing answers from the cassette what it can, and sends and adds the rest.
	Missing
)

// A Recorder sends requests unchanged, gives its caller the real responses, and
// writes masked lines. It is safe for concurrent use, also by several
// processes, and must not be changed or copied after its first use.
type Recorder struct {
	// Path names the cassette.
	Path string

	// Transport sends the requests. It is required: nothing goes live by default.
	Transport http.RoundTripper

	Mode Mode

	// Match holds the rules by which Missing looks for a line.
	Match Match

	// Streams allows a flow's SSE and WebSocket steps.
	Streams bool

	// Masker masks requests that no flow makes. Nil means the default rules.
	Masker *mask.Masker

	// Warn, if not nil, hears of bodies that deserve a look before they are
	// committed, and of a torn last line. Its messages are masked.
	Warn func(message string)

	taped
	opening sync.Once
	err     error
	writer  *writer
	old     *Replayer // under Missing
	plain   *exchange.Execution

	replayedMasks sync.Map
}

// Open creates the cassette if need be, and fails if it cannot be written.
// The first request calls it; calling it earlier finds that out earlier.
func (r *Recorder) Open() error {
	r.opening.Do(func() {
		r.plain = &exchange.Execution{Masker: forkOf(r.Masker)}
		file := jsonl.File{Path: tape.Path(r.Path), Warn: r.Warn}
		r.writer = &writer{file: file, deferred: r.Mode == Refresh}
		if r.Transport == nil {
			r.err = errors.New("a cassette.Recorder needs a Transport")
		} else if err := file.Prepare(); err != nil {
			r.err = tape.Unwritable(file.Path, err)
		} else if r.Mode == Append {
			r.err = tape.CheckStart(file.Path)
		} else {
			// Both modes rely on the old lines, so a broken one is found before anything is sent.
			r.old = &Replayer{Path: r.Path, Match: r.Match, Streams: r.Streams, Warn: r.Warn}
			if r.err = r.old.open(); r.Mode == Refresh {
				r.old.Close()
				r.old = nil
			}
		}
		if r.err == nil && r.old != nil {
			replaying{r.old}.Begin(r.plain)
		}
	})
	return r.err
}

// Close finishes the cassette, and returns the first error in writing it.
func (r *Recorder) Close() error { return r.finish(true) }

func (r *Recorder) finish(plainPassed bool) error {
	r.opening.Do(func() { r.err = fs.ErrClosed })
	if r.writer == nil || r.err != nil {
		return nil //nolint:nilerr // Open has reported it, and nothing was written
	}
	if r.old != nil {
		r.old.Close()
	}
	r.writer.end(r.plain, plainPassed)
	return r.writer.close()
}

// RoundTrip sends request and records the answer. A stream, such as
// text/event-stream, is recorded when its body ends or is closed.
func (r *Recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	driven := exchange.CallFrom(request.Context()) != nil
	call, request, err := callFor(request, func() *exchange.Execution {
		_ = r.Open() // Cue reports the error
		return r.plain
	})
	if err == nil {
		err = recording{r}.Cue(call)
	}
	if err != nil {
		if request != nil && request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	if call.Recorded != nil {
		return respond(request, call.Recorded), nil
	}
	response, err := r.Transport.RoundTrip(request)
	if err != nil || driven || response.StatusCode == http.StatusSwitchingProtocols {
		return response, err // who made the call saves it, knowing more of its secrets
	}
	return record(call, response)
}

// record saves the response to a request that no flow made.
func record(call *exchange.Call, response *http.Response) (*http.Response, error) {
	head := *response
	head.Header = response.Header.Clone()
	save := func(body []byte) error {
		body, err := exchange.Decompress(body, head.Header)
		if err != nil {
			return fmt.Errorf("cannot record the response: %w", err)
		}
		call.Seal(exchange.NewAnswer(&head, body), nil)
		return call.Save(exchange.Notes{})
	}
	if stream.Is(response.Header.Get("Content-Type")) {
		response.Body = &teeBody{ReadCloser: response.Body, save: save}
		return response, nil
	}
	defer response.Body.Close()
	body, err := content.Read(response.Body, "", response.ContentLength, exchange.MaxBodyBytes)
	if err == nil {
		err = save(body)
	}
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// A teeBody lets a stream through, and saves what was read when it is over.
type teeBody struct {
	io.ReadCloser
	mu   sync.Mutex
	read []byte
	save func([]byte) error
}

func (t *teeBody) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	t.mu.Lock()
	t.read = append(t.read, p[:n]...)
	t.mu.Unlock()
	if err == io.EOF {
		if err := t.finish(); err != nil {
			return n, err
		}
	}
	return n, err
}

func (t *teeBody) Close() error { return errors.Join(t.ReadCloser.Close(), t.finish()) }

func (t *teeBody) finish() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	save := t.save
	if t.save = nil; save == nil {
		return nil
	}
	return save(t.read)
}

// recording is a Recorder as an exchange.Tape.
type recording struct{ *Recorder }

func (r recording) Begin(execution *exchange.Execution) *exchange.Memory {
	if r.Open() != nil || r.old == nil {
		return nil
	}
	memory := replaying{r.old}.Begin(execution)
	memory.Sealed = false
	return memory
}

func (r recording) Cue(call *exchange.Call) error {
	if call.Cued {
		return nil
	}
	if err := refuseStream(call, r.Streams); err != nil {
		return err
	}
	if err := r.Open(); err != nil {
		return err
	}
	// Nothing more is sent once lines cannot be kept; and the request may have taught a secret.
	if err := r.writer.scrub(call.Execution.Masker); err != nil {
		return err
	}
	call.Save = func(notes exchange.Notes) error {
		r.warnOfBody(call)
		return r.writer.add(call, notes)
	}
	if r.old != nil {
		if err := r.cueMissing(call); err != nil {
			return err
		}
	}
	call.Cued = true
	return nil
}

func (r recording) cueMissing(call *exchange.Call) error {
	call.Brief = true
	line, err := replaying{r.old}.find(call)
	if _, missed := errors.AsType[*MissError](err); err != nil && !missed {
		return err
	}
	if err == nil {
		call.Save = func(exchange.Notes) error { return nil }
		if !call.Fresh {
			play(line, call)
			r.noteReplayed(call.Recorded)
			return nil
		}
	}
	if call.Reused {
		return exchange.ErrRedraw
	}
	if call.Blind == "" && call.Execution.Flow == "" {
		call.Blind = call.Request.FindMask(func(name string) bool { _, replayed := r.replayedMasks.Load(name); return replayed })
	}
	if call.Blind != "" {
		masked := exchange.Seal(call.Execution.Masker, call.Request, nil, nil).Request
		return &exchange.Error{Code: exchange.CodeBlind, Message: tape.Key(masked.Method, masked.URL) + " was not sent: it holds a mask in place of a secret (" + call.Blind + ")"}
	}
	return nil
}

func (r recording) End(execution *exchange.Execution, passed bool) {
	if r.Open() == nil {
		r.writer.end(execution, passed)
	}
}

func (r recording) Groups() (owners []exchange.Owner, vars map[string]bool, err error) {
	if err := r.Open(); err != nil || r.old == nil {
		return nil, nil, err
	}
	return replaying{r.old}.Groups()
}

// noteReplayed remembers the masks that a caller outside a flow has been given.
func (r *Recorder) noteReplayed(answer *exchange.Answer) {
	answer.EachText(func(text string) {
		for _, span := range masktext.Find(text) {
			if span.Name != "" && !slices.Contains(answer.Lookalikes, span.Name) {
				r.replayedMasks.Store(span.Name, true)
			}
		}
	})
}

const largeBody = 1 << 20

func (r *Recorder) warnOfBody(call *exchange.Call) {
	s := call.Sealed()
	a, about := s.Answer, ""
	switch size := max(len(a.Text), len(a.Binary)); {
	case a.Omitted:
		about = "is binary and holds a secret, so it was left out of the cassette; a file or an archive cannot be masked"
	case content.IsArchive(a.Binary):
		about = "is an archive, which was stored unopened; look into it before you commit"
	case size > largeBody:
		about = fmt.Sprintf("was stored although it is large (%.1f MiB)", float64(size)/largeBody)
	default:
		return
	}
	message := "the body of " + tape.Key(s.Request.Method, s.Request.URL) + " " + about
	if flow := call.Execution.Flow; flow != "" {
		message = fmt.Sprintf("%s: step %q: %s", flow, call.Step, message)
	}
	warn(r.Warn, message)
}
