package config

import (
	"os"
	"path/filepath"

	"github.com/reprise/reprise/internal/source"
)

// checkTrust refuses a file that a search found outside cwd, if someone else
// could have put it there: it decides where requests and their secrets go.
func checkTrust(path, cwd string) error {
	if within(path, cwd) {
		return nil
	}
	for _, name := range []string{path, filepath.Dir(path)} {
		info, err := os.Stat(name)
		if err != nil {
			return problem(path, "cannot read the file: "+err.Error(), "")
		}
		if reason := distrust(info); reason != "" {
			return problem(path, "the file is outside the working directory and is not trusted, because "+name+" "+reason,
				"change that, or run from the folder that it was found in")
		}
	}
	return nil
}

func problem(path, message, hint string) error {
	return source.Problems{{Location: source.Location{File: path}, Message: message, Hint: hint}}
}
