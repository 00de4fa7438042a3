package flows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/runner"
)

// A remedy is a change under which a replay goes right.
type remedy struct{ sequence, body, refresh bool }

// diagnose replays a job under each remedy, the smallest first, and returns the
// first that is good enough, or nil. So a cure that it names is known to work.
func diagnose(ctx context.Context, r *runner.Runner, job runner.Job, good func(*runner.FlowResult) bool) *remedy {
	rules := model.Of(job.Flow).Replay.Match
	for _, refresh := range []bool{false, true} {
		for _, try := range []remedy{{}, {body: true}, {sequence: true}, {sequence: true, body: true}} {
			try.refresh = refresh
			if try == (remedy{}) || try.sequence && slices.Contains(rules, "sequence") || try.body && slices.Contains(rules, "body") {
				continue
			}
			probe := exchange.Probe{Sequence: try.sequence, Body: try.body, Newest: try.refresh}
			if again, err := r.Run(exchange.WithProbe(ctx, probe), job); err == nil && good(again.Flows[0]) {
				return &try
			}
		}
	}
	return nil
}

func (r remedy) cause() string {
	var causes []string
	if r.refresh {
		causes = append(causes, "an older line shadows the new one")
	}
	if r.sequence {
		causes = append(causes, "a repeated request got several answers, and replay gives only the first")
	}
	if r.body {
		causes = append(causes, "one URL got several bodies, and replay does not look at the body")
	}
	return strings.Join(causes, "; ")
}

// cure says how to apply a remedy to a job.
func (s *session) cure(job runner.Job, r remedy) string {
	var cures []string
	if r.refresh {
		cures = append(cures, "record again: "+s.recordCommand(job, "--refresh"))
	}
	current := model.Of(job.Flow).Replay.Match
	needed := map[string]bool{"sequence": r.sequence, "body": r.body}
	rules := slices.DeleteFunc([]string{"sequence", "body", "sorted-query"}, func(rule string) bool {
		return !needed[rule] && !slices.Contains(current, rule)
	})
	line := "replay: {match: [" + strings.Join(rules, ", ") + "]}"
	switch {
	case !r.sequence && !r.body:
	case s.Match != nil:
		cures = append(cures, "pass --match "+strings.Join(rules, ","))
	case !slices.Equal(current, s.Config.Replay.Match):
		cures = append(cures, "put this line in "+job.Flow.File+": "+line)
	case s.Config.File != "":
		cures = append(cures, "put this line in "+s.Display(s.Config.File)+": "+line)
	default:
		cures = append(cures, "put this line in "+s.Namer.Path(config.FileName)+": "+line)
	}
	return strings.Join(cures, "; and ")
}

// selfCheck replays what was just recorded, and warns where a verdict would differ.
func (s *session) selfCheck(ctx context.Context, live *runner.Result) {
	replayer := &cassette.Replayer{Path: s.Record}
	defer replayer.Close()
	var jobs []runner.Job
	var recorded []*runner.FlowResult
	for i, f := range live.Flows {
		if status := f.Status(); status != runner.Skipped && (status == runner.Passed || !s.Refresh) {
			jobs, recorded = append(jobs, s.jobs[i]), append(recorded, f)
		}
	}
	r := s.Sandbox(replayer)
	r.AllowProtected, r.Parallel, hidden.In(r).Specs = s.AllowProtected, 2, s.specs
	replayed, err := r.Run(ctx, jobs...)
	if err != nil {
		return
	}

	s.warnOfMismatches(ctx, r, jobs, recorded, replayed.Flows)
}

func (s *session) warnOfMismatches(ctx context.Context, r *runner.Runner, jobs []runner.Job, live, replayed []*runner.FlowResult) {
	const most = 10
	type advice struct{ cause, cure string }
	var order []advice
	steps, differing := map[advice][]string{}, 0
	for i, f := range replayed {
		was, now := app.FirstDifference(live[i], f)
		// A step that got no answer has left no line, and has been reported already.
		if was == nil || was.Error != nil && was.Response == nil {
			continue
		}
		if differing++; differing > most {
			continue
		}
		var a advice
		a.cause, a.cure = otherCause(was, now)
		if found := diagnose(ctx, r, jobs[i], func(again *runner.FlowResult) bool {
			step, _ := app.FirstDifference(live[i], again)
			return step == nil
		}); found != nil {
			a = advice{found.cause(), s.cure(jobs[i], *found)}
		}
		if steps[a] == nil {
			order = append(order, a)
		}
		steps[a] = append(steps[a], fmt.Sprintf("  %s: step %q: %s live, %s on replay", f.File, was.Name, was.Status, now.Status))
	}
	if differing == 0 || ctx.Err() != nil {
		return
	}
	rule := strings.Repeat("!", 72)
	lines := []string{"", rule, "WARNING: this recording will not replay as it ran."}
	for _, a := range order {
		lines = slices.Concat(lines, []string{""}, steps[a], []string{"    cause: " + a.cause, "    cure:  " + a.cure})
	}
	if differing > most {
		lines = append(lines, "", fmt.Sprintf("  and %d more flows; to see them: %s", differing-most, app.Command("run", "--replay", s.Record)))
	}
	for _, line := range append(lines, rule) {
		s.Tell(line)
	}
}

// otherCause explains a difference that no match rule mends.
func otherCause(was, now *runner.StepResult) (cause, cure string) {
	const keep = "if the value is no secret, list its name under mask.keep in the config, and record again"
	if e := now.Error; e != nil {
		switch cause, _, _ = strings.Cut(e.Message, "; "); e.Code {
		case "unresolved.env":
			return cause + ", and it is too short to stand as a mask", "set it on replay too; or store it, by listing it in mask.keep, and record again"
		case "masked":
			return cause, keep
		}
		return strings.Join(append([]string{cause}, e.Details...), "; "), "if a mask is what differs: " + keep
	}
	for _, check := range now.Checks {
		failedLive := slices.ContainsFunc(was.Checks, func(c runner.Check) bool { return c.Verdict == runner.Broken && c.At.String() == check.At.String() })
		switch {
		case check.Verdict == runner.NotChecked && failedLive && check.Kind == "duration":
			return "a replay measures no time", "check durations in a live run"
		case check.Verdict == runner.NotChecked && failedLive:
			return "a mask hides the value that failed the check at " + check.At.String(), "mend that failure; or, " + keep
		case check.Verdict == runner.Broken:
			return "among masks, " + check.Message, keep
		}
	}
	return "replay has other values than this run: a variable that was recorded earlier, or a mask", "record again with --refresh; or, " + keep
}
