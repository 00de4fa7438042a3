package survey

import (
	"fmt"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/history"
)

// History lists past steps, newest first.
func History(system app.System, filter history.Filter, fieldList string, json bool) error {
	fields, err := history.ParseFields(fieldList)
	if err != nil {
		return err
	}
	w, err := app.Open(system, "", nil)
	if err != nil {
		return err
	}
	entries, err := history.Query(w.Project.StateDir, filter, w.Warn)
	switch {
	case err != nil:
		return err
	case w.WantsJSON(json, false):
		return history.WriteJSON(w.Stdout, entries, fields)
	case len(entries) == 0:
		_, err = fmt.Fprintf(w.Stderr, "no steps match in the history of %s\n", w.Display(w.Project.StateDir))
		return err
	}
	return history.WriteTable(w.Stdout, entries, fields)
}

// ShowHistory prints the whole lines of one run, or of one of its steps.
func ShowHistory(system app.System, runID, step string) error {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return err
	}
	entries, err := history.Show(w.Project.StateDir, runID, step, w.Warn)
	if err != nil {
		return err
	}
	return history.WriteJSON(w.Stdout, entries, nil)
}
