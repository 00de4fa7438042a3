// Package data reads the files that give a run its inputs: rows for --data and
// variables for --dotenv. Errors are [source.Problems]. These files often hold
// passwords, so a problem has no source line.
package data

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
	"github.com/reprise/reprise/internal/yamlfile"
)

const maxProblems = 10

// Load returns the rows of a data file, at least one. JSON and YAML values
// keep their types, and a null is left out. The cells of a table are strings.
func Load(path string) ([]*jsonv.Object, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json", ".yaml", ".yml":
		return loadList(path)
	case ".csv", ".tsv", ".txt":
		return loadTable(path)
	}
	return nil, problem(path, 0, "cannot tell the format from the file's name", "save it as .csv, .tsv, .json or .yaml")
}

func loadList(path string) ([]*jsonv.Object, error) {
	file := yamlfile.Read(path)
	root := file.Root()
	var rows []*jsonv.Object
	for _, item := range root.Items() {
		if item.Kind() != yamlfile.Object {
			item.Report("a row must be a map of names to values, not "+string(item.Kind()), "")
		} else if row, ok := item.Value().(*jsonv.Object); ok {
			members := slices.DeleteFunc(row.Members, func(m jsonv.Member) bool { return m.Value == nil })
			rows = append(rows, &jsonv.Object{Members: members})
		}
	}
	if problems := file.Problems(); len(problems) > 0 {
		return nil, WithoutValues(problems[:min(len(problems), maxProblems)])
	}
	if len(rows) == 0 {
		return nil, problem(path, 0, "the file has no rows", "")
	}
	return rows, nil
}

func readText(path string) (string, error) {
	text, err := textfile.Read(path, textfile.MaxWritten)
	if encoding, ok := errors.AsType[*textfile.EncodingError](err); ok {
		return "", problem(path, encoding.Line, "the file is not UTF-8 text", "save it as UTF-8")
	} else if err != nil {
		return "", problem(path, 0, "cannot read the file: "+project.Reason(err).Error(), "")
	}
	return text, nil
}

func problem(path string, line int, message, hint string) error {
	return source.Problems{{Location: source.Location{File: path, Line: line}, Message: message, Hint: hint}}
}

// WithoutValues removes from the problems of a YAML file whatever shows one of
// its values: the source line, and the text of a password that starts with *.
func WithoutValues(problems source.Problems) source.Problems {
	for i := range problems {
		p := &problems[i]
		p.Text = ""
		if before, _, ok := strings.Cut(p.Message, "unknown anchor"); ok {
			p.Message = before + "unknown anchor"
		}
		if strings.Contains(p.Message, "{{...}}") {
			p.Hint = "put the whole value in quotes"
		}
	}
	return problems
}
