package cassette

import (
	"net/http"

	"github.com/reprise/reprise/mask"
)

// TB is the part of testing.TB that [NewClient] uses.
type TB interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Options configure [NewClient]. The zero value replays.
type Options struct {
	// Record sends real requests. When the test ends, and only if it passed,
	// they replace the cassette's earlier ones, so give each test its own cassette.
	Record bool

	// Transport sends the requests under Record. Nil means http.DefaultTransport.
	Transport http.RoundTripper

	// Match holds the rules for replay. Nil means Sequence and Body, which
	// suit code that repeats a request or posts to one URL.
	Match *Match

	// Masker says what is secret. Nil means the default rules.
	Masker *mask.Masker
}

// NewClient returns a client that replays the cassette at path, or records it.
// It is safe for concurrent use, and closed when the test ends.
func NewClient(t TB, path string, options Options) *http.Client {
	t.Helper()
	logWarning := func(message string) { t.Logf("cassette: %s", message) }
	if !options.Record {
		replayer := &Replayer{Path: path, Match: Match{Sequence: true, Body: true}, Masker: options.Masker, Warn: logWarning}
		if options.Match != nil {
			replayer.Match = *options.Match
		}
		t.Cleanup(func() { replayer.Close() })
		return &http.Client{Transport: replayer}
	}
	recorder := &Recorder{Path: path, Transport: options.Transport, Mode: Refresh, Masker: options.Masker, Warn: logWarning}
	if recorder.Transport == nil {
		recorder.Transport = http.DefaultTransport
	}
	t.Cleanup(func() {
		if err := recorder.finish(!t.Failed()); err != nil {
			t.Errorf("cassette: %v", err)
		}
	})
	return &http.Client{Transport: recorder}
}
