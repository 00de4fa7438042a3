package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

// A flow replays with no network, and without the secret that it was recorded with.
func Example() {
	const root = "testdata/example"
	f, err := flow.Load(root+"/orders.yaml", root)
	if err != nil {
		log.Fatal(err)
	}
	replayer := &cassette.Replayer{Path: root + "/cassette.jsonl"}
	r := runner.Runner{Transport: replayer, Root: root}
	result, err := r.Run(context.Background(), runner.Job{Flow: f})
	replayer.Close()
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Flows[0].Steps {
		fmt.Println(step.Status, step.Request.Method, step.Request.URL)
		for _, check := range step.Checks {
			if check.Verdict == runner.Broken {
				fmt.Printf("  line %d: %s\n", check.At.Line, check.Message)
			}
		}
	}
	// Output:
	// passed GET https://shop.test/orders?key=***env.SHOP_KEY***
	// failed POST https://shop.test/orders/81/pay
	//   line 9: status is 402, want 201
}
