package standin

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/mcp/link"
)

// patience is how long the calls of a client that has stopped writing may still take.
const patience = 30 * time.Second

// A pipe is a client on standard streams.
type pipe struct {
	mu   sync.Mutex
	out  io.Writer
	stop context.CancelFunc
}

func (p *pipe) push(message []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.out.Write(append(message[:len(message):len(message)], '\n')); err != nil {
		p.stop() // nobody is listening
	}
}

func (p *pipe) lose() { p.stop() }

// ServeStdio serves one client until its input ends and its calls are answered,
// the server is gone, or ctx ends. It writes nothing but messages to out. A
// fault of the server goes to that server's Trouble, and is not returned.
func ServeStdio(ctx context.Context, server Server, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client := &pipe{out: out, stop: stop}
	talk, err := server.open(client)
	if err != nil {
		return nil //nolint:nilerr // Trouble has heard of it
	}
	defer talk.close()

	ended := make(chan error, 1)
	go func() {
		var unanswered sync.WaitGroup
		var settle sync.Map // by id: what stops the wait for a call
		err := link.EachLine(in, exchange.MaxBodyBytes, func(line []byte) bool {
			messages, batch, err := link.Parse(line)
			if err != nil {
				client.push(link.Malformed(err))
			}
			reply := replierFor(messages, batch, func(answer []byte, _ error) { client.push(answer) })
			for _, m := range messages {
				done := func() {}
				if m.IsCall() && m.Method != methodListen {
					unanswered.Add(1)
					done = sync.OnceFunc(func() { settle.Delete(m.Key()); unanswered.Done() })
					settle.Store(m.Key(), done)
				} else if key, cancels := m.Cancels(); cancels {
					if cancelled, found := settle.Load(key); found {
						cancelled.(func())()
					}
				}
				talk.handle(ctx, m, nil, func(answer []byte, cause error) { reply(answer, cause); done() })
			}
			return ctx.Err() == nil
		})
		defer time.AfterFunc(patience, stop).Stop()
		unanswered.Wait()
		ended <- err
	}()
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	if err != nil {
		return fmt.Errorf("cannot read the client's messages, of at most %d MiB each: %w", exchange.MaxBodyBytes>>20, err)
	}
	return nil
}
