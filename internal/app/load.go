package app

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/data"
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

// A target is a flow file, and what a recording says that it ran with.
type target struct {
	path, env, data string
}

// A loader turns targets into jobs, reading each file once and gathering every problem.
type loader struct {
	*workspace
	Selection
	recordedVars map[string]bool
	anyVar       bool // the cassette that would name them cannot be read

	flows        map[string]*flow.Flow
	environments map[[2]string]*flow.Environment // by name and the flow's folder
	envFiles     map[string]*flow.Environment
	tables       map[string][]*runner.Row
	problems     source.Problems
	byTarget     map[string]source.Problems // "" has those of folders
	reported     map[targetProblem]bool
}

type targetProblem struct {
	path    string
	problem source.Problem
}

func (w *workspace) newLoader(selection Selection) *loader {
	for _, name := range selection.Secrets {
		w.masker.Add(name, selection.Vars[name]) // in case a problem shows it
	}
	return &loader{
		workspace: w, Selection: selection, flows: map[string]*flow.Flow{}, byTarget: map[string]source.Problems{},
		environments: map[[2]string]*flow.Environment{}, envFiles: map[string]*flow.Environment{}, tables: map[string][]*runner.Row{},
		reported: map[targetProblem]bool{},
	}
}

func (l *loader) report(path string, problems source.Problems) {
	for _, p := range problems {
		if key := (targetProblem{path, p}); !l.reported[key] {
			l.reported[key] = true
			l.byTarget[path] = append(l.byTarget[path], p)
			l.problems = append(l.problems, p)
		}
	}
}

// err returns the problems so far, each once although several flows may share it.
func (l *loader) err() error {
	seen := map[source.Problem]bool{}
	return l.masked(slices.DeleteFunc(slices.Clone(l.problems), func(p source.Problem) bool {
		duplicate := seen[p]
		seen[p] = true
		return duplicate
	}).Err())
}

// discovered returns the flows that the selection's paths name.
func (l *loader) discovered() []target {
	files, problems := l.discover(l.Paths)
	l.report("", problems)
	targets := make([]target, len(files))
	for i, file := range files {
		targets[i].path = file
	}
	return targets
}

// loadJobs loads targets. For each row of data in turn, every flow has a job.
func (l *loader) loadJobs(targets []target) []runner.Job {
	l.loadFlows(targets)
	var jobs []runner.Job
	for _, t := range targets {
		f := l.flows[t.path]
		if f == nil || !l.wantsTags(f.Tags) {
			continue
		}
		before := len(l.byTarget[t.path])
		env, rows := l.environment(t, f), l.rows(t.path, cmp.Or(l.Data, t.data))
		if len(l.byTarget[t.path]) == before {
			l.report(t.path, f.CheckNames(func(name string) bool { return l.knows(name, env, rows) }))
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

func (l *loader) loadFlows(targets []target) {
	var paths []string
	for _, t := range targets {
		if _, seen := l.flows[t.path]; !seen {
			if l.flows[t.path] = nil; !l.refuses(t.path, t.path) {
				paths = append(paths, t.path)
			}
		}
	}
	type loaded struct {
		flow *flow.Flow
		err  error
	}
	for i, result := range inParallel(paths, func(path string) loaded {
		f, err := flow.Load(path, l.project.Root)
		return loaded{f, err}
	}) {
		l.report(paths[i], problemsOf(result.err, paths[i]))
		if l.flows[paths[i]] = result.flow; result.flow != nil {
			l.settle(model.Of(result.flow))
			l.report(paths[i], l.unknownServers(model.Of(result.flow)))
		}
	}
}

// settle gives a flow its settings: a flag beats the flow, which beats the config.
func (l *loader) settle(f *model.Flow) {
	f.HTTP, f.MCP = f.HTTP.Over(l.config.HTTP), l.config.MCP
	f.Replay = model.Replay{Match: l.Match}.Over(f.Replay).Over(l.config.Replay)
}

func (l *loader) warnOfFlows(targets []target) {
	warned := map[source.Problem]bool{} // flows may share a part
	for _, t := range targets {
		if f := l.flows[t.path]; f != nil {
			for _, warning := range f.Warnings {
				if !warned[warning] {
					warned[warning] = true
					l.warn(source.Problems{warning}.Error())
				}
			}
		}
	}
}

func (l *loader) wantsTags(tags []string) bool {
	hasAny := func(wanted []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(wanted, tag) })
	}
	return (l.Tags == nil || hasAny(l.Tags)) && !hasAny(l.ExcludeTags)
}

func (l *loader) knows(name string, env *flow.Environment, rows []*runner.Row) bool {
	_, known := l.Vars[name]
	if !known && env != nil {
		_, known = hidden.In(env).Values[name]
	}
	return known || l.anyVar || l.recordedVars[name] || slices.ContainsFunc(rows, func(row *runner.Row) bool {
		return row != nil && row.Values[name] != nil
	})
}

// environment returns the one that a flow runs in, or nil.
func (l *loader) environment(t target, f *flow.Flow) *flow.Environment {
	name := cmp.Or(l.Env, t.env, l.config.Run.Env, f.Env)
	switch {
	case l.EnvFile != "":
		return l.environmentFile(t.path, l.EnvFile, "")
	case name == "":
		return nil
	case name == t.env && strings.HasPrefix(name, envFileMark):
		return l.environmentFile(t.path, l.namer.Path(strings.TrimPrefix(name, envFileMark)), "")
	}
	key := [2]string{name, filepath.Dir(t.path)}
	if l.environments[key] == nil {
		path, err := config.FindEnvironment(name, l.cwd, key[1])
		if err != nil && l.fence != nil { // its own words list folders above the root
			err = source.Problems{{Location: source.Location{File: t.path}, Message: "the project has no usable environment " + strconv.Quote(name)}}
		}
		if l.report(t.path, problemsOf(err, t.path)); err == nil {
			l.environments[key] = l.environmentFile(t.path, path, name)
		}
	}
	return l.environments[key]
}

// envFileMark starts the name of an environment that was given as a file. Its path from the root follows.
const envFileMark = "./"

func (l *loader) environmentFile(flowPath, path, name string) *flow.Environment {
	if l.envFiles[path] == nil && !l.refuses(flowPath, path) {
		env, err := flow.LoadEnvironment(l.display(path))
		if l.report(flowPath, problemsOf(err, path)); err != nil {
			return nil
		}
		env.Name = cmp.Or(name, envFileMark+l.namer.Name(path))
		l.envFiles[path] = env
	}
	return l.envFiles[path]
}

// rows returns a data file's rows, and one nil row if there is no file.
func (l *loader) rows(flowPath, path string) []*runner.Row {
	if path == "" {
		return []*runner.Row{nil}
	}
	if l.tables[path] == nil && !l.refuses(flowPath, path) {
		objects, err := data.Load(path)
		l.report(flowPath, problemsOf(err, path))
		for i, object := range objects {
			row := &runner.Row{File: path, Number: i + 1, Values: make(map[string]any, len(object.Members))}
			for _, member := range object.Members {
				row.Values[member.Key] = member.Value
			}
			l.tables[path] = append(l.tables[path], row)
		}
	}
	return l.tables[path]
}
