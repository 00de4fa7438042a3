// Package report renders the results of package runner: as text, HTML and
// Markdown for people, and as JSON, JUnit XML, TAP and annotations for programs.
//
// Results arrive masked, and nothing here masks them again. Whatever bytes
// they hold stay text in every format. The JSON report is version 2 of klaus's;
// later releases only add fields to it.
package report

import (
	"strconv"
	"strings"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

// A fault is one reason why a step did not pass.
type fault struct {
	at      flow.Location
	message string
	details []string
}

// faults returns the step's broken checks, and then its error.
func faults(step *runner.StepResult) []fault {
	var list []fault
	for _, c := range step.Checks {
		if c.Verdict == runner.Broken {
			list = append(list, fault{c.At, c.Message, c.Details})
		}
	}
	if e := step.Error; e != nil {
		list = append(list, fault{e.At, e.Message, e.Details})
	}
	return list
}

func notChecked(step *runner.StepResult) []runner.Check {
	var list []runner.Check
	for _, c := range step.Checks {
		if c.Verdict == runner.NotChecked {
			list = append(list, c)
		}
	}
	return list
}

// unfinished says why a run is no success whatever its steps did, or returns "".
func unfinished(result *runner.Result) string {
	if result.Interrupted {
		return "the run was interrupted"
	}
	if s := result.Summary(); s.Steps == s.Skipped {
		return "no step ran"
	}
	return ""
}

const neverRecorded = "not run: never recorded"

// title names one execution of a flow.
func title(f *runner.FlowResult) string {
	if f.Row == 0 {
		return f.Name
	}
	return f.Name + " (iteration " + strconv.Itoa(f.Row) + ")"
}

// located puts a place, if there is one, before a message.
func located(at flow.Location, message string) string {
	if at.File == "" {
		return message
	}
	return at.String() + ": " + message
}

// splitLines splits text that is meant to have several lines, such as a hint.
func splitLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}
