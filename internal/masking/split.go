package masking

import (
	"sort"
	"strings"

	"github.com/reprise/reprise/internal/hunt"
	"github.com/reprise/reprise/internal/jsontoken"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/unescape"
)

// This file finds the secrets that a stream sends in pieces. It joins what a
// client would: the strings at one place of each item, or the items themselves.

// HuntStream is [Masker.Hunt] for the items of a stream, which it changes in
// place. An item may also be JSON that holds a whole stream.
func (m *Masker) HuntStream(items ...*string) {
	var w weave
	for i, item := range items {
		w.read(*item, 0, 0, origin{i, nil})
	}
	split := w.hits(&m.hunted)
	for i, item := range items {
		*item = m.replace(*item, nil, false, split[i]...)
	}
}

// splitIn returns the pieces of secrets in the messages' bodies, by position.
func splitIn(messages []*Message, hunted *hunt.Set) map[int][]hunt.Hit {
	var w weave
	for i, msg := range messages {
		if msg.Item {
			w.read(msg.Body, 0, 0, origin{i, nil})
		}
	}
	return w.hits(hunted)
}

// HasItems reports whether a body looks like server-sent events or JSON lines, whatever its media type.
func HasItems(body string) bool {
	return strings.Contains(body, "\ndata:") || strings.Contains(body, "}\n{") || strings.Contains(body, "}\r\n{")
}

// An origin leads from a part of a text back to the item that it was cut and decoded from.
type origin struct {
	item int
	span func(start, end int) (int, int) // nil for the item itself
}

func (o origin) locate(start, end int) (int, int) {
	if o.span == nil {
		return start, end
	}
	return o.span(start, end)
}

// at returns the origin of the text that starts at offset, and that view decodes unless it is nil.
func (o origin) at(offset int, view *unescape.View) origin {
	return origin{o.item, func(start, end int) (int, int) {
		if view != nil {
			start, end = view.ToSource(start, end)
		}
		return o.locate(offset+start, offset+end)
	}}
}

// A strand is the pieces that stand at one place, joined.
type strand struct {
	text   []byte
	pieces []piece
}

type piece struct {
	origin
	start, end int // in the strand
}

// A weave is a stream's strands. Places are numbered, and 0 is the item itself.
type weave struct {
	places  map[member]int
	strands map[int]*strand
}

type member struct {
	parent int
	key    string
}

func (w *weave) place(parent int, key string) int {
	if w.places == nil {
		w.places = map[member]int{}
	}
	m := member{parent, key}
	if w.places[m] == 0 {
		w.places[m] = len(w.places) + 1
	}
	return w.places[m]
}

// read adds a text at a place. depth counts the JSON strings that it lies inside.
func (w *weave) read(text string, place, depth int, from origin) {
	const maxDepth = 4
	start := strings.TrimSpace(text)
	switch {
	case text == "":
	case depth < maxDepth && (strings.IndexAny(start, "{[") == 0 || depth == 0 && strings.HasPrefix(start, `"`)) && jsonv.Valid(text):
		w.readJSON(text, place, depth, from)
	case depth < maxDepth && HasItems(text):
		offset := 0
		for line := range strings.Lines(text) {
			if data, isEvent := strings.CutPrefix(line, "data:"); isEvent || line[0] == '{' {
				data = strings.TrimPrefix(data, " ")
				w.read(strings.TrimRight(data, "\r\n"), place, depth, from.at(offset+len(line)-len(data), nil))
			}
			offset += len(line)
		}
	default:
		if w.strands == nil {
			w.strands = map[int]*strand{}
		}
		s := w.strands[place]
		if s == nil {
			s = &strand{}
			w.strands[place] = s
		}
		s.pieces = append(s.pieces, piece{from, len(s.text), len(s.text) + len(text)})
		s.text = append(s.text, text...)
	}
}

// readJSON adds the strings of a valid document. A list's items share its place.
func (w *weave) readJSON(doc string, place, depth int, from origin) {
	type level struct {
		place int
		key   string // of the member being read; "" in a list
	}
	open := []level{{place: place}}
	for start, end := jsontoken.Next(doc, 0); start < len(doc); start, end = jsontoken.Next(doc, end) {
		top, token := &open[len(open)-1], doc[start:end]
		here := func() int {
			if top.key == "" {
				return top.place
			}
			return w.place(top.place, top.key)
		}
		switch {
		case token == "{" || token == "[":
			open = append(open, level{place: here()})
		case token == "}" || token == "]":
			open = open[:len(open)-1]
		case token[0] != '"':
			if top.key == `"index"` { // several choices or tool calls may take turns
				top.place = w.place(top.place, token)
			}
		case strings.HasPrefix(strings.TrimLeft(doc[end:], " \t\r\n"), ":"):
			top.key = token
		default:
			view := unescape.Decode(unescape.Backslash, token[1:len(token)-1])
			w.read(view.Text, here(), depth+1, from.at(start+1, &view))
		}
	}
}

// hits returns, by item, the pieces of the secrets that lie in more than one.
// Only a first piece names its secret, so that the joined text has one mask.
func (w *weave) hits(hunted *hunt.Set) (split map[int][]hunt.Hit) {
	for _, s := range w.strands {
		if len(s.pieces) < 2 {
			continue
		}
		for _, hit := range hunted.Pass(string(s.text)) {
			i := sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].end > hit.Start })
			if s.pieces[i].end >= hit.End {
				continue
			}
			if split == nil {
				split = map[int][]hunt.Hit{}
			}
			for ; i < len(s.pieces) && s.pieces[i].start < hit.End; i++ {
				p := s.pieces[i]
				start, end := p.locate(max(hit.Start, p.start)-p.start, min(hit.End, p.end)-p.start)
				split[p.item], hit.Secret = append(split[p.item], hunt.Hit{Start: start, End: end, Secret: hit.Secret}), ""
			}
		}
	}
	return split
}
