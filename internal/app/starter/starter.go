// Package starter writes a new project: a config, and an example that replays at once.
package starter

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/editorschema"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
)

// The cassette is a recording: the flow's own comment says how to make it again.
//
//go:embed files
var embedded embed.FS

const (
	schemaFile      = "flow.schema.json"
	environmentFile = "environments/local.yaml"
	flowFile        = "flows/example.yaml"
	cassetteFile    = "cassettes/cassette.jsonl"
)

// What became of a file.
const (
	created = "created"
	kept    = "kept"
	skipped = "skipped"
)

// A File is one of a project's files, and what became of it.
type File struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	Note   string `json:"note,omitempty"`

	text string
}

// A Result is what Init did.
type Result struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
	Next    string `json:"next,omitempty"` // the command to try
}

// Init writes into dir those files of a new project that are absent, and that
// would not change how the flows and cassettes that are there run.
func Init(dir string) (*Result, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", dir, project.Reason(err))
	}
	f, err := survey(dir)
	if err != nil {
		return nil, err
	}
	settings := f.planConfig()
	example := f.planExample(settings)
	schema, _ := editorschema.Get("flow")
	forEditors := f.plan(schemaFile, string(schema))
	if forEditors.Status == created && settings.Status == skipped && f.project.Root != f.dir && !f.has("reprise.yml") {
		forEditors.Status, forEditors.Note = skipped, "it belongs at the project's root"
	}
	result := &Result{Version: 1, Files: slices.Concat([]File{settings, forEditors}, example)}
	for i := range result.Files {
		file := &result.Files[i]
		file.Path = filepath.Join(dir, file.Path)
		if file.Status != created {
			continue
		}
		if err := create(file.Path, file.text); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file.Path, project.Reason(err))
		}
	}
	switch {
	case slices.ContainsFunc(example, func(file File) bool { return file.Status == skipped }):
		if !f.has("reprise-example") {
			result.Next = "reprise init " + printable.Shell(filepath.Join(dir, "reprise-example"))
		}
	case !slices.ContainsFunc(example, func(file File) bool { return file.Status == created }):
	case filepath.Clean(dir) == ".":
		result.Next = "reprise run --replay cassettes"
	default:
		result.Next = "cd " + printable.Shell(dir) + " && reprise run --replay cassettes"
	}
	return result, nil
}

// Print writes a line for each file, and the command to try.
func (r *Result) Print(stream app.Stream) error {
	var text strings.Builder
	for _, file := range r.Files {
		line := fmt.Sprintf("%-8s%s", file.Status, file.Path)
		if file.Note != "" {
			line += ": " + file.Note
		}
		fmt.Fprintln(&text, printable.Line(line))
	}
	if r.Next != "" {
		fmt.Fprintln(&text, "\nTry the example:", printable.Line(r.Next))
	}
	_, err := fmt.Fprint(stream, text.String())
	return err
}

func original(name string) string {
	text, _ := embedded.ReadFile("files/" + name) // it is compiled in
	return string(text)
}

func (f *folder) plan(name, text string) File {
	if f.has(name) {
		return File{Path: name, Status: kept}
	}
	return File{Path: name, Status: created, text: text}
}

func (f *folder) planConfig() File {
	file := f.plan(config.FileName, original(config.FileName))
	skip := func(reason string) File { return File{Path: config.FileName, Status: skipped, Note: reason} }
	switch isRoot := f.project.Root == f.dir; {
	case file.Status == kept:
	case f.has("reprise.yml"):
		return skip("there is a reprise.yml, which needs this name")
	case isRoot && f.project.Klaus:
		return skip("it would end klaus's defaults, and be read in place of klaus.config.yaml")
	case !isRoot && (f.flow != "" || f.cassette != ""):
		return skip("it would take the flows and cassettes here out of the project in " + f.project.Root)
	case f.cassette != "":
		file.text = strings.Replace(file.text, "\nreplay:\n  match:", "\n# replay:\n#   match:", 1)
		file.text = strings.ReplaceAll(file.text, "\n  # ignore", "\n#   ignore")
		file.Note = "replay.match is commented out, so that " + f.cassette + " replays as before"
	case !isRoot:
		file.Note = "this is now a project of its own, and no config above it applies"
	}
	return file
}

// planExample plans three files that work only together.
func (f *folder) planExample(settings File) (files []File) {
	obstacle := ""
	switch {
	case f.cassette != "":
		obstacle = f.cassette + " has no answers for the example"
	case settings.Status == skipped && (f.project.Root != f.dir || !f.project.Klaus):
		obstacle = "the example needs " + config.FileName
	case f.has("environments/local.yml"):
		obstacle = "environments/local.yml is not the example's"
	}
	for _, name := range []string{environmentFile, flowFile, cassetteFile} {
		files = append(files, f.plan(name, original(name)))
		if f.has(name) && !f.hasOriginal(name) {
			obstacle = name + " is not the example's"
		} else if parent := filepath.Dir(name); f.has(parent) && !f.hasFolder(parent) {
			obstacle = parent + " is a link or a file, and no folder"
		}
	}
	for i, file := range files {
		if obstacle != "" && file.Status == created {
			files[i].Status, files[i].Note = skipped, obstacle
		}
	}
	return files
}

// create writes a new file whole, or not at all.
func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return project.Create(path, text)
}
