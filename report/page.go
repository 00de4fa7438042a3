package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

// A style is a terminal escape.
type style string

const (
	plain  style = ""
	bold   style = "\x1b[1m"
	dim    style = "\x1b[2m"
	red    style = "\x1b[31m"
	green  style = "\x1b[32m"
	yellow style = "\x1b[33m"
	reset  style = "\x1b[0m"
)

// A page collects text for one write. Everything reaches it through put, so
// only its own methods can start a line or change the colour.
type page struct {
	buf   []byte
	color bool
}

func (p *page) put(s style, parts ...string) {
	styled := p.color && s != plain
	if styled {
		p.buf = append(p.buf, s...)
	}
	for _, part := range parts {
		p.buf = append(p.buf, printable.Line(part)...)
	}
	if styled {
		p.buf = append(p.buf, reset...)
	}
}

// line ends the current line with parts.
func (p *page) line(s style, parts ...string) {
	p.put(s, parts...)
	p.disarm()
	p.buf = append(p.buf, '\n')
}

// fault draws a message at its source line.
func (p *page) fault(indent string, f fault) {
	p.line(plain, indent, located(f.at, f.message))
	line, marks := excerpt(f.at)
	if line != "" {
		p.line(plain, indent, "  ", line)
	}
	if marks != "" {
		p.line(red, indent, "  ", marks)
	}
	for _, detail := range f.details {
		p.line(plain, indent, "  ", detail)
	}
}

func (p *page) hint(indent, hint string) {
	for _, line := range splitLines(hint) {
		p.line(yellow, indent, "  ", line)
	}
}

// explanation draws why a step did not pass, and what would mend it.
func (p *page) explanation(indent string, step *runner.StepResult) {
	list := faults(step)
	inReadingOrder(list)
	for _, f := range list {
		f.message = `step "` + step.Name + `": ` + f.message
		p.fault(indent, f)
	}
	if body := refusal(step); body != "" {
		p.line(plain, indent, "  response: ", body)
	}
	p.hint(indent, step.Hint)
}

// inReadingOrder sorts the faults of a step as its file has them. Those of a
// step that spans files keep the order in which they were found.
func inReadingOrder(list []fault) {
	if !slices.ContainsFunc(list, func(f fault) bool { return f.at.Line == 0 || f.at.File != list[0].at.File }) {
		slices.SortStableFunc(list, func(a, b fault) int { return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column) })
	}
}

func (p *page) writeTo(w io.Writer) error {
	_, err := w.Write(p.buf)
	return err
}

const refusalLength = 300

// refusal returns the start of the response's body if the status was wrong,
// since that is where a server says why.
func refusal(step *runner.StepResult) string {
	if step.Response == nil || step.Response.Body == nil {
		return ""
	}
	for _, c := range step.Checks {
		if c.Kind == "status" && c.Verdict == runner.Broken {
			return shorten(oneLine(step.Response.Body), refusalLength, ellipsis)
		}
	}
	return ""
}
