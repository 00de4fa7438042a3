package cassettes

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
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
func ListCassette(system app.System, name string, filter LineFilter, json bool) error {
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
		line, err := s.Shown(i)
		if err != nil {
			return err
		}
		if filter.wantsStatus(line.Status) {
			listed = append(listed, listedLine{int(s.Entries[i].Number), line.Method, line.URL, line.Status, line.Flow, line.Step, line.Env, line.Row})
		}
	}
	if json {
		return s.PrintJSON(listed)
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
func ShowCassette(system app.System, name string, number int, json bool) error {
	s, err := openCassette(system, name)
	if err != nil {
		return err
	}
	defer s.Close()
	line, err := s.Numbered(name, number)
	if err != nil {
		return err
	}
	if json {
		_, err = s.Stdout.Write(append(printable.JSON(bytes.TrimSpace(line.Encode())), '\n'))
		return err
	}

	out := app.NewPage(s.Stdout)
	asked, answer := line.Asked(), line.Answer()
	file, at := s.Place(int32(slices.IndexFunc(s.Entries, func(e tape.Entry) bool { return int(e.Number) == number })))
	out.Line(fmt.Sprintf("# %s:%d  %s", file, at, strings.TrimPrefix(recordedBy(line.Flow, line.Step, line.Row), "-")))
	out.Message(line.Method+" "+line.URL, asked.Header, asked.Body)
	for _, part := range asked.Parts {
		if part.IsFile() {
			part.Value = "[" + part.Describe() + "]"
		}
		out.Line(strings.TrimPrefix(part.Name+": "+part.Value, ": "))
	}
	out.Line("")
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
	out.Message(fmt.Sprintf("%d %s", line.Status, http.StatusText(line.Status)), answer.Header, body)
	for _, fetch := range answer.Matched {
		out.Line("")
		out.Message(fmt.Sprintf("# matched: %s %s %d", fetch.Method, fetch.URL, fetch.Status), nil, fetch.Body)
	}
	return out.Flush()
}
