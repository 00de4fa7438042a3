package app

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
)

// A fence holds jobs to one project, on behalf of a caller that is not trusted.
type fence struct {
	project config.Project
	config  config.Config
	writes  bool
}

// Confine returns a system whose jobs use no file outside the project of dir, and
// always mask. They keep the config as it now is, so no later file can lift its
// guard. Unless writes is set, live runs are read-only. The process moves to the root.
func Confine(system System, dir string, dotenvs []string, writes bool) (System, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return system, Usagef("there is no folder %s", dir)
	}
	system, err := withDotenvs(system, dotenvs)
	if err != nil {
		return system, err
	}
	if err := os.Chdir(dir); err != nil {
		return system, err
	}
	w, err := open(system, "", nil)
	if err != nil {
		return system, err
	}
	f := &fence{project: w.project, config: *w.config, writes: writes}
	f.config.Run.Mask, f.config.Run.Report, f.config.Run.ReportFile = true, nil, ""
	system.fence = f
	return system, os.Chdir(w.project.Root)
}

func withDotenvs(system System, dotenvs []string) (System, error) {
	w := &workspace{System: system}
	err := w.readDotenvs(dotenvs)
	return w.System, err
}

// admits reports whether a job may use path, which need not exist.
func (s System) admits(path string) bool {
	if s.fence == nil {
		return true
	}
	// After a link, ".." means one thing to the system and another to filepath.
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return false
	}
	relative, root := path, s.fence.project.Root
	if filepath.IsAbs(path) {
		relative, _ = filepath.Rel(root, path) // "" is not local
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return false
	}
	defer dir.Close()
	_, err = dir.Stat(relative)
	// A root refuses every absolute link, also one that stays inside.
	return filepath.IsLocal(relative) && (err == nil || errors.Is(err, fs.ErrNotExist) || exists(path) && project.Contains(root, path))
}

// Admit returns an error if a confined system may not use one of the paths. It skips "".
func (s System) Admit(paths ...string) error {
	for _, path := range paths {
		if path != "" && !s.admits(path) {
			return source.Problems{{Location: source.Location{File: path}, Message: "this is outside the project", Hint: `give a path below its root, with no ".." and no link that leaves it`}}
		}
	}
	return nil
}

// refuses reports path, as a problem of the flow at flowPath, if it may not be used.
func (l *loader) refuses(flowPath, path string) bool {
	err := l.Admit(path)
	l.report(flowPath, problemsOf(err, path))
	return err != nil
}

// admitOwnFolders looks for links among the files that jobs use without being told to.
func (s System) admitOwnFolders() error {
	root := s.fence.project.Root
	for _, folder := range []string{s.fence.project.StateDir, filepath.Join(root, tape.FixtureFolder), filepath.Join(root, snapshotFolder)} {
		if err := s.admitTree(folder, 3); err != nil {
			return err
		}
	}
	return nil
}

// admitTree follows links, as jobs do, and so needs a depth.
func (s System) admitTree(path string, depth int) error {
	if err := s.Admit(path); err != nil || depth == 0 {
		return err
	}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			if err := s.admitTree(filepath.Join(path, entry.Name()), depth-1); err != nil {
				return err
			}
		}
	}
	return nil
}

// holdReadOnly keeps a confined run from writing, unless that was granted.
func (s *session) holdReadOnly(live http.RoundTripper) http.RoundTripper {
	if s.fence == nil || s.fence.writes {
		return live
	}
	for i, job := range s.jobs {
		env := flow.Environment{}
		if job.Environment != nil {
			env = *job.Environment
		}
		if hidden.In(&env).Protection == guard.Open {
			hidden.In(&env).Protection = guard.ReadOnly
		}
		s.jobs[i].Environment = &env
	}
	return readOnly{live}
}

// readOnly judges what no step does, such as the requests of a visited page.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	// Every MCP call is a POST, and its step has judged it by its method.
	if call := exchange.CallFrom(request.Context()); call == nil || call.Kind != exchange.KindMCP {
		if err := guard.ReadOnly.Check(request.Method, request.Header); err != nil {
			return nil, err
		}
	}
	return r.next.RoundTrip(request)
}

// A ListedFlow is a flow file, as far as it loads.
type ListedFlow struct {
	File  string   `json:"file"`
	Valid bool     `json:"valid"`
	Name  string   `json:"name,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Steps []string `json:"steps,omitempty"`
}

// ListFlows returns the flows among paths or, without any, below the working directory.
func ListFlows(system System, paths []string) ([]ListedFlow, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, err
	}
	l := w.newLoader(Selection{Paths: paths})
	targets := l.discovered()
	l.loadFlows(targets)
	listed := []ListedFlow{}
	for _, t := range targets {
		entry := ListedFlow{File: filepath.ToSlash(t.path)}
		if f := l.flows[t.path]; f != nil {
			entry.Valid, entry.Name, entry.Tags = len(l.byTarget[t.path]) == 0, f.Name, f.Tags
			for _, step := range model.Of(f).Steps {
				entry.Steps = append(entry.Steps, step.Name)
			}
		}
		listed = append(listed, entry)
	}
	return listed, nil
}

// Listen opens a socket for a front end, and warns if other machines can reach it.
func Listen(system System, address listen.Address) (*listen.Listener, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return w.listen(address)
}
