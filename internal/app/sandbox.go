package app

import (
	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/mask"
	"github.com/reprise/reprise/runner"
)

// Sandbox returns a runner that replays as one with no secrets would.
func (w *Workspace) Sandbox(replayer *cassette.Replayer) *runner.Runner {
	r := &runner.Runner{Transport: replayer, Masker: mask.New(mask.Rules(w.Config.Mask)), Root: w.Project.Root, AllowProtected: true}
	hidden.In(r).Lean = true
	return r
}

// FirstDifference returns the first step whose verdict differs, as it was live and on replay.
func FirstDifference(live, replayed *runner.FlowResult) (was, now *runner.StepResult) {
	for i, step := range live.Steps {
		if i == len(replayed.Steps) || replayed.Steps[i].Name != step.Name {
			if i < len(replayed.Steps) && replayed.Steps[i].Status == runner.Errored {
				return step, replayed.Steps[i]
			}
			return step, &runner.StepResult{Status: runner.Skipped}
		}
		if replayed.Steps[i].Status != step.Status {
			return step, replayed.Steps[i]
		}
	}
	if extra := replayed.Steps[len(live.Steps):]; len(extra) > 0 {
		return &runner.StepResult{Name: extra[0].Name, Status: runner.Skipped}, extra[0]
	}
	return nil, nil
}
