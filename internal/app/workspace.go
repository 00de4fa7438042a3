package app

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/data"
	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
)

// A Workspace is a project with its config, as one command sees it.
type Workspace struct {
	System
	WorkDir string
	Project config.Project
	Config  *config.Config
	Namer   *project.Namer
	Masker  *masking.Masker

	BeforeStderr func() // clears the progress line, if there is one
}

// Open finds the project of start, a file or folder; "" means the working directory.
func Open(system System, start string, dotenvs []string) (*Workspace, error) {
	cwd, err := project.Getwd()
	if err != nil {
		return nil, err
	}
	w := &Workspace{System: system, WorkDir: cwd, Project: config.FindRoot(start, cwd), Masker: masking.New(masking.Rules{})}
	if system.fence != nil {
		if err := system.admitOwnFolders(); err != nil {
			return nil, err
		}
		w.Project, w.Config = system.fence.project, new(system.fence.config)
	} else if w.Config, err = config.Load(w.Project, cwd); err != nil {
		return nil, w.Masked(err)
	}
	w.Namer, w.Masker = project.NewNamer(w.Project.Root), masking.New(w.Config.Mask)
	if err := w.readDotenvs(dotenvs); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Workspace) readDotenvs(dotenvs []string) error {
	for _, path := range dotenvs {
		variables, err := data.Dotenv(path)
		if err != nil {
			return err
		}
		// What is set already wins, so that CI can override a developer's file.
		outer := w.LookupEnv
		w.LookupEnv = func(name string) (string, bool) {
			if value, set := outer(name); set {
				return value, true
			}
			value, set := variables[name]
			return value, set
		}
	}
	return nil
}

// Warn writes a masked warning to stderr.
func (w *Workspace) Warn(message string) { w.Tell("warning: " + message) }

// Tell writes a line to stderr.
func (w *Workspace) Tell(line string) {
	if w.BeforeStderr != nil {
		w.BeforeStderr()
	}
	fmt.Fprintln(w.Stderr, printable.Line(w.Masker.Hunt(line)))
}

// Masked returns err without secrets in its problems. A file that did not load
// has no model to ask for its env variables, so its text is searched for them.
func (w *Workspace) Masked(err error) error {
	problems, ok := errors.AsType[source.Problems](err)
	if !ok {
		return err
	}
	envName := regexp.MustCompile(`env(?:\.|\[["'])(\w+)`)
	searched := map[string]bool{}
	for _, p := range problems {
		if searched[p.File] || p.Line == 0 {
			continue
		}
		searched[p.File] = true
		text, _ := textfile.Read(p.File, textfile.MaxWritten) // if it is gone, so are its secrets
		for _, match := range envName.FindAllStringSubmatch(text, -1) {
			w.Masker.AddEnv(match[1], w.Getenv(match[1]))
		}
	}
	for i := range problems {
		p := &problems[i]
		p.Location = source.Masked(p.Location, w.Masker.Excerpt)
		p.File, p.Message, p.Hint = w.Display(p.File), w.Masker.Hunt(p.Message), w.Masker.Hunt(p.Hint)
	}
	return problems
}

// Display shortens an absolute path that is near the working directory.
func (w *Workspace) Display(path string) string {
	if relative, err := filepath.Rel(w.WorkDir, path); err == nil && strings.Count(relative, "..") <= 2 {
		return relative
	}
	return path
}

// ProblemsOf returns the problems in err, which is nil or from a loader.
func ProblemsOf(err error, file string) source.Problems {
	if problems, ok := errors.AsType[source.Problems](err); ok || err == nil {
		return problems
	}
	return source.Problems{{Location: source.Location{File: file}, Message: project.Reason(err).Error()}}
}

// AddSecrets masks environment variables. If they are needed, one that is not set gets a warning.
func (w *Workspace) AddSecrets(names []string, needed bool) {
	for _, name := range names {
		switch value := w.Getenv(name); {
		case w.Masker.AddEnv(name, value) || !needed:
		case value == "":
			w.Warn("--secret " + name + " masks nothing: the environment variable is not set")
		default:
			w.Warn("--secret " + name + " masks nothing: its value has under 4 characters, or mask.keep names it")
		}
	}
}

// Ignored returns the config's paths to ignore, and more.
func (w *Workspace) Ignored(more []string) (diff.Ignore, error) {
	ignore := slices.Clone(w.Config.Drift.Ignore)
	for _, text := range more {
		path, err := diff.IgnorePath(text)
		if err != nil {
			return nil, Usagef("--ignore %s: %v", text, err)
		}
		ignore = append(ignore, path)
	}
	return ignore, nil
}
