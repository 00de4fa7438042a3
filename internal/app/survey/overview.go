// Package survey tells a front end what a project holds, and what it has run.
package survey

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/history"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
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
func Survey(system app.System) (*Overview, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	o := &Overview{Name: filepath.Base(w.Project.Root), Version: w.Version, Checkpoint: w.Config.Drift.Checkpoint != nil}
	for _, d := range w.Config.Destinations {
		o.Destinations = append(o.Destinations, ListedDestination{d.Name, d.Type, d.Enabled})
	}
	var fixtures []string
	err = fs.WalkDir(os.DirFS(w.Project.Root), ".", func(path string, entry fs.DirEntry, err error) error {
		name, full := filepath.Base(path), filepath.Join(w.Project.Root, path)
		switch {
		case path == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor" || err != nil):
			return fs.SkipDir
		case app.IsYAML(name) && filepath.Base(filepath.Dir(path)) == "environments":
			o.Environments = append(o.Environments, strings.TrimSuffix(name, filepath.Ext(name)))
		case filepath.Ext(name) != ".jsonl" || !w.Admits(full):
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
func UIDefaults(system app.System) (config.UI, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return config.UI{}, err
	}
	return w.Config.UI, nil
}

// PastSteps returns the latest entries of history that pass the filter, newest first.
func PastSteps(system app.System, filter history.Filter) ([]history.Entry, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return history.Query(w.Project.StateDir, filter, w.Warn)
}

// PastRun returns the entries of one run, oldest first, and a masker with the
// project's rules: an entry may be older than a rule, or come from klaus.
func PastRun(system app.System, id string) ([]history.Entry, *masking.Masker, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, nil, err
	}
	entries, err := history.Show(w.Project.StateDir, id, "", w.Warn)
	return entries, w.Masker, err
}

// TrafficSince returns the project's masked traffic, oldest first, and a stamp of
// its state. It returns no entries if the stamp is still seen.
func TrafficSince(system app.System, seen string) (entries []*traffic.Entry, stamp string, err error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, "", err
	}
	if stamp = app.StampOf(w.TrafficFile()); stamp != seen && stamp != "" {
		entries, err = w.ReadTraffic(w.TrafficFile())
	}
	return entries, stamp, err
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

// A ListedFlow is a flow file, as far as it loads.
type ListedFlow struct {
	File  string   `json:"file"`
	Valid bool     `json:"valid"`
	Name  string   `json:"name,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Steps []string `json:"steps,omitempty"`
}

// ListFlows returns the flows among paths or, without any, below the working directory.
func ListFlows(system app.System, paths []string) ([]ListedFlow, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	l := w.NewLoader(app.Selection{Paths: paths})
	targets := l.Discovered()
	l.LoadFlows(targets)
	listed := []ListedFlow{}
	for _, t := range targets {
		entry := ListedFlow{File: filepath.ToSlash(t.Path)}
		if f := l.Flows[t.Path]; f != nil {
			entry.Valid, entry.Name, entry.Tags = len(l.ByTarget[t.Path]) == 0, f.Name, f.Tags
			for _, step := range model.Of(f).Steps {
				entry.Steps = append(entry.Steps, step.Name)
			}
		}
		listed = append(listed, entry)
	}
	return listed, nil
}

// Listen opens a socket for a front end, and warns if other machines can reach it.
func Listen(system app.System, address listen.Address) (*listen.Listener, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	return w.Listen(address)
}
