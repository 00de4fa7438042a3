package report

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

func asSummary(room int) renderer {
	return func(w io.Writer, result *runner.Result) error { return GitHub(w, result, room) }
}

func asAnnotations(w io.Writer, result *runner.Result) error {
	return Annotations(w, result, func(file string) string { return file })
}

func TestMarkdownQuoting(t *testing.T) {
	for text, want := range map[string]string{
		"":             "`  `",
		"<b>@all\n# x": "`<b>@all\\n# x`",
		"`a`` [b](c)":  "``` `a`` [b](c) ```",
		`a|b\|c`:       "`a\\|b\\\\x7cc`",
	} {
		equal(t, tableCell(text), want)
	}
	equal(t, fenced("````\n<b>\n"), "`````text\n````\n<b>\n`````\n")
}

func TestSummaryFitsItsRoom(t *testing.T) {
	result := saying(strings.Repeat("é", 400))
	result.Flows = slices.Repeat(result.Flows, 1000)
	for _, room := range []int{0, 100, 300, 500, 5000, 1 << 20} {
		if summary := render(t, asSummary(room), result); len(summary) > room || (summary == "") != (room <= 100) {
			t.Errorf("%d bytes in a room of %d", len(summary), room)
		}
	}
	contains(t, render(t, asSummary(1<<20), result), "| 1000 | 2000 | 1000 | 0 | 0 | 1000 | 1 |", "more left out", "### Not checked", "### Not run", "### Flows")
}

func TestAnnotations(t *testing.T) {
	at := flow.Location{File: "a,b.yaml", Line: 3, Column: 7}
	steps := []*runner.StepResult{
		{Name: "x:y", Status: runner.Failed, Hint: "mend it", Checks: []runner.Check{
			{Verdict: runner.Broken, Message: "50%0A\r", Details: []string{"more"}, At: at},
			{Verdict: runner.NotChecked, Message: "masked", At: at},
		}},
		{Name: "z", Status: runner.Errored, Error: &runner.StepError{Message: "lost"}},
	}
	result := &runner.Result{Flows: []*runner.FlowResult{{Name: "f", File: "f.yaml", Steps: steps}}, NotRun: []string{"new.yaml"}, Interrupted: true}
	equal(t, render(t, asAnnotations, result), `::error file=a%2Cb.yaml,line=3,col=7,title=f > x%3Ay::50%250A\r%0Amore%0Amend it
::warning file=a%2Cb.yaml,line=3,col=7,title=f > x%3Ay::not checked: masked
::error file=f.yaml,title=f > z::lost
::warning file=new.yaml,title=reprise::not run: never recorded
::error title=reprise::the run was interrupted
`)
}

func TestTextGivesNoWorkflowCommands(t *testing.T) {
	command := regexp.MustCompile(`(?m)^[\s\x{200b}]*::|##\[|\r`)
	rapid.Check(t, func(t *rapid.T) {
		result := saying(awkwardText().Draw(t, "text"))
		for _, r := range []renderer{asText(Text{Verbose: true, Curl: true}), JSON} {
			if out := render(t, r, result); command.MatchString(out) {
				t.Fatalf("a command in %q", out)
			}
		}
		if out := render(t, asAnnotations, result); strings.Count(out, "\n") != 3 || len(command.FindAllString(out, -1)) != 3 {
			t.Fatalf("want 3 commands in %q", out)
		}
	})
}
