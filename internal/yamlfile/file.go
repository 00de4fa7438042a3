// Package yamlfile reads the YAML and JSON files that users write, and decodes
// them while gathering every problem with its line and column.
//
//	file := yamlfile.Read(path)
//	top := file.Root().Map("name", "retries")
//	name, _ := top.Require("name").Text()
//	retries, ok := top.Get("retries").Int(0, 10)
//	return file.Problems().Err()
//
// A nil *Node is a value that is absent or has been reported already. Every
// method accepts it and reports nothing, so decoders need no checks between
// calls. A File and its nodes are for one goroutine.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
)

// The limits of a file.
const (
	MaxBytes = textfile.MaxWritten
	MaxNodes = 1_000_000 // with aliases expanded
	MaxDepth = 200

	maxExpandedBytes = 4 * MaxBytes
)

// A File is one parsed document and the problems found in it so far.
type File struct {
	Name string

	lines    []string
	columns  map[int][]int32 // see offsets
	root     *Node
	problems source.Problems
}

// Read parses the file at path: as JSON if its name ends in .json, else as
// YAML. If it cannot be read or parsed, Root is nil and Problems says why.
func Read(path string) *File {
	text, err := textfile.Read(path, MaxBytes)
	return parse(path, text, err)
}

// Parse is Read for a file that is already in memory.
func Parse(name string, data []byte) *File {
	text, err := textfile.From(bytes.NewReader(data), MaxBytes)
	return parse(name, text, err)
}

func parse(name, text string, readErr error) *File {
	f := &File{Name: name}
	encoding, misencoded := errors.AsType[*textfile.EncodingError](readErr)
	if readErr != nil && !misencoded {
		f.report(source.Location{File: name}, "cannot read the file: "+project.Reason(readErr).Error(), "")
		return f
	}
	f.lines = strings.Split(text, "\n")
	var root *yaml.Node
	switch {
	case misencoded:
		f.report(f.locateOffset(encoding.Offset), "the file is not valid UTF-8", "save it as UTF-8")
	case strings.EqualFold(filepath.Ext(name), ".json"):
		root = f.parseJSON(text)
	default:
		root = f.parseYAML(text)
	}
	if root != nil && f.resolve(root) {
		f.root = &Node{file: f, yaml: root}
	}
	return f
}

// Root returns the document, which for an empty file is a null. It is nil if
// the file could not be read or parsed.
func (f *File) Root() *Node { return f.root }

// Problems returns what parsing and decoding have found, in line order. A
// fault that several aliases reach is listed once.
func (f *File) Problems() source.Problems {
	type fault struct {
		line, column int
		message      string
	}
	var problems source.Problems
	seen := map[fault]bool{}
	for _, p := range f.problems {
		if key := (fault{p.Line, p.Column, p.Message}); !seen[key] {
			seen[key] = true
			problems = append(problems, p)
		}
	}
	slices.SortStableFunc(problems, func(a, b source.Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return problems
}

func (f *File) report(at source.Location, message, hint string) {
	f.problems = append(f.problems, source.Problem{Location: at, Message: message, Hint: hint})
}
