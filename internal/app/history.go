package app

import (
	"fmt"

	"github.com/reprise/reprise/internal/history"
)

// History lists past steps, newest first.
func History(system System, filter history.Filter, fieldList string, json bool) error {
	fields, err := history.ParseFields(fieldList)
	if err != nil {
		return err
	}
	w, err := open(system, "", nil)
	if err != nil {
		return err
	}
	entries, err := history.Query(w.project.StateDir, filter, w.warn)
	switch {
	case err != nil:
		return err
	case w.wantsJSON(json, false):
		return history.WriteJSON(w.Stdout, entries, fields)
	case len(entries) == 0:
		_, err = fmt.Fprintf(w.Stderr, "no steps match in the history of %s\n", w.display(w.project.StateDir))
		return err
	}
	return history.WriteTable(w.Stdout, entries, fields)
}

// ShowHistory prints the whole lines of one run, or of one of its steps.
func ShowHistory(system System, runID, step string) error {
	w, err := open(system, "", nil)
	if err != nil {
		return err
	}
	entries, err := history.Show(w.project.StateDir, runID, step, w.warn)
	if err != nil {
		return err
	}
	return history.WriteJSON(w.Stdout, entries, nil)
}
