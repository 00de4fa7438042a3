// Package app is the one place that wires the config, the guard, cassettes, the
// runner, history and reports into the jobs that front ends offer.
package app

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/data"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
)

// A System is what a job may use of the process.
type System struct {
	Stdout, Stderr Stream
	LookupEnv      func(name string) (string, bool)
	Version        string

	fence *fence // nil unless confined
}

// A Stream is an output, and whether a person is looking at it.
type Stream struct {
	io.Writer
	Terminal bool
}

// Color reports whether text for stream should be coloured.
func (s System) Color(stream Stream) bool {
	if force := s.getenv("FORCE_COLOR"); force != "" {
		return force != "0" && force != "false"
	}
	return stream.Terminal && s.getenv("NO_COLOR") == "" && s.getenv("TERM") != "dumb"
}

func (s System) getenv(name string) string {
	value, _ := s.LookupEnv(name)
	return value
}

// A UsageError is a request that makes no sense, or selects nothing.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return &UsageError{fmt.Sprintf(format, args...)} }

// A workspace is a project with its config, as one command sees it.
type workspace struct {
	System
	cwd     string
	project config.Project
	config  *config.Config
	namer   *project.Namer
	masker  *masking.Masker

	beforeStderr func() // clears the progress line, if there is one
}

// open finds the project of start, a file or folder; "" means the working directory.
func open(system System, start string, dotenvs []string) (*workspace, error) {
	cwd, err := project.Getwd()
	if err != nil {
		return nil, err
	}
	w := &workspace{System: system, cwd: cwd, project: config.FindRoot(start, cwd), masker: masking.New(masking.Rules{})}
	if system.fence != nil {
		if err := system.admitOwnFolders(); err != nil {
			return nil, err
		}
		w.project, w.config = system.fence.project, new(system.fence.config)
	} else if w.config, err = config.Load(w.project, cwd); err != nil {
		return nil, w.masked(err)
	}
	w.namer, w.masker = project.NewNamer(w.project.Root), masking.New(w.config.Mask)
	if err := w.readDotenvs(dotenvs); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *workspace) readDotenvs(dotenvs []string) error {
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

func (w *workspace) warn(message string) { w.tell("warning: " + message) }

// tell writes a line to stderr.
func (w *workspace) tell(line string) {
	if w.beforeStderr != nil {
		w.beforeStderr()
	}
	fmt.Fprintln(w.Stderr, printable.Line(w.masker.Hunt(line)))
}

// masked returns err without secrets in its problems. A file that did not load
// has no model to ask for its env variables, so its text is searched for them.
func (w *workspace) masked(err error) error {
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
			w.masker.AddEnv(match[1], w.getenv(match[1]))
		}
	}
	for i := range problems {
		p := &problems[i]
		p.Location = source.Masked(p.Location, w.masker.Excerpt)
		p.File, p.Message, p.Hint = w.display(p.File), w.masker.Hunt(p.Message), w.masker.Hunt(p.Hint)
	}
	return problems
}

// display shortens an absolute path that is near the working directory.
func (w *workspace) display(path string) string {
	if relative, err := filepath.Rel(w.cwd, path); err == nil && strings.Count(relative, "..") <= 2 {
		return relative
	}
	return path
}

// problemsOf returns the problems in err, which is nil or from a loader.
func problemsOf(err error, file string) source.Problems {
	if problems, ok := errors.AsType[source.Problems](err); ok || err == nil {
		return problems
	}
	return source.Problems{{Location: source.Location{File: file}, Message: project.Reason(err).Error()}}
}
