package app

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/data"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/runner"
)

// environment returns the one that a flow runs in, or nil.
func (l *Loader) environment(t Target, f *flow.Flow) *flow.Environment {
	name := cmp.Or(l.Env, t.Env, l.Config.Run.Env, f.Env)
	switch {
	case l.EnvFile != "":
		return l.environmentFile(t.Path, l.EnvFile, "")
	case name == "":
		return nil
	case name == t.Env && strings.HasPrefix(name, EnvFileMark):
		return l.environmentFile(t.Path, l.Namer.Path(strings.TrimPrefix(name, EnvFileMark)), "")
	}
	key := [2]string{name, filepath.Dir(t.Path)}
	if l.environments[key] == nil {
		path, err := config.FindEnvironment(name, l.WorkDir, key[1])
		if err != nil && l.fence != nil { // its own words list folders above the root
			err = source.Problems{{Location: source.Location{File: t.Path}, Message: "the project has no usable environment " + strconv.Quote(name)}}
		}
		if l.Report(t.Path, ProblemsOf(err, t.Path)); err == nil {
			l.environments[key] = l.environmentFile(t.Path, path, name)
		}
	}
	return l.environments[key]
}

// EnvFileMark starts the name of an environment that was given as a file. Its path from the root follows.
const EnvFileMark = "./"

func (l *Loader) environmentFile(flowPath, path, name string) *flow.Environment {
	if l.envFiles[path] == nil && !l.Refuses(flowPath, path) {
		env, err := flow.LoadEnvironment(l.Display(path))
		if l.Report(flowPath, ProblemsOf(err, path)); err != nil {
			return nil
		}
		env.Name = cmp.Or(name, EnvFileMark+l.Namer.Name(path))
		l.envFiles[path] = env
	}
	return l.envFiles[path]
}

// rows returns a data file's rows, and one nil row if there is no file.
func (l *Loader) rows(flowPath, path string) []*runner.Row {
	if path == "" {
		return []*runner.Row{nil}
	}
	if l.tables[path] == nil && !l.Refuses(flowPath, path) {
		objects, err := data.Load(path)
		l.Report(flowPath, ProblemsOf(err, path))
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
