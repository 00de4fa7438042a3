package app

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/traffic"
)

// An Overview is what a project offers to choose from. Paths are from its root.
type Overview struct {
	Name         string              `json:"name"`
	Version      string              `json:"version"`
	Environments []string            `json:"environments"`
	Cassettes    []string            `json:"cassettes"` // fixtures come last
	Destinations []ListedDestination `json:"destinations"`
	Checkpoint   bool                `json:"checkpoint"` // a drift may send writes
}

// A ListedDestination leaves out the URL and the headers, which may be secret.
type ListedDestination struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Enabled bool   `json:"enabled"`
}

// Survey returns the overview of the working directory's project.
func Survey(system System) (*Overview, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, err
	}
	o := &Overview{Name: filepath.Base(w.project.Root), Version: w.Version, Checkpoint: w.config.Drift.Checkpoint != nil}
	for _, d := range w.config.Destinations {
		o.Destinations = append(o.Destinations, ListedDestination{d.Name, d.Type, d.Enabled})
	}
	var fixtures []string
	err = fs.WalkDir(os.DirFS(w.project.Root), ".", func(path string, entry fs.DirEntry, err error) error {
		name, full := filepath.Base(path), filepath.Join(w.project.Root, path)
		switch {
		case path == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor" || err != nil):
			return fs.SkipDir
		case isYAML(name) && filepath.Base(filepath.Dir(path)) == "environments":
			o.Environments = append(o.Environments, strings.TrimSuffix(name, filepath.Ext(name)))
		case filepath.Ext(name) != ".jsonl" || !w.admits(full):
		case tape.IsFixture(path):
			fixtures = append(fixtures, path)
		case name == "cassette.jsonl" || isCassette(full):
			o.Cassettes = append(o.Cassettes, path)
		}
		return nil
	})
	o.Cassettes = append(o.Cassettes, fixtures...)
	slices.Sort(o.Environments)
	o.Environments = slices.Compact(o.Environments)
	return o, err
}

// UIDefaults returns the config's defaults for the flags of the ui command.
func UIDefaults(system System) (config.UI, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return config.UI{}, err
	}
	return w.config.UI, nil
}

// PastSteps returns the latest entries of history that pass the filter, newest first.
func PastSteps(system System, filter history.Filter) ([]history.Entry, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return history.Query(w.project.StateDir, filter, w.warn)
}

// PastRun returns the entries of one run, oldest first, and a masker with the
// project's rules: an entry may be older than a rule, or come from klaus.
func PastRun(system System, id string) ([]history.Entry, *masking.Masker, error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, nil, err
	}
	entries, err := history.Show(w.project.StateDir, id, "", w.warn)
	return entries, w.masker, err
}

// TrafficSince returns the project's masked traffic, oldest first, and a stamp of
// its state. It returns no entries if the stamp is still seen.
func TrafficSince(system System, seen string) (entries []*traffic.Entry, stamp string, err error) {
	w, err := open(system, "", nil)
	if err != nil {
		return nil, "", err
	}
	if stamp = stampOf(w.trafficFile()); stamp != seen && stamp != "" {
		entries, err = w.readTraffic(w.trafficFile())
	}
	return entries, stamp, err
}

// stampOf returns a text that changes when the file does, and "" for one that is absent or empty.
func stampOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
	}
	return ""
}

func isCassette(path string) bool {
	const opening = `{"v":1,"method":`
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(opening))))
	return string(start) == opening
}
