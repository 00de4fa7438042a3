package app

import "github.com/reprise/reprise/internal/masking"

// ProjectMasker returns a masker with the rules of the project of start, a file or
// folder or "", and a function that takes its secrets out of a file's problems.
func ProjectMasker(system System, start string) (*masking.Masker, func(error) error, error) {
	w, err := open(system, start, nil)
	if err != nil {
		return nil, nil, err
	}
	return w.masker, w.masked, nil
}

// PrintJSON prints v to stdout, as one line.
func PrintJSON(system System, v any) error { return system.printJSON(v) }
