package report_test

import (
	"log"
	"os"
	"time"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/report"
	"github.com/reprise/reprise/runner"
)

// checkout stands for what [runner.Runner.Run] returns.
func checkout() *runner.Result {
	steps := []*runner.StepResult{
		{Name: "login", Status: runner.Passed, Duration: 12 * time.Millisecond},
		{Name: "pay", Status: runner.Failed, Duration: 30 * time.Millisecond, Checks: []runner.Check{{
			Kind: "status", Verdict: runner.Broken, Message: "status is 402, want 201",
			At: flow.Location{File: "checkout.yaml", Line: 14, Column: 15, Width: 3, Text: "      status: 201"},
		}}},
	}
	return &runner.Result{
		Duration: 42 * time.Millisecond,
		Flows:    []*runner.FlowResult{{Name: "checkout", File: "checkout.yaml", Steps: steps}},
	}
}

func ExampleText() {
	result, text := checkout(), report.Text{W: os.Stdout}
	for _, f := range result.Flows {
		if err := text.Flow(f); err != nil {
			log.Fatal(err)
		}
	}
	if err := text.Summary(result); err != nil {
		log.Fatal(err)
	}
	// Output:
	// checkout (checkout.yaml)
	//   PASS login (12ms)
	//   FAIL pay (30ms)
	//     checkout.yaml:14:15: step "pay": status is 402, want 201
	//       14 |       status: 201
	//          |               ^^^
	//
	// FAIL 1 flow, 2 steps: 1 passed, 1 failed (42ms)
}

func ExampleTAP() {
	if err := report.TAP(os.Stdout, checkout()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// TAP version 13
	// 1..2
	// ok 1 - checkout > login
	// not ok 2 - checkout > pay
	// # status is 402, want 201
}
