package sending

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/traffic"
)

// A SavedTest is a flow that was written from traffic.
type SavedTest struct {
	File string   `json:"file"`
	Env  []string `json:"env"` // the environment variables that it reads, besides its login's
}

// ImportTraffic writes a flow that repeats the request with that id. It never overwrites a file.
func ImportTraffic(system app.System, id string) (*SavedTest, error) {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return nil, err
	}
	entries, err := w.ReadTraffic(w.TrafficFile())
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(entries, func(e *traffic.Entry) bool { return e.ID == id })
	if i < 0 {
		newest := entries[len(entries)-1]
		return nil, app.Usagef("no request in %s has the id %s; the newest is %s, %s %s", w.TrafficFile(), id, newest.ID, newest.Method, newest.Path)
	}
	dir := filepath.Join(w.Project.Root, "flows", "recorded")
	login := traffic.Login{Headers: w.Config.Drift.LoginHeaders}
	if path := w.Config.Drift.Login; path != "" && entries[i].User != nil {
		users, err := loadUserFlows(w)
		if err == nil {
			path, err = filepath.Rel(dir, path)
		}
		if err != nil {
			return nil, err
		}
		login.Flow, login.Env = filepath.ToSlash(path), users.login.Flow.Env
	}
	text, env, err := entries[i].Flow(login)
	if err != nil {
		return nil, app.Usagef("the request %s cannot become a flow: %v", id, err)
	}
	path, err := writeNumbered(dir, entries[i].FileName(), text)
	return &SavedTest{w.Display(path), env}, err
}

// writeNumbered writes NAME.yaml, or if that is taken NAME-2.yaml, and so on.
func writeNumbered(dir, name, text string) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name+".yaml")
	for n := 2; ; n++ {
		if err := project.Create(path, text); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d.yaml", name, n))
	}
}
