package app

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/runner"
)

// A Selection says which flows run, and on what.
type Selection struct {
	Paths             []string // files and folders
	Env, EnvFile      string
	Data              string
	Dotenv            []string
	Vars              map[string]string
	Secrets           []string
	Tags, ExcludeTags []string
	Match             []string // nil leaves the rules to the flows and the config
}

// A Target is a flow file, and what a recording says that it ran with.
type Target struct {
	Path, Env, data string
}

// A Loader turns targets into jobs, reading each file once and gathering every problem.
type Loader struct {
	*Workspace
	Selection
	RecordedVars map[string]bool
	AnyVar       bool // the cassette that would name them cannot be read

	Flows        map[string]*flow.Flow
	environments map[[2]string]*flow.Environment // by name and the flow's folder
	envFiles     map[string]*flow.Environment
	tables       map[string][]*runner.Row
	problems     source.Problems
	ByTarget     map[string]source.Problems // "" has those of folders
	reported     map[targetProblem]bool
}

type targetProblem struct {
	path    string
	problem source.Problem
}

// NewLoader returns a Loader that has read nothing yet.
func (w *Workspace) NewLoader(selection Selection) *Loader {
	for _, name := range selection.Secrets {
		w.Masker.Add(name, selection.Vars[name]) // in case a problem shows it
	}
	return &Loader{
		Workspace: w, Selection: selection, Flows: map[string]*flow.Flow{}, ByTarget: map[string]source.Problems{},
		environments: map[[2]string]*flow.Environment{}, envFiles: map[string]*flow.Environment{}, tables: map[string][]*runner.Row{},
		reported: map[targetProblem]bool{},
	}
}

// Report adds problems of the flow at path, each once.
func (l *Loader) Report(path string, problems source.Problems) {
	for _, p := range problems {
		if key := (targetProblem{path, p}); !l.reported[key] {
			l.reported[key] = true
			l.ByTarget[path] = append(l.ByTarget[path], p)
			l.problems = append(l.problems, p)
		}
	}
}

// Err returns the problems so far, each once although several flows may share it.
func (l *Loader) Err() error {
	seen := map[source.Problem]bool{}
	return l.Masked(slices.DeleteFunc(slices.Clone(l.problems), func(p source.Problem) bool {
		duplicate := seen[p]
		seen[p] = true
		return duplicate
	}).Err())
}

// Discovered returns the flows that the selection's paths name.
func (l *Loader) Discovered() []Target {
	files, problems := l.Discover(l.Paths)
	l.Report("", problems)
	targets := make([]Target, len(files))
	for i, file := range files {
		targets[i].Path = file
	}
	return targets
}

// LoadJobs loads targets. For each row of data in turn, every flow has a job.
func (l *Loader) LoadJobs(targets []Target) []runner.Job {
	l.LoadFlows(targets)
	var jobs []runner.Job
	for _, t := range targets {
		f := l.Flows[t.Path]
		if f == nil || !l.wantsTags(f.Tags) {
			continue
		}
		before := len(l.ByTarget[t.Path])
		env, rows := l.environment(t, f), l.rows(t.Path, cmp.Or(l.Data, t.data))
		if len(l.ByTarget[t.Path]) == before {
			l.Report(t.Path, f.CheckNames(func(name string) bool { return l.knows(name, env, rows) }))
		}
		for _, row := range rows {
			jobs = append(jobs, runner.Job{Flow: f, Environment: env, Row: row})
		}
	}
	if l.Data != "" {
		slices.SortStableFunc(jobs, func(a, b runner.Job) int { return a.Row.Number - b.Row.Number })
	}
	return jobs
}

// LoadFlows loads in parallel the targets that are not in Flows yet.
func (l *Loader) LoadFlows(targets []Target) {
	var paths []string
	for _, t := range targets {
		if _, seen := l.Flows[t.Path]; !seen {
			if l.Flows[t.Path] = nil; !l.Refuses(t.Path, t.Path) {
				paths = append(paths, t.Path)
			}
		}
	}
	type loaded struct {
		flow *flow.Flow
		err  error
	}
	for i, result := range inParallel(paths, func(path string) loaded {
		f, err := flow.Load(path, l.Project.Root)
		return loaded{f, err}
	}) {
		l.Report(paths[i], ProblemsOf(result.err, paths[i]))
		if l.Flows[paths[i]] = result.flow; result.flow != nil {
			l.settle(model.Of(result.flow))
			l.Report(paths[i], l.unknownServers(model.Of(result.flow)))
		}
	}
}

// settle gives a flow its settings: a flag beats the flow, which beats the config.
func (l *Loader) settle(f *model.Flow) {
	f.HTTP, f.MCP = f.HTTP.Over(l.Config.HTTP), l.Config.MCP
	f.Replay = model.Replay{Match: l.Match}.Over(f.Replay).Over(l.Config.Replay)
}

// WarnOfFlows prints the loaded targets' warnings, each once.
func (l *Loader) WarnOfFlows(targets []Target) {
	warned := map[source.Problem]bool{} // flows may share a part
	for _, t := range targets {
		if f := l.Flows[t.Path]; f != nil {
			for _, warning := range f.Warnings {
				if !warned[warning] {
					warned[warning] = true
					l.Warn(source.Problems{warning}.Error())
				}
			}
		}
	}
}

func (l *Loader) wantsTags(tags []string) bool {
	hasAny := func(wanted []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(wanted, tag) })
	}
	return (l.Tags == nil || hasAny(l.Tags)) && !hasAny(l.ExcludeTags)
}

func (l *Loader) knows(name string, env *flow.Environment, rows []*runner.Row) bool {
	_, known := l.Vars[name]
	if !known && env != nil {
		_, known = hidden.In(env).Values[name]
	}
	return known || l.AnyVar || l.RecordedVars[name] || slices.ContainsFunc(rows, func(row *runner.Row) bool {
		return row != nil && row.Values[name] != nil
	})
}

// Recorded returns the flows that owners name, each as it was recorded.
func (l *Loader) Recorded(owners []exchange.Owner) []Target {
	var targets []Target
	seen := map[Target]bool{}
	for _, owner := range owners {
		if owner.Flow == "" {
			continue
		}
		t := Target{Path: l.Namer.Path(owner.Flow)}
		if l.Env == "" && l.EnvFile == "" {
			t.Env = owner.Env
		}
		if l.Data == "" && owner.Data != "" {
			t.data = l.Namer.Path(owner.Data)
		}
		if !seen[t] {
			seen[t], targets = true, append(targets, t)
		}
	}
	return targets
}
