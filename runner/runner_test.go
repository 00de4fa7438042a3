package runner_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

func TestRunRefusesWhatIsMissing(t *testing.T) {
	for _, test := range []struct {
		runner runner.Runner
		job    runner.Job
		want   string
	}{
		{runner.Runner{}, runner.Job{}, "needs a Transport"},
		{runner.Runner{Transport: &cassette.Replayer{}}, runner.Job{}, "needs a Flow"},
		{runner.Runner{Transport: &cassette.Replayer{}}, runner.Job{Flow: &flow.Flow{Name: "made by hand"}}, "needs a Flow"},
	} {
		if _, err := test.runner.Run(t.Context(), test.job); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
