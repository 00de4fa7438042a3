package tape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/project"
)

// An Index lists a cassette's lines without holding their answers, which Line
// reads on demand. It goes on seeing the file as it was when opened, and is
// safe for concurrent use.
type Index struct {
	Path    string
	Entries []Entry
	Groups  []*Group // in order of first appearance
	Torn    int      // the number of an unfinished last line, which is left out; else 0

	data     io.ReaderAt
	fixtures map[int32]fixture // by position
}

// An Entry is what an index knows of one line.
type Entry struct {
	Key    string // the method, a space and the URL
	Step   string
	Group  *Group
	offset int64
	size   int32
	Number int32
	Status int16

	Again, Generated, Searched bool // the line has these fields
	Klaus                      bool // it says nothing of the request but its key
}

// A Group is the lines of one owner.
type Group struct {
	exchange.Owner
	Entries []int32           // positions in Index.Entries
	Vars    map[string]string // the first value that any line gives
	Masked  map[string]bool

	lastVars, lastMasked []byte // most lines repeat the one before
}

// Key returns an entry's key for a method and a URL.
func Key(method, url string) string { return method + " " + url }

// Request returns the entry's method and URL.
func (e *Entry) Request() (method, url string) {
	method, url, _ = strings.Cut(e.Key, " ")
	return method, url
}

// A LineError is a line that cannot be read.
type LineError struct {
	Path   string
	Number int
	Reason error
}

func (e *LineError) Error() string {
	return fmt.Sprintf("%s:%d: broken cassette line: %v", e.Path, e.Number, e.Reason)
}

// Fault implements [exchange.Fault].
func (e *LineError) Fault() (code, message string, details []string) {
	return exchange.CodeUnreadable, e.Error(), nil
}

// Open indexes the cassette file at path. Its error is an [exchange.Fault].
func Open(path string) (*Index, error) {
	data, size, err := openData(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	x := &Index{Path: path, data: data}
	sections := split(data, size)
	var scanning sync.WaitGroup
	for _, s := range sections {
		scanning.Go(s.scan)
	}
	scanning.Wait()
	if err := x.join(sections); err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func openData(path string) (io.ReaderAt, int64, error) {
	if runtime.GOOS == "windows" { // where an open file cannot be replaced
		data, err := os.ReadFile(path)
		return bytes.NewReader(data), int64(len(data)), err
	}
	file, err := jsonl.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &exchange.Error{Code: exchange.CodeAbsent, Message: "there is no cassette at " + path, Cause: err}
	}
	return &exchange.Error{Code: exchange.CodeUnreadable, Message: fmt.Sprintf("cannot read the cassette %s: %v", path, project.Reason(err)), Cause: err}
}

// TornWarning describes the unfinished last line.
func (x *Index) TornWarning() string {
	return fmt.Sprintf("%s:%d: skipped an unfinished last line", x.Path, x.Torn)
}

// Close releases the file.
func (x *Index) Close() {
	if file, ok := x.data.(io.Closer); ok {
		file.Close()
	}
}

// Line reads the line at a position in Entries.
func (x *Index) Line(position int32) (*Line, error) {
	if f, ok := x.fixtures[position]; ok {
		return decodeChecked(f.line)
	}
	e := &x.Entries[position]
	buffer := lineBuffers.Get().(*[]byte)
	defer lineBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(e.size))
	data := (*buffer)[:e.size]
	if _, err := x.data.ReadAt(data, e.offset); err != nil {
		return nil, unreadable(x.Path, err)
	}
	line, err := decodeChecked(data)
	if err != nil {
		return nil, &LineError{x.Path, int(e.Number), err}
	}
	return line, nil
}

// lineBuffers serve [Index.Line]: a decoded line shares no bytes with its text.
var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// A section is a run of whole lines, scanned apart from the others.
type section struct {
	*io.SectionReader
	start   int64
	entries []Entry
	groups  map[string]*Group
	lines   int
	torn    int
	err     error
}

// split cuts a large file into a section for each processor.
func split(data io.ReaderAt, size int64) []*section {
	const smallest = 1 << 20
	count := max(1, min(int64(runtime.GOMAXPROCS(0)), size/smallest))
	var sections []*section
	for start, i := int64(0), int64(1); start < size; i++ {
		end := lineEnd(data, max(start, size*i/count), size)
		sections = append(sections, &section{SectionReader: io.NewSectionReader(data, start, end-start), start: start, groups: map[string]*Group{}})
		start = end
	}
	return sections
}

func lineEnd(data io.ReaderAt, from, size int64) int64 {
	for buffer := make([]byte, 4096); from < size; from += int64(len(buffer)) {
		n, _ := data.ReadAt(buffer, from) // the scan meets the same error, and reports it
		if i := bytes.IndexByte(buffer[:n], '\n'); i >= 0 {
			return from + int64(i) + 1
		}
	}
	return size
}

func (s *section) scan() {
	var scratch []byte
	s.lines, s.err = jsonl.Scan(s, func(line jsonl.Line) error {
		h, err := readHead(line.Text)
		if line.Torn() {
			s.torn = line.Number
			return nil
		}
		if err != nil {
			return &LineError{Number: line.Number, Reason: err}
		}
		scratch = scratch[:0]
		for _, raw := range [][]byte{h.flow, h.env, h.data, h.row} {
			scratch = append(append(scratch, raw...), ',')
		}
		group := s.groups[string(scratch)]
		if group == nil {
			group = &Group{Owner: h.owner()}
			s.groups[string(scratch)] = group
		}
		if err := group.note(h); err != nil {
			return &LineError{Number: line.Number, Reason: err}
		}

		scratch = appendText(append(bytes.ToUpper(appendText(scratch[:0], h.method)), ' '), h.url)
		keyEnd := len(scratch)
		names := string(appendText(scratch, h.step))
		if read := line.Offset; len(s.entries) == cap(s.entries) && len(s.entries) >= 1000 {
			// Growing straight to the likely size leaves no trail of smaller copies.
			s.entries = slices.Grow(s.entries, int(int64(len(s.entries))*(s.Size()-read)/read)+len(s.entries)/4)
		}
		s.entries = append(s.entries, Entry{
			Key: names[:keyEnd], Step: names[keyEnd:], Group: group,
			offset: s.start + line.Offset, size: int32(len(line.Text)), Number: int32(line.Number), Status: int16(h.status),
			Again: h.again, Generated: h.generated, Searched: h.searched, Klaus: !h.request,
		})
		return nil
	})
}

func (g *Group) note(h head) error {
	if h.vars != nil && !bytes.Equal(h.vars, g.lastVars) {
		var vars map[string]string
		if decode(h.vars, &vars) != nil {
			return errors.New(`its field "vars" has the wrong type`)
		}
		g.lastVars = append(g.lastVars[:0], h.vars...)
		g.learn(vars, nil)
	}
	if h.masked != nil && !bytes.Equal(h.masked, g.lastMasked) {
		var masked []string
		if decode(h.masked, &masked) != nil {
			return errors.New(`its field "masked" has the wrong type`)
		}
		g.lastMasked = append(g.lastMasked[:0], h.masked...)
		g.learn(nil, masked)
	}
	return nil
}

func (g *Group) learn(vars map[string]string, masked []string) {
	for name, value := range vars {
		if _, known := g.Vars[name]; !known {
			g.Vars = with(g.Vars, name, value)
		}
	}
	for _, name := range masked {
		g.Masked = with(g.Masked, name, true)
	}
}

// join puts the sections together, numbering their lines through.
func (x *Index) join(sections []*section) error {
	total := 0
	for _, s := range sections {
		total += len(s.entries)
	}
	x.Entries = slices.Grow(x.Entries, total)
	byOwner, joined := map[exchange.Owner]*Group{}, map[*Group]*Group{}
	before := 0
	for _, s := range sections {
		if broken, ok := errors.AsType[*LineError](s.err); ok {
			return &LineError{x.Path, before + broken.Number, broken.Reason}
		} else if s.err != nil {
			return unreadable(x.Path, s.err)
		}
		for _, e := range s.entries {
			group := joined[e.Group]
			if group == nil {
				if group = byOwner[e.Group.Owner]; group == nil {
					group = e.Group
					byOwner[group.Owner] = group
					x.Groups = append(x.Groups, group)
				} else {
					group.learn(e.Group.Vars, sortedKeys(e.Group.Masked))
				}
				joined[e.Group] = group
			}
			e.Group, e.Number = group, e.Number+int32(before)
			group.Entries = append(group.Entries, int32(len(x.Entries)))
			x.Entries = append(x.Entries, e)
		}
		if s.torn > 0 {
			x.Torn = before + s.torn
		}
		before += s.lines
		s.entries = nil
	}
	return nil
}
