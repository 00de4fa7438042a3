package starter

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/sniff"
)

// A folder is a place for a project, as it was before anything was written.
type folder struct {
	dir            string // absolute, without symbolic links
	project        config.Project
	flow, cassette string // one of each that is not the example's, from dir; "" if there is none
}

func survey(dir string) (*folder, error) {
	dir, err := project.RealPath(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, project: config.FindRoot("", dir)}
	return f, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch path, extension := filepath.Join(dir, name), strings.ToLower(filepath.Ext(name)); {
		case name == "." || name == flowFile && f.hasOriginal(name) || name == cassetteFile && f.hasOriginal(name):
		case entry.IsDir():
			if entry.Name()[0] == '.' || entry.Name() == "node_modules" || f.has(filepath.Join(name, config.FileName)) {
				return fs.SkipDir
			}
		case !f.hasFile(name):
		case extension == ".jsonl" && isCassette(path):
			f.cassette = name
			return fs.SkipAll
		case f.flow == "" && app.IsYAML(name) && sniff.IsFlow(path):
			f.flow = name
		}
		return nil
	})
}

// isCassette knows one by its name, or by the field that starts each line.
func isCassette(path string) bool {
	head := make([]byte, 16)
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = file.Read(head) // what is not read does not match
	}
	return filepath.Base(path) == filepath.Base(cassetteFile) || bytes.Contains(head, []byte(`{"v":`))
}

// has reports whether name is taken, if only by a link to nothing.
func (f *folder) has(name string) bool {
	_, err := os.Lstat(filepath.Join(f.dir, name))
	return err == nil
}

func (f *folder) hasFolder(name string) bool {
	info, err := os.Lstat(filepath.Join(f.dir, name))
	return err == nil && info.IsDir()
}

func (f *folder) hasFile(name string) bool {
	info, err := os.Stat(filepath.Join(f.dir, name))
	return err == nil && info.Mode().IsRegular()
}

// hasOriginal reports whether name is as Init writes it.
func (f *folder) hasOriginal(name string) bool {
	path, want := filepath.Join(f.dir, name), original(name)
	if info, err := os.Lstat(path); err != nil || info.Size() != int64(len(want)) {
		return false
	}
	text, _ := os.ReadFile(path) // one that cannot be read is the user's
	return string(text) == want
}
