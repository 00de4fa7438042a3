package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

const (
	longestName        = 500
	longestExplanation = 8000
)

// GitHub writes a job summary in Markdown, of at most room bytes; GitHub drops
// one above 1 MiB. Lists that do not fit say how much they leave out; if even the
// totals do not, it writes nothing.
// Text from flows and servers stands only in code spans and fenced blocks.
func GitHub(w io.Writer, result *runner.Result, room int) error {
	s, m := result.Summary(), markdown{room: room}
	icon := map[string]string{"bad": "❌", "gap": "⚠️", "passed": "✅"}[tone(result)]
	fmt.Fprintf(&m, "## %s reprise: %s\n\n", icon, verdict(result))
	m.WriteString("| Flows | Passed | Failed | Errors | Skipped | Not checked | Flows not run | Time |\n|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	fmt.Fprintf(&m, "| %d | %d | %d | %d | %d | %d | %d | %s |\n",
		s.Flows, s.Passed, s.Failed, s.Errored, s.Skipped, s.NotChecked, len(result.NotRun), elapsed(result.Duration))
	if m.Len() > room {
		return nil
	}

	var failures, unchecked, notRun, warnings, flows []string
	for f, step := range allSteps(result) {
		if extra.WentWrong(step.Status) {
			var p page
			p.explanation("", step)
			failures = append(failures, fmt.Sprintf("#### %s › %s\n\n%s\n", codeSpan(title(f)), codeSpan(step.Name), fenced(string(p.buf))))
		}
		for _, c := range notChecked(step) {
			unchecked = append(unchecked, fmt.Sprintf("- %s › %s: %s\n", codeSpan(title(f)), codeSpan(step.Name), codeSpan(located(c.At, c.Message))))
		}
	}
	for _, file := range result.NotRun {
		notRun = append(notRun, "- "+codeSpan(file)+" was never recorded\n")
	}
	for _, warning := range result.Warnings {
		warnings = append(warnings, "- "+codeSpan(warning)+"\n")
	}
	for _, f := range result.Flows {
		flows = append(flows, flowRow(f))
	}
	m.list("### Failures\n\n", failures)
	m.list("### Not checked\n\n", unchecked)
	m.list("### Not run\n\n", notRun)
	m.coverage(coverageOf(result))
	m.list("### Warnings\n\n", warnings)
	m.list("### Flows\n\n| Result | Flow | File | Steps | Time |\n|---|---|---|--:|--:|\n", flows)
	_, err := io.WriteString(w, m.String())
	return err
}

type markdown struct {
	strings.Builder
	room int
}

// list takes at most half of the room that is left, so that later lists have some.
func (m *markdown) list(heading string, entries []string) {
	const noteSize = 64
	end := m.Len() + (m.room-m.Len())/2 - noteSize
	if len(entries) == 0 || m.Len()+len(heading) > end {
		return
	}
	m.WriteString("\n" + heading)
	for i, entry := range entries {
		if m.Len()+len(entry) > end {
			fmt.Fprintf(m, "\n%d more left out for lack of room.\n", len(entries)-i)
			return
		}
		m.WriteString(entry)
	}
}

func flowRow(f *runner.FlowResult) string {
	status := f.Status()
	outcome := string(status)
	if n := uncheckedIn(f); n > 0 {
		outcome += fmt.Sprintf(", %d not checked", n)
	}
	if extra.WentWrong(status) {
		outcome = "**" + outcome + "**"
	}
	return fmt.Sprintf("| %s | %s | %s | %d | %s |\n", outcome, tableCell(title(f)), tableCell(f.File), len(f.Steps), elapsed(f.Duration))
}

// tableCell spells out a bar that follows a backslash, since renderers disagree on \\|.
func tableCell(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(codeSpan(text), `\|`, `\\x7c`), "|", `\|`)
}

func codeSpan(text string) string {
	text = shorten(breakRuns(printable.Line(text)), longestName, ellipsis)
	ticks := backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(lines string) string {
	lines = shorten(breakRuns(lines), longestExplanation, truncated+"\n")
	fence := backticks(lines, 3)
	return fence + "text\n" + lines + fence + "\n"
}

// breakRuns keeps runs of backticks below the 80 that GitHub accepts around a code span.
func breakRuns(text string) string {
	run := strings.Repeat("`", 32)
	return strings.ReplaceAll(text, run, run+" ")
}

// backticks returns a run that is longer than any in text.
func backticks(text string, atLeast int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}
