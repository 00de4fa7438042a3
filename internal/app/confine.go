package app

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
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
	w, err := Open(system, "", nil)
	if err != nil {
		return system, err
	}
	f := &fence{project: w.Project, config: *w.Config, writes: writes}
	f.config.Run.Mask, f.config.Run.Report, f.config.Run.ReportFile = true, nil, ""
	system.fence = f
	return system, os.Chdir(w.Project.Root)
}

func withDotenvs(system System, dotenvs []string) (System, error) {
	w := &Workspace{System: system}
	err := w.readDotenvs(dotenvs)
	return w.System, err
}

// MayWrite reports whether live runs may send more than reads.
func (s System) MayWrite() bool { return s.fence == nil || s.fence.writes }

// Admits reports whether a job may use path, which need not exist.
func (s System) Admits(path string) bool {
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
	return filepath.IsLocal(relative) && (err == nil || errors.Is(err, fs.ErrNotExist) || Exists(path) && project.Contains(root, path))
}

// Admit returns an error if a confined system may not use one of the paths. It skips "".
func (s System) Admit(paths ...string) error {
	for _, path := range paths {
		if path != "" && !s.Admits(path) {
			return source.Problems{{Location: source.Location{File: path}, Message: "this is outside the project", Hint: `give a path below its root, with no ".." and no link that leaves it`}}
		}
	}
	return nil
}

// Refuses reports path, as a problem of the flow at flowPath, if it may not be used.
func (l *Loader) Refuses(flowPath, path string) bool {
	err := l.Admit(path)
	l.Report(flowPath, ProblemsOf(err, path))
	return err != nil
}

// admitOwnFolders looks for links among the files that jobs use without being told to.
func (s System) admitOwnFolders() error {
	root := s.fence.project.Root
	for _, folder := range []string{s.fence.project.StateDir, filepath.Join(root, tape.FixtureFolder), filepath.Join(root, SnapshotFolder)} {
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
