package flow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/yamlfile"
)

// Load reads the flow at path and the files that it names, which must lie
// inside root or the working directory; root may be "". The error, if any, is
// a [Problems] with every fault: those of path in line order, and then those
// of each other file. Load is safe for concurrent use.
func Load(path, root string) (*Flow, error) {
	l := &loader{root: root, documents: map[string]*document{}, resolved: map[string]string{}}
	resolved, _ := project.RealPath(path) // a path that does not resolve is reported when read
	doc := l.read(path, resolved)
	doc.checkConditions()

	var problems Problems
	for _, file := range l.files {
		problems = append(problems, file.Problems()...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	for _, read := range l.documents {
		read.dropSyntax()
	}
	f := &Flow{Name: doc.flow.Name, File: path, Env: doc.env, Tags: doc.tags, Warnings: unique(l.warnings), doc: doc}
	*hidden.In(f) = doc.flow
	return f, nil
}

// A loader holds what the files of one Load share.
type loader struct {
	root      string
	folders   []string             // the real paths that named files must lie in
	resolved  map[string]string    // the real path of each named file that may be read
	documents map[string]*document // by real path
	files     []*yamlfile.File     // in order of reading
	warnings  Problems
	cache     cache
}

func (l *loader) open(path string) *yamlfile.File {
	file := yamlfile.Read(path)
	l.files = append(l.files, file)
	return file
}

func (l *loader) read(path, resolved string) *document {
	doc := &document{reading: true}
	l.documents[resolved] = doc
	d := &decoder{loader: l, path: path}
	d.document(doc, l.open(path).Root())
	doc.reading = false
	return doc
}

// target returns the flow that a use or call names, or nil after a report.
func (d *decoder) target(n *yamlfile.Node) *document {
	path, resolved, ok := d.namedFile(n)
	if !ok {
		return nil
	}
	doc := d.documents[resolved]
	switch {
	case doc == nil:
		return d.read(path, resolved)
	case doc.reading:
		n.Report(n.Key()+" makes a cycle: "+path+" leads back to itself", "move the shared steps to a file of their own")
		return nil
	}
	return doc
}

// namedFile finds the file that n names, relative to the file being decoded.
func (d *decoder) namedFile(n *yamlfile.Node) (path, resolved string, ok bool) {
	name, ok := n.NonEmpty()
	if !ok {
		return "", "", false
	}
	const relative = "write the path from the folder of this file"
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		n.Report(n.Name()+" must not be an absolute path", relative)
		return "", "", false
	}
	path = filepath.Join(filepath.Dir(d.path), name)
	if resolved, ok = d.resolved[path]; ok {
		return path, resolved, true
	}
	resolved, err := project.RealPath(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		n.Report("there is no file "+yamlfile.Quote(path), relative)
	case err != nil:
		n.Report("cannot read the file: "+err.Error(), "")
	case !d.allows(resolved):
		n.Report(yamlfile.Quote(name)+" is outside the project and the working directory", "move the file into the project")
	case !isRegular(resolved):
		n.Report(yamlfile.Quote(path)+" is not a file", "")
	default:
		d.resolved[path] = resolved
		return path, resolved, true
	}
	return "", "", false
}

func (l *loader) allows(resolved string) bool {
	if l.folders == nil {
		for _, folder := range []string{l.root, "."} {
			if folder, err := project.RealPath(folder); err == nil {
				l.folders = append(l.folders, folder)
			}
		}
	}
	for _, folder := range l.folders {
		if rel, err := filepath.Rel(folder, resolved); err == nil && filepath.IsLocal(rel) {
			return true
		}
	}
	return false
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (l *loader) warn(n *yamlfile.Node, message, hint string) {
	if n != nil {
		l.warnings = append(l.warnings, Problem{Location: n.At(), Path: n.Path(), Message: message, Hint: hint})
	}
}

// unique drops the repeats of a problem that aliases or shared files lead to.
func unique(problems Problems) Problems {
	var kept Problems
	seen := map[string]bool{}
	for _, p := range problems {
		if key := p.String() + p.Message; !seen[key] {
			seen[key] = true
			kept = append(kept, p)
		}
	}
	return kept
}
