// Package schema checks jsonv values against a JSON Schema.
//
// The draft is 2020-12 unless $schema names another. format is never checked,
// and OpenAPI's nullable: true adds null to the type beside it. Nothing is
// ever fetched.
package schema

import (
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/internal/regex"
)

// A Schema is compiled, and safe for concurrent use.
type Schema struct {
	compiled func() (*jsonschema.Schema, error)
	graph    *Graph
	origin   any       // see [Graph.Lazy]
	parts    []*Schema // the lazy schemas within, once it is compiled
}

// Compile prepares doc, a jsonv value. If it came from a file, file names that,
// and a $ref may name JSON files in its folder or below. An error is one line.
func Compile(doc any, file string) (*Schema, error) {
	s := &Schema{graph: &Graph{}}
	compiled, err := s.compile(doc, file)
	if err != nil {
		return nil, err
	}
	s.compiled = func() (*jsonschema.Schema, error) { return compiled, nil }
	return s, nil
}

func (s *Schema) compile(doc any, file string) (*jsonschema.Schema, error) {
	files := newLoader(file)
	prepared, err := prepare(doc)
	if err != nil {
		return nil, fmt.Errorf("invalid schema: %w", err)
	}
	s.parts = detach(prepared)
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.UseLoader(files)
	c.UseRegexpEngine(compilePattern)
	c.RegisterFormat(&jsonschema.Format{Name: stepFormat, Validate: s.graph.step})
	c.AssertFormat()
	if err := c.AddResource(files.root, prepared); err != nil {
		return nil, files.explain(err)
	}
	compiled, err := c.Compile(files.root)
	if err != nil {
		return nil, files.explain(err)
	}
	return compiled, attach(c, files.root, s.parts)
}

// explain rewrites the compiler's error, without this machine's folders.
func (l *loader) explain(err error) error {
	reason := err.Error()
	if e, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		reason = fmt.Sprintf("cannot load %s: %v", e.URL, e.Err)
	} else if e, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		reason = "the $ref " + e.URL + " points at nothing"
	} else if e, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		reason = explainKeyword(e)
	}
	reason = strings.NewReplacer(l.root+"#", "#", l.base, "", "\n", " ").Replace(reason)
	return errors.New("invalid schema: " + reason)
}

// explainKeyword names the first keyword that breaks the draft's own rules.
func explainKeyword(e *jsonschema.SchemaValidationError) string {
	cause, ok := errors.AsType[*jsonschema.ValidationError](e.Err)
	if !ok {
		return e.Error()
	}
	faults := sorted(collect(nil, cause, nil, true))
	if len(faults) == 0 {
		return e.Error()
	}
	location := strings.Join(append([]string{e.URL}, faults[0].Pointer...), "/")
	return location + " " + faults[0].Message
}

// A pattern gives the validator the same regular expressions as flows have.
type pattern struct{ *regex.Regexp }

func compilePattern(text string) (jsonschema.Regexp, error) {
	re, err := regex.Compile(text)
	return pattern{re}, err
}

// An abort is the panic that ends a validation that cannot give an answer.
type abort struct {
	err    error
	origin any
}

// MatchString cannot return its error, and false would be a pass under not.
func (p pattern) MatchString(s string) bool {
	offsets, err := p.Find(s)
	if err != nil {
		panic(abort{err: err})
	}
	return offsets != nil
}
