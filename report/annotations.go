package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

const longestAnnotation = 4000

// Annotations writes workflow commands for GitHub Actions: an error for each
// fault, and a warning for each check and flow that did not run. inRepository
// turns a file's name into its path in the repository, or "" if it has none.
func Annotations(w io.Writer, result *runner.Result, inRepository func(file string) string) error {
	var out bytes.Buffer
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(level, title string, f fault) {
		out.WriteString("::" + level + " ")
		if path := inRepository(f.at.File); path == "" {
			f.message = located(f.at, f.message)
		} else {
			fmt.Fprintf(&out, "file=%s,%s", property.Replace(printable.Line(path)), position(f.at))
		}
		var p page
		for _, line := range append([]string{f.message}, f.details...) {
			p.line(plain, line)
		}
		message := shorten(strings.TrimSuffix(string(p.buf), "\n"), longestAnnotation, truncated)
		fmt.Fprintf(&out, "title=%s::%s\n", property.Replace(printable.Line(title)), data.Replace(message))
	}
	for f, step := range allSteps(result) {
		name := title(f) + " > " + step.Name
		for _, fault := range faults(step) {
			if fault.at.File == "" {
				fault.at.File = f.File
			}
			fault.details = slices.Concat(fault.details, splitLines(step.Hint))
			annotate("error", name, fault)
		}
		for _, c := range notChecked(step) {
			annotate("warning", name, fault{at: c.At, message: "not checked: " + c.Message})
		}
	}
	for _, file := range result.NotRun {
		annotate("warning", runName, fault{at: flow.Location{File: file}, message: neverRecorded})
	}
	if c := coverageOf(result); c.Short() {
		annotate("error", runName, fault{message: shortfall(c), details: coverageGaps(c, mostGaps)})
	}
	if reason := unfinished(result); reason != "" {
		annotate("error", runName, fault{message: reason})
	}
	_, err := w.Write(out.Bytes())
	return err
}

func position(at flow.Location) string {
	switch {
	case at.Line == 0:
		return ""
	case at.Column == 0:
		return fmt.Sprintf("line=%d,", at.Line)
	}
	return fmt.Sprintf("line=%d,col=%d,", at.Line, at.Column)
}

// disarm keeps the current line from being a workflow command, which is any
// line of a job's log whose first visible characters are two colons.
func (p *page) disarm() {
	start := bytes.LastIndexByte(p.buf, '\n') + 1
	line := bytes.TrimLeftFunc(p.buf[start:], func(r rune) bool { return unicode.IsSpace(r) || r > '~' && unicode.In(r, unicode.Cf, unicode.Mn) })
	if bytes.HasPrefix(line, []byte("::")) {
		p.buf = append(p.buf[:len(p.buf)-len(line)], `\x3a`+string(line[1:])...)
	}
}
