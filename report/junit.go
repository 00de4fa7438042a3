package report

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

// runName stands for a flow's name where a test is about the run as a whole.
const runName = "reprise"

// JUnit writes a test suite for each flow execution and a test case for each
// step. A check that did not run and a flow that was not run are skipped cases.
// A run that was interrupted, or in which no step ran, gets a case in error.
func JUnit(w io.Writer, result *runner.Result) error {
	suites := junit.Testsuites{Time: seconds(result.Duration)}
	add := func(suite junit.Testsuite, cases ...junit.Testcase) {
		suite.ID = len(suites.Suites)
		for _, c := range cases {
			suite.AddTestcase(c)
		}
		suites.AddSuite(suite)
	}
	for _, f := range result.Flows {
		add(newSuite(title(f), f.File, f.Duration), flowCases(f)...)
	}
	for _, file := range result.NotRun {
		c := newCase(file, "not run", 0)
		c.Skipped = &junit.Result{Message: neverRecorded}
		add(newSuite(file, file, 0), c)
	}
	if coverage := coverageOf(result); coverage != nil && coverage.Minimum > 0 {
		c := newCase(runName, coverageName, 0)
		var p page
		if p.coverage(coverage, true); coverage.Short() {
			c.Failure = &junit.Result{Message: shortfall(coverage), Data: strings.TrimSpace(string(p.buf))}
		}
		add(newSuite(coverageName, "", 0), c)
	}
	if reason := unfinished(result); reason != "" {
		c := newCase(runName, "run", 0)
		c.Error = &junit.Result{Message: reason, Data: reason}
		add(newSuite(runName, "", 0), c)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return suites.WriteXML(w)
}

func flowCases(f *runner.FlowResult) []junit.Testcase {
	var cases []junit.Testcase
	for _, step := range f.Steps {
		c := newCase(f.Name, step.Name, step.Duration)
		switch step.Status {
		case runner.Passed:
		case runner.Skipped:
			c.Skipped = &junit.Result{Message: printable.Line(step.SkipReason)}
		case runner.Failed:
			c.Failure = newFailure(step)
		default:
			c.Error = newFailure(step)
		}
		cases = append(cases, c)

		for i, check := range notChecked(step) {
			c := newCase(f.Name, notCheckedName(step, i, check), 0)
			c.Skipped = &junit.Result{Message: printable.Line(located(check.At, "not checked: "+check.Message))}
			cases = append(cases, c)
		}
	}
	return cases
}

// notCheckedName is unique within a flow and holds nothing that a server said.
func notCheckedName(step *runner.StepResult, i int, c runner.Check) string {
	return step.Name + " (not checked " + strconv.Itoa(i+1) + ": " + c.Kind + ")"
}

func newFailure(step *runner.StepResult) *junit.Result {
	var messages []string
	for _, f := range faults(step) {
		messages = append(messages, printable.Line(f.message))
	}
	var p page
	p.explanation("", step)
	failure := &junit.Result{Message: strings.Join(messages, "\n"), Data: strings.TrimSuffix(string(p.buf), "\n")}
	if step.Error != nil {
		failure.Type = printable.Line(step.Error.Code)
	}
	return failure
}

func newSuite(name, file string, d time.Duration) junit.Testsuite {
	return junit.Testsuite{Name: printable.Line(name), File: printable.Line(file), Time: seconds(d)}
}

func newCase(class, name string, d time.Duration) junit.Testcase {
	return junit.Testcase{Classname: printable.Line(class), Name: printable.Line(name), Time: seconds(d)}
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds(), 'f', 3, 64)
}
