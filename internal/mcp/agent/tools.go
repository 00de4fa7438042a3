package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/app/flows"
	"github.com/reprise/reprise/internal/app/sending"
	"github.com/reprise/reprise/internal/app/survey"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/mcp/link"
	"github.com/reprise/reprise/internal/tape"
)

// actor is the name that history and the audit log give an agent.
const actor = "mcp serve"

// add lists every tool, whatever is granted, so that a refusal can say what to ask for.
func (t *tools) add() {
	addTool(t, "list_flows", "List the project's flows, with their names, tags and steps. Invalid ones come first.", true, listFlows)
	addTool(t, "validate", "Check flow files, and send nothing. Use it after you edit a flow: each problem has its line and a hint.", true, validate)
	addTool(t, "run", "Run flows. After a change, replay them from their cassette before you say that you are done, and then check drift. "+
		"A replay sends nothing and is always allowed; the modes live and record need the user's grant. Failures come first.", false, t.run)
	addTool(t, "test", "Replay the project's fixtures, and compare the records that flows emit with their snapshots. It sends nothing. "+
		"Use it after a change, before you say that you are done.", false, t.test)
	addTool(t, "history", "List the latest steps of past runs, or show one run's masked requests and answers in full.", true, showHistory)
	addTool(t, "read_cassette", "List a cassette's recorded requests, or show one line's masked request and answer.", true, readCassette)
	addTool(t, "drift", "Send recorded requests to the running code, and report each answer whose status or shape has changed. A replay cannot see that, "+
		"so check drift after a change to the API's code, before you say that you are done. It needs the user's grant of live.", false, t.drift)
}

type listInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"flow files and folders; by default all, or on replay those of the cassette"`
}

func listFlows(_ context.Context, j *job, in listInput) (any, error) {
	if err := j.Admit(in.Paths...); err != nil {
		return nil, err
	}
	flows, err := survey.ListFlows(j.System, in.Paths)
	if err != nil {
		return nil, err
	}
	return object("total", len(flows), "flows", firstThose(flows, func(f survey.ListedFlow) bool { return !f.Valid })), nil
}

type flowsInput struct {
	listInput
	Env  string            `json:"env,omitempty" jsonschema:"the name of an environment"`
	Data string            `json:"data,omitempty" jsonschema:"a data file; each flow runs for each of its rows"`
	Vars map[string]string `json:"vars,omitempty" jsonschema:"variables for the flows"`
	Tags []string          `json:"tags,omitempty" jsonschema:"only flows with one of these tags"`
}

func (in flowsInput) selection(j *job) (app.Selection, error) {
	s := app.Selection{Paths: in.Paths, Env: in.Env, Data: in.Data, Vars: in.Vars}
	if len(in.Tags) > 0 {
		s.Tags = in.Tags
	}
	return s, cmp.Or(j.Admit(in.Paths...), j.Admit(in.Data))
}

func validate(_ context.Context, j *job, in flowsInput) (any, error) {
	selection, err := in.selection(j)
	if err == nil {
		err = flows.Validate(j.System, selection, true, false)
	}
	if err != nil && !errors.Is(err, app.ErrInvalid) {
		return nil, err
	}
	files, _ := link.Member(j.printed(), "files").([]any)
	return object("valid", err == nil, "total", len(files), "files", firstThose(files, func(f any) bool { return link.Member(f, "valid") != true })), nil
}

type runInput struct {
	flowsInput
	Mode     string `json:"mode,omitempty" jsonschema:"replay (the default), live, or record, which replaces the lines of each flow that passes"`
	Cassette string `json:"cassette,omitempty" jsonschema:"the cassette's folder or .jsonl file, for replay and record"`
}

func (t *tools) run(ctx context.Context, j *job, in runInput) (any, error) {
	o := flows.RunOptions{Output: flows.Output{JSON: true, Actor: actor}}
	o.CI = !slices.Contains(t.allowed, Record)
	var err error
	switch in.Mode {
	case "", "replay":
		o.Replay = in.Cassette
		j.dropSecrets()
	case "live":
		err = t.need("a live run", Live)
	case "record":
		o.Record, o.Refresh, err = in.Cassette, true, t.need("recording", Live, Record)
	default:
		err = errors.New("mode is replay, live or record")
	}
	switch {
	case err != nil:
	case (in.Cassette == "") != (in.Mode == "live"):
		err = errors.New("the modes replay and record need a cassette, and live takes none")
	case o.Replay == "" && len(in.Paths) == 0:
		err = errors.New("name the flows to run in paths; only a replay finds them by itself")
	default:
		o.Selection, err = in.selection(j)
	}
	if err = cmp.Or(err, admitCassette(j, in.Cassette)); err != nil {
		return nil, err
	}
	return t.outcome(flows.Run(ctx, j.System, o))
}

func admitCassette(j *job, name string) error {
	if name == "" {
		return nil
	}
	return j.Admit(name, tape.Path(name))
}

type testInput struct {
	Flows    []string `json:"flows,omitempty" jsonschema:"flows by file or by name, or folders; by default every fixture"`
	Scenario string   `json:"scenario,omitempty" jsonschema:"only this scenario"`
}

func (t *tools) test(ctx context.Context, j *job, in testInput) (any, error) {
	if err := j.Admit(in.Flows...); err != nil {
		return nil, err
	}
	j.dropSecrets()
	o := flows.FixtureOptions{Scenario: in.Scenario}
	o.Paths, o.Output = in.Flows, flows.Output{JSON: true, Actor: actor}
	return t.outcome(flows.Test(ctx, j.System, o))
}

type historyInput struct {
	RunID  string `json:"runId,omitempty" jsonschema:"show this run in full, in place of a list"`
	Step   string `json:"step,omitempty" jsonschema:"with runId: only this step"`
	Flow   string `json:"flow,omitempty" jsonschema:"list only the flow of this name"`
	Failed bool   `json:"failed,omitempty" jsonschema:"list only steps that did not pass"`
	Last   int    `json:"last,omitempty" jsonschema:"how many steps to list; 20 by default"`
}

func showHistory(_ context.Context, j *job, in historyInput) (any, error) {
	filter, wrong := history.Filter{Flow: in.Flow, Last: min(cmp.Or(max(in.Last, 0), history.DefaultLast), maxItems+1)}, []string{"failed", "error"}
	if in.Failed {
		filter.Statuses = wrong
	}
	var err error
	if in.RunID != "" {
		err = survey.ShowHistory(j.System, in.RunID, in.Step)
	} else {
		err = survey.History(j.System, filter, history.DefaultFields, true)
	}
	if err != nil {
		return nil, err
	}
	steps, _ := j.printed().([]any)
	return object("steps", firstThose(steps, func(step any) bool { return slices.Contains(wrong, jsonv.Text(link.Member(step, "status"))) })), nil
}

type cassetteInput struct {
	Cassette string `json:"cassette" jsonschema:"the cassette's folder or .jsonl file"`
	Line     int    `json:"line,omitempty" jsonschema:"show this line in full, in place of a list"`
	Flow     string `json:"flow,omitempty" jsonschema:"list only lines whose flow's path holds this"`
	URL      string `json:"url,omitempty" jsonschema:"list only lines whose URL holds this"`
	Status   string `json:"status,omitempty" jsonschema:"list only lines with this status, such as 404 or 4xx"`
	Offset   int    `json:"offset,omitempty" jsonschema:"leave out this many at the start of the list"`
}

func readCassette(_ context.Context, j *job, in cassetteInput) (any, error) {
	if err := j.Admit(in.Cassette, tape.Path(in.Cassette)); err != nil {
		return nil, err
	}
	if in.Line != 0 {
		err := cassettes.ShowCassette(j.System, in.Cassette, in.Line, true)
		return j.printed(), err
	}
	if err := cassettes.ListCassette(j.System, in.Cassette, cassettes.LineFilter{Flow: in.Flow, URL: in.URL, Status: in.Status}, true); err != nil {
		return nil, err
	}
	lines, _ := j.printed().([]any)
	return object("total", len(lines), "lines", lines[min(max(in.Offset, 0), len(lines)):]), nil
}

type driftInput struct {
	To     string   `json:"to" jsonschema:"the name of one of the config's destinations"`
	Source string   `json:"source,omitempty" jsonschema:"a cassette or a traffic file; by default the project's traffic"`
	Ignore []string `json:"ignore,omitempty" jsonschema:"JSONPaths at which differences do not count"`
	Limit  int      `json:"limit,omitempty" jsonschema:"how many of the newest requests to send; 200 by default"`
	Writes bool     `json:"writes,omitempty" jsonschema:"also send writes, between the config's checkpoint and its restore"`
}

func (t *tools) drift(ctx context.Context, j *job, in driftInput) (any, error) {
	err := t.need("drift", Live)
	if in.Writes {
		err = t.need("drift with writes", Live, Writes)
	}
	if err = cmp.Or(err, admitCassette(j, in.Source)); err != nil {
		return nil, err
	}
	r, err := sending.Drift(ctx, j.System, sending.DriftOptions{
		Options: sending.Options{To: in.To, Ignore: in.Ignore, Actor: actor}, Source: in.Source, Limit: cmp.Or(in.Limit, sending.DefaultDriftLimit), Writes: in.Writes,
	})
	if r == nil {
		return nil, err
	}
	return object("clean", r.Clean(), "total", r.Total, "identical", r.Identical, "checkpoint", r.Checkpoint, "failed", r.Failed, "changed", r.Changed, "skipped", r.Skipped), err
}
