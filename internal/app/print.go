package app

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/shape"
)

// PrintJSON writes v to stdout on one line.
func (s System) PrintJSON(v any) error {
	encoded, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = s.Stdout.Write(append(printable.JSON(encoded), '\n'))
	}
	return err
}

// WantsJSON applies klaus's default, in a klaus project.
func (w *Workspace) WantsJSON(json, text bool) bool {
	return json || !text && w.Project.Klaus && !w.Stdout.Terminal
}

// Count returns n with its noun, as in "2 lines".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Command returns a reprise command line that can be pasted.
func Command(words ...string) string {
	line := "reprise"
	for _, word := range words {
		line += " " + printable.Shell(word)
	}
	return line
}

// A Page prints other people's text, line by line.
type Page struct{ *bufio.Writer }

// NewPage returns a Page that writes to w when it is flushed.
func NewPage(w io.Writer) Page { return Page{bufio.NewWriter(w)} }

// Line prints one line, with its control characters escaped.
func (p Page) Line(text string) { fmt.Fprintln(p, printable.Line(strings.TrimRight(text, " \r\n"))) }

// Message prints a request or a response, with a JSON body indented.
func (p Page) Message(start string, header http.Header, body string) {
	p.Line(start)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			p.Line(strings.ToLower(name) + ": " + value)
		}
	}
	if body == "" {
		return
	}
	if value, err := jsonv.Parse(body); err == nil && content.IsJSON(header.Get("Content-Type")) {
		body = jsonv.Indent(value)
	}
	p.Line("")
	for text := range strings.Lines(body) {
		p.Line(text)
	}
}

// DifferenceLine words a difference for a list.
func DifferenceLine(d shape.Difference) string {
	line := fmt.Sprintf("%-8s %s", d.Kind, d.Text)
	if d.NewFields != nil {
		line += "; a possible leak"
	}
	return line
}

// Differences prints the first 50.
func (p Page) Differences(differences []shape.Difference) {
	const most = 50
	for _, d := range differences[:min(len(differences), most)] {
		p.Line("  " + DifferenceLine(d))
	}
	if len(differences) > most {
		p.Line(fmt.Sprintf("  and %d more, which --json lists", len(differences)-most))
	}
}
