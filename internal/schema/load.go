package schema

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/textfile"
)

// A loader reads the files that a schema refers to.
type loader struct {
	folder string // "" for an inline schema
	base   string // the folder as a URL, ending in /
	root   string // the URL of the schema itself
}

func newLoader(file string) *loader {
	if file == "" {
		return &loader{base: "inline:///", root: "inline:///schema"}
	}
	folder, _ := project.RealPath(filepath.Dir(file)) // reading from it reports what is wrong
	file = filepath.Join(folder, filepath.Base(file))
	root := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
	return &loader{folder: filepath.Dir(file), base: root[:strings.LastIndexByte(root, '/')+1], root: root}
}

// Load implements the compiler's URLLoader.
func (l *loader) Load(address string) (any, error) {
	name, below := strings.CutPrefix(address, l.base)
	name, err := url.PathUnescape(name)
	switch {
	case err != nil:
		return nil, err
	case !below && !strings.HasPrefix(address, "file:"):
		return nil, errors.New("schemas are never fetched; copy it into $defs, or into a file beside a schema file")
	case l.folder == "":
		return nil, errors.New("an inline schema cannot refer to a file; use $defs, or move the schema to a file")
	case !below:
		return nil, errors.New("it is outside the schema's folder")
	case !strings.EqualFold(filepath.Ext(name), ".json"):
		return nil, errors.New("a $ref can only name a .json file")
	}
	text, err := l.read(filepath.FromSlash(name))
	if err != nil {
		return nil, project.Reason(err)
	}
	doc, err := jsonv.Parse(text)
	if e, ok := errors.AsType[*jsonv.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:e.Offset], "\n"), e.Err)
	}
	return prepare(doc)
}

// read follows no link out of the folder.
func (l *loader) read(name string) (string, error) {
	root, err := os.OpenRoot(l.folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return textfile.From(file, textfile.MaxWritten)
}
