package flows

import (
	"context"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/report"
	"github.com/reprise/reprise/runner"
)

// Output says where a run's results go.
type Output struct {
	JSON, Text    bool // at most one
	Verbose, Curl bool
	NoMask        bool // for stdout alone
	NoHistory     bool
	Actor         string
	Reports       []string // formats; nil leaves them to the config
	ReportFiles   []string
}

// An output sends one run's results to stdout and to history as they come.
type output struct {
	*app.Workspace
	text     *report.Text    // nil if stdout gets JSON
	history  *history.Writer // nil if it is off
	late     int             // the masker's count when history was last scrubbed
	progress *progress
	stop     context.CancelCauseFunc
	err      error // the first in writing to stdout
}

func (s *session) newOutput(runID string, stop context.CancelCauseFunc) *output {
	out := &output{Workspace: s.Workspace, stop: stop, progress: startProgress(s.Stderr, len(s.jobs))}
	s.BeforeStderr = out.progress.clear
	if !s.WantsJSON(s.JSON, s.Text) {
		out.text = &report.Text{W: s.Stdout, Color: s.Color(s.Stdout), Verbose: s.Verbose, Curl: s.Curl}
	}
	if !s.NoHistory && s.Config.Run.History {
		out.history = history.Open(s.Project.StateDir, runID, history.ActorFrom(s.Getenv, s.Actor), s.Warn)
	}
	return out
}

func (o *output) flow(f *runner.FlowResult) {
	if o.history != nil {
		o.history.Add(f)
		o.rescrub()
	}
	o.progress.flow(func() {
		if o.text != nil && o.err == nil {
			if o.err = o.text.Flow(forStdout(f)); o.err != nil {
				o.stop(o.err) // nobody is reading
			}
		}
	})
}

// rescrub takes out of history the secrets that were learnt after its lines.
func (o *output) rescrub() {
	if late := o.Masker.Late(); late != o.late {
		o.late = late
		o.history.Rescrub(func(text string) string {
			o.Masker.HuntStream(&text)
			return text
		})
	}
}

func forStdout(f *runner.FlowResult) *runner.FlowResult {
	if hidden.In(f).Unmasked != nil {
		return hidden.In(f).Unmasked
	}
	return f
}

func (o *output) finish(result *runner.Result) error {
	if o.history != nil {
		o.rescrub()
		o.history.Close(nil)
	}
	if o.err != nil {
		return o.err
	}
	for _, warning := range result.Warnings {
		o.Warn(warning)
	}
	if o.text != nil {
		return o.text.Summary(result)
	}
	shown := *result
	shown.Flows = make([]*runner.FlowResult, len(result.Flows))
	for i, f := range result.Flows {
		shown.Flows[i] = forStdout(f)
		if o.history != nil {
			for j, step := range f.Steps {
				hidden.In(shown.Flows[i].Steps[j]).HistoryDate = o.history.Date(step)
			}
		}
	}
	return report.JSON(o.Stdout, &shown)
}
