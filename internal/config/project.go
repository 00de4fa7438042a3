package config

import (
	"os"
	"path/filepath"
	"slices"
)

// The names of config files.
const (
	FileName      = "reprise.yaml"
	klausFileName = "klaus.config.yaml"
)

// A Project is the folder that flows, their config and their state belong to.
type Project struct {
	Root       string // absolute
	Klaus      bool   // klaus's defaults hold
	StateDir   string // absolute; it may not exist yet
	ReportBase string // a report's default file name, without its extension
}

// FindRoot returns the project of start, a file or folder that need not exist,
// or failing that of cwd. start may be "" or relative to cwd, which is absolute.
func FindRoot(start, cwd string) Project {
	root := cwd
	for _, dir := range slices.Concat(upward(absolute(start, cwd)), upward(cwd)) {
		if exists(dir, FileName) || exists(dir, klausFileName) || exists(dir, ".git") {
			root = dir
			break
		}
	}
	if !exists(root, FileName) && (exists(root, klausFileName) || exists(root, ".klaus")) {
		return Project{Root: root, Klaus: true, StateDir: filepath.Join(root, ".klaus"), ReportBase: "klaus-report"}
	}
	return Project{Root: root, StateDir: filepath.Join(root, ".reprise"), ReportBase: "reprise-report"}
}

// upward returns dir and its parents, up to the first that has .git.
func upward(dir string) []string {
	dirs := []string{dir}
	for !exists(dir, ".git") && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func absolute(path, base string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
