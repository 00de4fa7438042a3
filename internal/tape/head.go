package tape

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
)

// A head is the raw JSON of the members of a line that an index needs.
// Reading one checks the line's structure but decodes nothing, which is what
// makes a large cassette cheap to open.
type head struct {
	method, url                []byte
	flow, step, env, data, row []byte
	vars, masked               []byte
	again, generated, searched bool
	request                    bool
	status                     int
}

var errNotJSON = errors.New("it is not one whole JSON object")

func readHead(line []byte) (h head, err error) {
	var version, status, kind []byte
	whole := eachMember(line, func(name, value []byte) {
		if bytes.IndexByte(name, '\\') >= 0 {
			name = append(appendText([]byte{'"'}, name), '"')
		}
		switch string(name) {
		case `"v"`:
			version = value
		case `"method"`:
			h.method = value
		case `"url"`:
			h.url = value
		case `"status"`:
			status = value
		case `"kind"`:
			kind = value
		case `"flow"`:
			h.flow = value
		case `"step"`:
			h.step = value
		case `"env"`:
			h.env = value
		case `"data"`:
			h.data = value
		case `"row"`:
			h.row = value
		case `"vars"`:
			h.vars = value
		case `"masked"`:
			h.masked = value
		case `"again"`:
			h.again = value[0] == 't'
		case `"generated"`:
			h.generated = value[0] != 'n'
		case `"searched"`:
			h.searched = value[0] != 'n'
		case `"request"`:
			h.request = value[0] != 'n'
		}
	})
	if number(version) == 0 && ofForage(string(appendText(nil, kind))) {
		if h.request = true; string(appendText(nil, kind)) == exchange.KindVisit {
			if h.method = []byte(`"VISIT"`); number(status) == 0 {
				status = []byte("200")
			}
		}
	}
	h.status = number(status)
	switch {
	case !whole:
		return h, cmp.Or(jsonl.Mishap(line), errNotJSON)
	case number(version) > Version:
		return h, jsonl.CheckVersion(number(version), Version)
	case !isString(h.method) || !isString(h.url):
		return h, errors.New(`it needs the strings "method" and "url"`)
	case h.status < 100 || h.status > 999:
		return h, errors.New(`it needs a "status" from 100 to 999`)
	}
	return h, nil
}

func isString(raw []byte) bool { return len(raw) > 0 && raw[0] == '"' }

func number(raw []byte) int {
	if len(raw) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(string(raw))
	return n
}

// appendText appends the text of a raw JSON string, and nothing for any other value.
func appendText(dst, raw []byte) []byte {
	if !isString(raw) {
		return dst
	}
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return append(dst, raw[1:len(raw)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, raw) // a bad escape is reported when the line is decoded
	return dst
}

// explain words a decoding error without the value that caused it.
func explain(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		for field := range semantic.JSONPointer.Tokens() {
			return fmt.Errorf("its field %q has the wrong type", field)
		}
	}
	return errNotJSON
}

// eachMember visits the raw name and value of each member of a JSON object,
// and reports whether line is exactly one object.
func eachMember(line []byte, visit func(name, value []byte)) bool {
	line = bytes.TrimSpace(line)
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' {
		return false
	}
	for i := skipSpace(line, 1); line[i] == '"'; {
		nameEnd := skipString(line, i)
		colon := skipSpace(line, nameEnd)
		if colon >= len(line) || line[colon] != ':' {
			return false
		}
		start := skipSpace(line, colon+1)
		end := skipValue(line, start)
		next := skipSpace(line, end)
		if end == start || next >= len(line) {
			return false
		}
		visit(line[i:nameEnd], line[start:end])
		if line[next] != ',' {
			return next == len(line)-1
		}
		i = skipSpace(line, next+1)
	}
	return false
}

func skipSpace(line []byte, i int) int {
	for i < len(line) && (line[i] == ' ' || line[i] == '\t') {
		i++
	}
	return i
}

// skipValue returns the end of the value at i, or len(line) if it has none.
func skipValue(line []byte, i int) int {
	for depth := 0; i < len(line); {
		switch line[i] {
		case '"':
			if i = skipString(line, i); depth == 0 {
				return i
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return i + 1 + depth
			}
		case ',', ' ', '\t':
			if depth == 0 {
				return i
			}
		}
		i++
	}
	return i
}

// skipString returns the end of the string at i, or len(line) if it has none.
// Most of a cassette is JSON inside a string, so it passes eight bytes at a
// time while every quote among them has a backslash before it.
func skipString(line []byte, i int) int {
	for i++; ; i++ {
		for ; i+8 <= len(line); i += 8 {
			quotes := bytesEqual(binary.LittleEndian.Uint64(line[i:]), '"')
			after := bytesEqual(binary.LittleEndian.Uint64(line[i-1:]), '\\')
			// Under a second backslash, the first may itself be escaped.
			if quotes&^after != 0 || i < 2 || quotes&bytesEqual(binary.LittleEndian.Uint64(line[i-2:]), '\\') != 0 {
				break
			}
		}
		next := bytes.IndexByte(line[i:], '"')
		if next < 0 {
			return len(line)
		}
		i += next
		backslashes := 0
		for line[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// bytesEqual sets the high bit of each byte of word that equals b.
func bytesEqual(word uint64, b byte) uint64 {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	x := word ^ ones*uint64(b)
	return ^(x&low7 + low7 | x | low7)
}
