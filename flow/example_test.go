package flow_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/reprise/reprise/flow"
)

func ExampleLoad() {
	f, err := flow.Load("testdata/orders.yaml", "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Name, f.Tags)
	// Output: orders [smoke]
}

func ExampleProblems() {
	_, err := flow.Load("testdata/typo.yaml", "")
	problems, _ := errors.AsType[flow.Problems](err)
	for _, p := range problems {
		fmt.Printf("line %d, column %d: %s; %s\n", p.Line, p.Column, p.Message, p.Hint)
	}
	// Output: line 6, column 5: unknown key "asert"; did you mean "assert"?
}
