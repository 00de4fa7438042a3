package cassettes

import (
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/tape"
)

// A Pager shows cassettes a page at a time. It keeps the index of the last one
// until its file changes, and is safe for concurrent use.
type Pager struct {
	System app.System

	mu    sync.Mutex
	shelf *Shelf
	stamp string
}

// A LinePage is some of the lines that pass a filter.
type LinePage struct {
	Total   int          `json:"total"`
	Matched int          `json:"matched"`
	Lines   []listedLine `json:"lines"`
	Torn    int          `json:"torn"` // the number of an unfinished last line
}

// Page returns at most limit lines, after offset. Each of words must be in a line's
// method, URL, flow or step, in any case. It reads no other lines than those.
func (p *Pager) Page(name string, filter LineFilter, words string, offset, limit int) (*LinePage, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.turnTo(name); err != nil {
		return nil, err
	}
	page, wanted := &LinePage{Total: len(p.shelf.Entries), Torn: p.shelf.Torn}, strings.Fields(strings.ToLower(words))
	for i := range p.shelf.Entries {
		e := &p.shelf.Entries[i]
		if !filter.wants(e) || !filter.wantsStatus(int(e.Status)) || !mentions(e, wanted) {
			continue
		}
		if page.Matched++; page.Matched > offset && len(page.Lines) < limit {
			line, err := p.shelf.Shown(i)
			if err != nil {
				return nil, err
			}
			page.Lines = append(page.Lines, listedLine{int(e.Number), line.Method, line.URL, line.Status, line.Flow, line.Step, line.Env, line.Row})
		}
	}
	return page, nil
}

func mentions(e *tape.Entry, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(e.Key + " " + e.Group.Flow + " " + e.Step)
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// Line returns the masked line with that number.
func (p *Pager) Line(name string, number int) (*tape.Line, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.turnTo(name); err != nil {
		return nil, err
	}
	return p.shelf.Numbered(name, number)
}

// Close releases the open cassette.
func (p *Pager) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release()
}

func (p *Pager) release() {
	if p.shelf != nil {
		p.shelf.Close()
		p.shelf = nil
	}
}

func (p *Pager) turnTo(name string) (err error) {
	path := tape.Path(name)
	if err := p.System.Admit(name, path); err != nil {
		return err
	}
	stamp := app.StampOf(path)
	if p.shelf != nil && p.shelf.Path == path && p.stamp == stamp {
		return nil
	}
	p.release()
	p.stamp = stamp
	p.shelf, err = openCassette(p.System, name)
	return err
}
