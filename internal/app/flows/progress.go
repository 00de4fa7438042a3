package flows

import (
	"fmt"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

// A progress tells, on stderr, how a long run is getting on: on a terminal in
// one line that it redraws, and elsewhere in a line now and then. It shows
// only names and statuses, as a flow that is running may yet reveal secrets.
type progress struct {
	stream  app.Stream
	started time.Time
	timer   *time.Timer

	mu                  sync.Mutex
	flows, total, steps int
	last                string
	drawn, stopped      bool
}

func startProgress(stream app.Stream, flows int) *progress {
	p := &progress{stream: stream, started: time.Now(), total: flows}
	first, every := 15*time.Second, 15*time.Second
	if stream.Terminal {
		first, every = 700*time.Millisecond, 200*time.Millisecond
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(first, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.stopped {
			p.draw()
			p.timer.Reset(every)
		}
	})
	return p
}

func (p *progress) draw() {
	line := fmt.Sprintf("running: %d/%d flows, %s, %ds%s",
		p.flows, p.total, app.Count(p.steps, "step", "steps"), int(time.Since(p.started).Seconds()), printable.Line(p.last))
	if !p.stream.Terminal {
		fmt.Fprintln(p.stream, line)
		return
	}
	// Wrapping is off meanwhile, so that the line can be erased however narrow the window.
	fmt.Fprint(p.stream, "\r\x1b[K\x1b[?7l"+line+"\x1b[?7h")
	p.drawn = true
}

func (p *progress) step(flow, step string, status runner.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps++
	p.last = "; " + flow + " > " + step + " " + string(status)
}

// flow counts a finished flow, and lets show print it on a clean line.
func (p *progress) flow(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flows++
	p.erase()
	show()
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *progress) erase() {
	if p.drawn {
		fmt.Fprint(p.stream, "\r\x1b[K")
		p.drawn = false
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.timer.Stop()
	p.erase()
}
