package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/snapshot"
)

// checkSnapshot compares the masked answer with its baseline. A baseline that
// is written has checked nothing, and is reported so.
func (a *attempt) checkSnapshot() *Check {
	written, baselines, outcome := a.step.Snapshot, hidden.In(&a.job).Baselines, a.reply.shown
	if written == nil {
		return nil
	}
	conclude := func(verdict Verdict, message string, details ...string) *Check {
		check := &Check{Kind: "snapshot", Verdict: verdict, Message: message, Details: details, At: written.At}
		if verdict == Held {
			check.At.Text = ""
		}
		return check
	}
	switch {
	case outcome.IsStream():
		return conclude(Broken, "a stream has no snapshot; pin its events or messages with emit")
	case baselines == nil:
		return conclude(NotChecked, "the snapshot: this run was given no baselines")
	}

	key := a.owner
	if a.job.Row != nil {
		key += fmt.Sprintf(" #%d", a.job.Row.Number)
	}
	if written.Name != "" {
		key += " :: " + written.Name
	}
	answer := snapshot.Ignoring(baselineOf(outcome, written), written.Ignore)
	compared := baselines.Compare(key, answer, written.Ignore, outcome.Replayed, a.masker.Hunt)
	frozen := baselines.Frozen
	if env := a.job.Environment; frozen == "" && env != nil && hidden.In(env).Protection != guard.Open {
		frozen = "the environment is protected"
	}
	switch {
	case outcome.Omitted && slices.Contains(written.Include, "body"):
		return conclude(NotChecked, "the snapshot: the body is binary and holds a secret")
	case compared.Veiled && compared.Differences == nil && !baselines.Update:
		return conclude(NotChecked, "the snapshot: it matches but for a value that is a mask in the baseline, and no secret yet in this run")
	case compared.Found && compared.Differences == nil && !compared.Veiled:
		return conclude(Held, "the answer matches its snapshot")
	case compared.Differences != nil && (!baselines.Update || a.status() != Passed):
		return conclude(Broken, "the answer differs from its snapshot in "+baselines.Path, compared.Differences...)
	case a.status() != Passed:
		return conclude(NotChecked, "the snapshot: none is taken of a step that fails")
	case !baselines.Update && frozen != "":
		return conclude(Broken, fmt.Sprintf("%s has no snapshot of this step, and none is written because %s", baselines.Path, frozen))
	}
	baselines.Offer(key, answer, a.masker.Hunt)
	return conclude(NotChecked, "the snapshot: this answer becomes the baseline in "+baselines.Path)
}

func baselineOf(o *assert.Outcome, written *model.Snapshot) *jsonv.Object {
	baseline := &jsonv.Object{}
	for _, part := range written.Include {
		value, _ := o.Variable(part)
		switch {
		case part == "headers":
			headers := &jsonv.Object{}
			for _, name := range written.Headers {
				if values := o.Header.Values(name); values != nil {
					headers.Set(name, strings.Join(values, ", "))
				}
			}
			value = headers
		case part == "body" && o.Binary != nil && !o.DeclaresText():
			value = fmt.Sprintf("[%d bytes, sha256 %s]", len(o.Binary), exchange.Hash(o.Binary))
		}
		baseline.Set(part, value)
	}
	return baseline
}
