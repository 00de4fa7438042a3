package app

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// A LineFilter selects the lines of a cassette. Its zero value selects all.
type LineFilter struct {
	Flow, Step, URL string // parts of them
	Method          string
	Status          string // a code, or a class such as 4xx
}

func (f LineFilter) wants(e *tape.Entry) bool {
	method, url := e.Request()
	return strings.Contains(e.Group.Flow, f.Flow) && strings.Contains(e.Step, f.Step) && strings.Contains(url, f.URL) &&
		(f.Method == "" || strings.EqualFold(method, f.Method))
}

func (f LineFilter) wantsStatus(status int) bool {
	return strings.HasPrefix(strconv.Itoa(status), strings.TrimRight(f.Status, "xX"))
}

// A shelf is an open cassette, with a masker for each of its owners.
type shelf struct {
	*workspace
	*tape.Index
	maskers map[exchange.Owner]*masking.Masker
	learnt  bool // the secrets that its lines give away are known

	// The cassette's flows, and how they replayed, once its secrets have been learnt.
	jobs     []runner.Job
	replayed *runner.Result
}

func (w *workspace) openShelf(name string) (*shelf, error) {
	return w.shelve(tape.Open(tape.Path(name)))
}

// openWithFixtures is openShelf with the folder's mcp-replay fixtures, numbered on from the last line.
func (w *workspace) openWithFixtures(name string) (*shelf, error) {
	s, err := w.shelve(tape.OpenWithFixtures(name))
	if err != nil {
		return nil, err
	}
	var last int32
	for i := range s.Entries {
		last = max(last+1, s.Entries[i].Number)
		s.Entries[i].Number = last
	}
	return s, nil
}

func (w *workspace) shelve(index *tape.Index, err error) (*shelf, error) {
	if err != nil {
		return nil, err
	}
	if index.Torn > 0 {
		w.warn(index.TornWarning())
	}
	return &shelf{workspace: w, Index: index, maskers: map[exchange.Owner]*masking.Masker{}}, nil
}

func (s *shelf) maskerOf(line *tape.Line) *masking.Masker {
	masker := s.maskers[line.Owner()]
	if masker == nil {
		masker = s.masker.Fork()
		s.maskers[line.Owner()] = masker
	}
	line.Adopt(masker)
	return masker
}

// shown returns a line that is fit to print: a cassette from elsewhere may hold secrets.
func (s *shelf) shown(position int) (*tape.Line, error) {
	// One of klaus's lines may hold a token that only another shows to be one.
	if !s.learnt {
		if err := s.learnFromLines(func(e *tape.Entry) bool { return e.Klaus }); err != nil {
			return nil, err
		}
	}
	line, err := s.Line(int32(position))
	if err == nil {
		s.scrub(line)
	}
	return line, err
}

// scrub rids a line of secrets and of the config's mcp.scrubFields, and reports whether it had any.
func (s *shelf) scrub(line *tape.Line) bool {
	masker := s.maskerOf(line)
	dropped := line.DropFields(s.config.MCP.ScrubFields, masker)
	return line.Scrub(masker) || dropped
}

// numbered is shown for the line with that number, of the cassette called name.
func (s *shelf) numbered(name string, number int) (*tape.Line, error) {
	position, found := slices.BinarySearchFunc(s.Entries, number, func(e tape.Entry, n int) int { return int(e.Number) - n })
	if !found {
		return nil, Usagef("%s has no line %d; list its lines with: %s", s.Path, number, command("cassette", "ls", name))
	}
	return s.shown(position)
}

type listedLine struct {
	Line   int    `json:"line"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status"`
	Flow   string `json:"flow,omitempty"`
	Step   string `json:"step,omitempty"`
	Env    string `json:"env,omitempty"`
	Row    int    `json:"row,omitzero"`
}

// ListCassette prints a row for each line that passes the filter.
func ListCassette(system System, name string, filter LineFilter, json bool) error {
	s, err := openCassette(system, name)
	if err != nil {
		return err
	}
	defer s.Close()
	listed := []listedLine{}
	for i := range s.Entries {
		if !filter.wants(&s.Entries[i]) {
			continue
		}
		line, err := s.shown(i)
		if err != nil {
			return err
		}
		if filter.wantsStatus(line.Status) {
			listed = append(listed, listedLine{int(s.Entries[i].Number), line.Method, line.URL, line.Status, line.Flow, line.Step, line.Env, line.Row})
		}
	}
	if json {
		return s.printJSON(listed)
	}
	out := bufio.NewWriter(s.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LINE\tMETHOD\tSTATUS\tURL\tRECORDED BY")
	for _, l := range listed {
		fmt.Fprintf(table, "%d\t%s\t%d\t%s\t%s\n", l.Line, printable.Line(l.Method), l.Status, printable.Line(printable.Cut(l.URL, 120)), printable.Line(recordedBy(l.Flow, l.Step, l.Row)))
	}
	table.Flush()
	return out.Flush()
}

func openCassette(system System, name string) (*shelf, error) {
	w, err := open(system, name, nil)
	if err != nil {
		return nil, err
	}
	return w.openWithFixtures(name)
}

func recordedBy(flow, step string, row int) string {
	switch {
	case flow == "":
		return "-"
	case row > 0:
		return fmt.Sprintf("%s > %s (row %d)", flow, step, row)
	}
	return flow + " > " + step
}

// ShowCassette prints one line as an exchange, or as its JSON.
func ShowCassette(system System, name string, number int, json bool) error {
	s, err := openCassette(system, name)
	if err != nil {
		return err
	}
	defer s.Close()
	line, err := s.numbered(name, number)
	if err != nil {
		return err
	}
	if json {
		_, err = s.Stdout.Write(append(printable.JSON(bytes.TrimSpace(line.Encode())), '\n'))
		return err
	}

	out := page{bufio.NewWriter(s.Stdout)}
	asked, answer := line.Asked(), line.Answer()
	file, at := s.Place(int32(slices.IndexFunc(s.Entries, func(e tape.Entry) bool { return int(e.Number) == number })))
	out.line(fmt.Sprintf("# %s:%d  %s", file, at, strings.TrimPrefix(recordedBy(line.Flow, line.Step, line.Row), "-")))
	out.message(line.Method+" "+line.URL, asked.Header, asked.Body)
	for _, part := range asked.Parts {
		if part.IsFile() {
			part.Value = "[" + part.Describe() + "]"
		}
		out.line(strings.TrimPrefix(part.Name+": "+part.Value, ": "))
	}
	out.line("")
	body := answer.Text
	switch {
	case answer.Omitted:
		body = "[a binary body that held a secret, and was left out]"
	case answer.Binary != nil && !answer.DeclaresText():
		body = fmt.Sprintf("[%d bytes of binary data]", len(answer.Binary))
	case answer.Events != nil:
		body = string(answer.Bytes())
	case answer.Messages != nil:
		body = strings.Join(answer.Messages, "\n")
	}
	out.message(fmt.Sprintf("%d %s", line.Status, http.StatusText(line.Status)), answer.Header, body)
	for _, fetch := range answer.Matched {
		out.line("")
		out.message(fmt.Sprintf("# matched: %s %s %d", fetch.Method, fetch.URL, fetch.Status), nil, fetch.Body)
	}
	return out.Flush()
}

// A page prints other people's text, line by line.
type page struct{ *bufio.Writer }

func (p page) line(text string) { fmt.Fprintln(p, printable.Line(strings.TrimRight(text, " \r\n"))) }

func (p page) message(start string, header http.Header, body string) {
	p.line(start)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			p.line(strings.ToLower(name) + ": " + value)
		}
	}
	if body == "" {
		return
	}
	if value, err := jsonv.Parse(body); err == nil && content.IsJSON(header.Get("Content-Type")) {
		body = jsonv.Indent(value)
	}
	p.line("")
	for text := range strings.Lines(body) {
		p.line(text)
	}
}
