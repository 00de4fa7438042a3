package flows

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/runner"
)

// recordCommand returns the command that records a job, with more flags.
func (s *session) recordCommand(job runner.Job, flags ...string) string {
	words := []string{"run", job.Flow.File, "--record", cmp.Or(s.Replay, s.Record)}
	words = append(words, flags...)
	ofFixture := s.fixture != nil || tape.IsFixture(s.Replay)
	if s.fixture != nil {
		words = s.fixture.words("record")
	} else if ofFixture {
		words = fixture{namedFlow{path: job.Flow.File}, scenarioOf(s.Replay)}.words("record")
	}
	if env := job.Environment; env != nil && env.Name != cmp.Or(s.Config.Run.Env, job.Flow.Env) {
		if path, isFile := strings.CutPrefix(env.Name, app.EnvFileMark); isFile {
			words = append(words, "--env-file", s.Namer.Path(path))
		} else {
			words = append(words, "--env", env.Name)
		}
	}
	if job.Row != nil {
		words = append(words, "--data", job.Row.File)
	}
	for _, path := range s.Dotenv {
		words = append(words, "--dotenv", path)
	}
	if s.Streams && !ofFixture {
		words = append(words, "--streams")
	}
	if s.AllowProtected {
		words = append(words, "--allow-protected")
	}
	return app.Command(append(words, s.variableFlags(job)...)...)
}

// variableFlags gives a job the variables that it was given or recorded with, without showing a secret.
func (s *session) variableFlags(job runner.Job) (words []string) {
	vars, secrets := map[string]string{}, slices.Clone(s.Secrets)
	if s.replayer != nil {
		owner := exchange.Owner{Flow: s.Namer.Name(job.Flow.File)}
		if s.fixture != nil && len(s.owners) > 0 {
			owner.Flow = s.owners[0].Flow // the flow may have moved
		}
		if job.Row != nil {
			owner.Row = job.Row.Number
		}
		maps.Copy(vars, exchange.TapeOf(s.replayer).Begin(&exchange.Execution{Owner: owner}).Vars)
	}
	for name, value := range s.Vars {
		if !masktext.Has(vars[name]) {
			vars[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		value := s.Masker.Excerpt(name + "=" + vars[name])
		if masktext.Has(value) || slices.Contains(secrets, name) {
			value, secrets = name+"=...", append(secrets, name)
		}
		inEnvironment := job.Environment != nil && hidden.In(job.Environment).Values[name].Template != nil
		inRow := job.Row != nil && job.Row.Values[name] != nil
		if !strings.HasPrefix(name, "env.") && !inRow && (!inEnvironment || !strings.HasSuffix(value, "=...")) {
			words = append(words, "--var", value)
		}
	}
	slices.Sort(secrets)
	for _, name := range slices.Compact(secrets) {
		words = append(words, "--secret", name)
	}
	return words
}

// addHints says what would mend each step of f that did not pass.
func (s *session) addHints(ctx context.Context, job runner.Job, f *runner.FlowResult) {
	diagnosed := false
	for i, step := range f.Steps {
		if step.Status != runner.Failed && step.Status != runner.Errored {
			continue
		}
		switch {
		case step.Error != nil:
			step.Hint = s.errorHint(job, step.Error.Code)
		case broke(step, "snapshot") && step.Response.Body != nil:
			step.Hint = "if the answer is right, run live with --update-snapshots; or for a fixture: reprise test --update"
		case broke(step, "status") && exchange.IsRedirect(step.Response.Status):
			step.Hint = "to follow redirects, set http: {followRedirects: true} in the flow or the config"
		}
		if s.replayer != nil && !diagnosed && (step.Replayed || step.Error != nil && step.Error.Code == exchange.CodeMiss) {
			diagnosed = true
			probing := s.newRunner(s.replayer)
			if found := diagnose(ctx, probing, job, func(again *runner.FlowResult) bool { return passes(again, step.Name) }); found != nil {
				step.Hint = found.cause() + "; " + s.cure(job, *found)
			}
		}
		if hidden.In(f).Unmasked != nil {
			hidden.In(f).Unmasked.Steps[i].Hint = step.Hint
		}
	}
}

// broke reports whether the step's answer failed a check of that kind.
func broke(step *runner.StepResult, kind string) bool {
	return step.Response != nil && slices.ContainsFunc(step.Checks, func(c runner.Check) bool { return c.Kind == kind && c.Verdict == runner.Broken })
}

func passes(f *runner.FlowResult, name string) bool {
	return slices.ContainsFunc(f.Steps, func(step *runner.StepResult) bool { return step.Name == name && step.Status == runner.Passed })
}

func (s *session) errorHint(job runner.Job, code string) string {
	name := s.Namer.Name(job.Flow.File)
	recorded := !tape.IsFixture(s.Replay) && slices.ContainsFunc(s.owners, func(o exchange.Owner) bool { return o.Flow == name })
	record := func() string {
		if recorded {
			return "record it: " + s.recordCommand(job, "--refresh") + "\nor with --missing in place of --refresh, to send only what is not recorded"
		}
		return "record it: " + s.recordCommand(job)
	}
	switch code {
	case exchange.CodeMiss:
		return record()
	case exchange.CodeAbsent:
		// A mistyped name, or a run from a subfolder, would otherwise start a second cassette.
		for _, name := range []string{s.Replay, "cassettes"} {
			if other := filepath.Join(s.Project.Root, name); !tape.IsFixture(s.Replay) && app.Exists(tape.Path(other)) {
				return "did you mean --replay " + printable.Shell(s.Display(other)) + "? If not, record it: " + s.recordCommand(job)
			}
		}
		return "record it: " + s.recordCommand(job)
	case exchange.CodeUnreadable:
		// In "run --replay flow.yaml" the cassette is left out, and the flow takes its place.
		if isFile(s.Replay) && tape.Path(s.Replay) != s.Replay {
			return "--replay needs a cassette's folder or a .jsonl file, as in: " + app.Command("run", job.Flow.File, "--replay", "cassettes")
		}
		return "or remove the file, and record again: " + s.recordCommand(job)
	case exchange.CodeStream:
		return "pass --streams, or set replay.streams: true"
	case exchange.CodeBlind:
		return "set fresh: true on the step that gets the secret, such as the login, and --missing always sends it; set any env variable that the request reads"
	case guard.CodeProtected, guard.CodeReadOnly, guard.CodeMethodOverride:
		return "if you mean it, pass --allow-protected"
	case guard.CodeAllowedHosts:
		return "if you mean it, add the host to guard.allowedHosts in " + s.Display(s.Config.File)
	case "unresolved":
		return "capture it in an earlier step, or give it with --var, an environment or the flow's vars\nfor a variable of the shell, write {{env.NAME}}"
	case "unresolved.env":
		if s.replayer != nil {
			return "no recording has it masked; set it, or if the step is new, " + record()
		}
		return "export it, or give it with --dotenv FILE"
	case exchange.CodeNoBrowser:
		return "install Chromium, or name one with --browser or browser.path in the config; a replay needs none"
	case guard.CodeTimeout, exchange.CodeUnsettled:
		return "allow more time with timeoutMs"
	}
	return ""
}
