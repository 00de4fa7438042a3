package detect

import (
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/jsontoken"
	"github.com/reprise/reprise/internal/unescape"
)

// A walk reads one valid JSON document.
type walk struct {
	*scan
	doc        string
	at         int
	start, end int // the current token
}

// A label is what a JSON value stands under.
type label struct {
	member string // the nearest member's key
	name   string // the name that gives the role: member, or that of a parent or sibling
	role   role
}

func (s *scan) json(doc string, at int) {
	w := walk{scan: s, doc: doc, at: at}
	first := len(s.found)
	w.advance()
	var root label
	if s.storesSecret && s.depth == 0 && doc[w.start] == '{' {
		root.name, root.role = "secret", credential
	}
	w.value(root)
	w.prefixSince(first, "$")
}

func (w *walk) advance() byte {
	w.start, w.end = jsontoken.Next(w.doc, w.end)
	return w.doc[w.start]
}

// prefixSince builds paths from the leaf up, so that only findings pay for them.
func (w *walk) prefixSince(first int, step string) {
	for i := first; i < len(w.found); i++ {
		w.found[i].Place = step + w.found[i].Place
	}
}

func (w *walk) value(l label) {
	token := w.doc[w.start:w.end]
	switch c := token[0]; {
	case c == '{':
		w.object(l)
	case c == '[':
		for i := 0; w.advance() != ']'; i++ {
			first := len(w.found)
			if w.value(l); len(w.found) > first {
				w.prefixSince(first, "["+strconv.Itoa(i)+"]")
			}
		}
	case c == '"':
		w.string(l, token[1:len(token)-1])
	case jsontoken.IsNumber(c):
		if !w.spot(l.member, token, w.at+w.start) && l.role == listed {
			w.report(Finding{Start: w.at + w.start, Name: l.name, Value: token, Kind: "credential"})
		}
	}
}

func (w *walk) string(l label, raw string) {
	if l.role == ordinary {
		before := len(w.found)
		w.base64(raw, w.at+w.start+1)
		w.prefixSince(before, " ")
	}
	if l.role == ordinary && w.isPlain(raw) {
		w.keys(raw, w.at+w.start+1)
		return
	}
	first := len(w.found)
	w.decoded(unescape.Backslash, raw, w.at+w.start+1, func(text string) {
		if !w.spot(l.member, text, 0) {
			w.field(l.name, l.role, text, 0)
			w.patterns(text)
		}
	})
	for i := first; i < len(w.found); i++ {
		if f := &w.found[i]; f.Place != "" {
			f.Place = " " + f.Place
		}
	}
}

func (w *walk) object(parent label) {
	named := "" // as in {"name": "DB_PASSWORD", "value": "..."}
	for w.advance() != '}' {
		first := len(w.found)
		key := w.doc[w.start+1 : w.end-1]
		w.keys(key, w.at+w.start+1)
		secretKey := len(w.found) > first
		if strings.IndexByte(key, '\\') >= 0 {
			key = unescape.Decode(unescape.Backslash, key).Text
		}

		l := label{key, key, w.documentRole(key)}
		if l.role == ordinary {
			isValue := key == "value" || key == "Value"
			isKey := key == "key" && parent.member != "" // at the top of a request, it is the secret's name
			switch {
			case (parent.role == credential || parent.role == listed) && (isValue || isKey || key == "data"):
				l.name, l.role = parent.name, parent.role
			case isValue && named != "":
				l.name, l.role = named, w.documentRole(named)
			}
		}
		if w.advance() == '"' && (key == "name" || key == "Name" || key == "key" || key == "Key") {
			named = w.doc[w.start+1 : w.end-1]
		}
		if key == "sha1" && l.role == ordinary && w.isGiteaToken() {
			l.name, l.role = "token", credential
		}
		w.value(l)
		switch {
		case len(w.found) == first:
		case secretKey:
			w.prefixSince(first, ".*")
		case key != "" && skip(key, 0, isKeyByte) == len(key):
			w.prefixSince(first, "."+key)
		default:
			w.prefixSince(first, "["+strconv.Quote(key)+"]")
		}
	}
}
