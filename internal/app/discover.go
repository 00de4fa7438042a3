package app

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprise/reprise/internal/sniff"
	"github.com/reprise/reprise/internal/source"
)

// Discover returns the files among paths and the flows below its folders, each
// once however it is spelt. No paths means the working directory.
func (w *Workspace) Discover(paths []string) (files []string, problems source.Problems) {
	skipped := []string{"node_modules", "environments"}
	if len(paths) == 0 {
		paths, skipped = []string{"."}, append(skipped, "dist", "ui", "tmp", "vendor")
	}
	seen := map[string]bool{}
	add := func(path string) {
		if name := w.Namer.Name(path); !seen[name] {
			seen[name], files = true, append(files, path)
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			add(path) // loading it says what is wrong
			continue
		}
		var candidates []string
		// The trailing separator follows a folder that is a symbolic link.
		top := filepath.Clean(path) + string(filepath.Separator)
		_ = filepath.WalkDir(top, func(found string, entry fs.DirEntry, err error) error { // it returns only what this does
			switch name := filepath.Base(found); {
			case err != nil:
				problems = append(problems, ProblemsOf(err, found)...)
			case entry.IsDir() && found != top && (strings.HasPrefix(name, ".") || slices.Contains(skipped, name)):
				return filepath.SkipDir
			case !entry.IsDir() && IsYAML(name) && !strings.HasPrefix(name, ".") && w.Admits(found):
				candidates = append(candidates, found)
			}
			return nil
		})
		for i, isFlow := range inParallel(candidates, sniff.IsFlow) {
			if isFlow {
				add(candidates[i])
			}
		}
	}
	return files, problems
}

// IsYAML reports whether name ends in .yaml or .yml.
func IsYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// inParallel returns what work makes of each item, in their order.
func inParallel[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	workers.Wait()
	return results
}
