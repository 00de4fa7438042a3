package flows

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/report"
)

type validatedFile struct {
	Path     string             `json:"path"`
	Valid    bool               `json:"valid"`
	Errors   []validatedProblem `json:"errors"`
	Warnings []validatedProblem `json:"warnings,omitempty"`
}

type validatedProblem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	File    string `json:"file,omitempty"` // if it is not the flow's own
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
}

// Validate makes the checks that Run makes before it sends anything.
func Validate(system app.System, selection app.Selection, json, text bool) error {
	start := ""
	if len(selection.Paths) > 0 {
		start = selection.Paths[0]
	}
	w, err := app.Open(system, start, selection.Dotenv)
	if err != nil {
		return err
	}
	if selection.Paths, err = filesFor(w, selection.Paths); err != nil {
		return err
	}
	l := w.NewLoader(selection)
	targets := l.Discovered()
	l.LoadJobs(targets)
	loadSpecs(l, w.Config.Run.OpenAPI, true)
	problems, invalid := errors.AsType[source.Problems](l.Err())
	switch {
	case len(targets) == 0 && !invalid:
		return errNoFlows()
	case w.WantsJSON(json, text):
		err = printValidation(l, targets)
	case invalid:
		l.WarnOfFlows(targets)
		err = report.Text{W: w.Stdout, Color: w.Color(w.Stdout)}.Problems(problems)
	default:
		l.WarnOfFlows(targets)
		_, err = fmt.Fprintf(w.Stdout, "%s valid\n", app.Count(len(targets), "flow is", "flows are"))
	}
	if invalid {
		return app.ErrInvalid
	}
	return err
}

func errNoFlows() error {
	return app.Usagef(`found no flows: a flow is a .yaml or .yml file with a top-level "steps"`)
}

func printValidation(l *app.Loader, targets []app.Target) error {
	files := []validatedFile{}
	for _, t := range targets {
		list := func(problems source.Problems) (listed []validatedProblem) {
			problems, _ = errors.AsType[source.Problems](l.Masked(slices.Clone(problems)))
			for _, p := range problems {
				if p.File == l.Display(t.Path) {
					p.File = ""
				}
				listed = append(listed, validatedProblem{p.Path, p.Message, p.Hint, p.File, p.Line, p.Column})
			}
			return listed
		}
		file := validatedFile{Path: t.Path, Valid: len(l.ByTarget[t.Path]) == 0, Errors: list(l.ByTarget[t.Path])}
		if f := l.Flows[t.Path]; f != nil {
			file.Warnings = list(f.Warnings)
		}
		files = append(files, file)
	}
	for _, p := range l.ByTarget[""] {
		files = append(files, validatedFile{Path: p.File, Errors: []validatedProblem{{Message: l.Masker.Hunt(p.Message), Hint: p.Hint, Line: p.Line, Column: p.Column}}})
	}
	return l.PrintJSON(struct {
		Version int             `json:"version"`
		Files   []validatedFile `json:"files"`
	}{1, files})
}
