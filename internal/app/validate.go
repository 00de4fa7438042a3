package app

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/report"
)

// ErrInvalid means that files have problems, which have been shown.
var ErrInvalid = errors.New("some files are invalid")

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
func Validate(system System, selection Selection, json, text bool) error {
	start := ""
	if len(selection.Paths) > 0 {
		start = selection.Paths[0]
	}
	w, err := open(system, start, selection.Dotenv)
	if err != nil {
		return err
	}
	if selection.Paths, err = w.filesFor(selection.Paths); err != nil {
		return err
	}
	l := w.newLoader(selection)
	targets := l.discovered()
	l.loadJobs(targets)
	l.loadSpecs(w.config.Run.OpenAPI)
	problems, invalid := errors.AsType[source.Problems](l.err())
	switch {
	case len(targets) == 0 && !invalid:
		return errNoFlows()
	case w.wantsJSON(json, text):
		err = l.printValidation(targets)
	case invalid:
		l.warnOfFlows(targets)
		err = report.Text{W: w.Stdout, Color: w.Color(w.Stdout)}.Problems(problems)
	default:
		l.warnOfFlows(targets)
		_, err = fmt.Fprintf(w.Stdout, "%s valid\n", count(len(targets), "flow is", "flows are"))
	}
	if invalid {
		return ErrInvalid
	}
	return err
}

func errNoFlows() error {
	return Usagef(`found no flows: a flow is a .yaml or .yml file with a top-level "steps"`)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func (l *loader) printValidation(targets []target) error {
	files := []validatedFile{}
	for _, t := range targets {
		list := func(problems source.Problems) (listed []validatedProblem) {
			problems, _ = errors.AsType[source.Problems](l.masked(slices.Clone(problems)))
			for _, p := range problems {
				if p.File == l.display(t.path) {
					p.File = ""
				}
				listed = append(listed, validatedProblem{p.Path, p.Message, p.Hint, p.File, p.Line, p.Column})
			}
			return listed
		}
		file := validatedFile{Path: t.path, Valid: len(l.byTarget[t.path]) == 0, Errors: list(l.byTarget[t.path])}
		if f := l.flows[t.path]; f != nil {
			file.Warnings = list(f.Warnings)
		}
		files = append(files, file)
	}
	for _, p := range l.byTarget[""] {
		files = append(files, validatedFile{Path: p.File, Errors: []validatedProblem{{Message: l.masker.Hunt(p.Message), Hint: p.Hint, Line: p.Line, Column: p.Column}}})
	}
	return l.printJSON(struct {
		Version int             `json:"version"`
		Files   []validatedFile `json:"files"`
	}{1, files})
}
