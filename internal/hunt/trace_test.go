package hunt

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// A short secret has one gram, so it is the likeliest to raise a false alarm.
func TestTraceStaysSharpAsItGrows(t *testing.T) {
	var passed trace
	random := rand.New(rand.NewPCG(1, 1))
	texts, alarms := make([]string, 20_000), 0
	for i := range texts {
		if passed.mayHold(fmt.Sprintf("pw%06d", i)) {
			alarms++
		}
		texts[i] = fmt.Sprintf("%016x,%016x,same for all,%016x", random.Uint64(), random.Uint64(), random.Uint64())
		passed.add(texts[i])
	}
	if alarms > 1 {
		t.Errorf("%d false alarms in %d", alarms, len(texts))
	}
	for _, text := range texts {
		if !passed.mayHold(text) {
			t.Fatalf("%s was forgotten", text)
		}
	}
}
