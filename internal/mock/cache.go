package mock

import (
	"sync"

	"github.com/reprise/reprise/internal/reply"
)

// cacheBytes bounds the memory of the replies that are kept ready.
const cacheBytes = 32 << 20

// admitEvery is how many replies a full cache is offered for each that it takes.
const admitEvery = 16

// A cache spares a repeated request the masking, matching and decoding. Its zero value is empty.
type cache struct {
	mu      sync.RWMutex
	replies map[request]*reply.Reply
	size    int
	offered int // replies, while it was full
}

func (c *cache) get(asked request) *reply.Reply {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.replies[asked]
}

// put makes room at random, and only now and then: a client that goes round more
// URLs than fit would else pay for keeping replies that are gone by their next turn.
func (c *cache) put(asked request, ready *reply.Reply) {
	size := sizeOf(asked, ready)
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > cacheBytes/4 || c.replies[asked] != nil {
		return
	}
	if c.size+size > cacheBytes {
		if c.offered++; c.offered%admitEvery != 0 {
			return
		}
	}
	for old, evicted := range c.replies {
		if c.size+size <= cacheBytes {
			break
		}
		c.size -= sizeOf(old, evicted)
		delete(c.replies, old)
	}
	if c.replies == nil {
		c.replies = map[request]*reply.Reply{}
	}
	c.replies[asked], c.size = ready, c.size+size
}

func sizeOf(asked request, ready *reply.Reply) int {
	const perReply, perValue = 512, 64 // roughly, for maps and slices
	size := perReply + len(asked.method) + len(asked.host) + len(asked.target) + cap(ready.Body)
	for name, values := range ready.Header {
		for _, value := range values {
			size += perValue + len(name) + len(value)
		}
	}
	return size
}
