// Package api holds the public Go packages to the list of what has been released.
package api

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module   = "github.com/reprise/reprise/"
	released = "testdata/released.txt"
)

func TestPublicAPIIsTheReleasedOne(t *testing.T) {
	text, err := os.ReadFile(released)
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for line := range strings.Lines(string(text)) {
		listed = append(listed, strings.TrimSpace(line))
	}
	exported := publicAPI(t)
	for _, line := range listed {
		if !slices.Contains(exported, line) {
			t.Errorf("gone or changed, which breaks users' programs:\n%s", line)
		}
	}
	for _, line := range exported {
		if strings.Contains(line, "internal/") {
			t.Errorf("users cannot name a type in:\n%s", line)
		} else if !slices.Contains(listed, line) {
			t.Errorf("new; if it can stay for good, add it to %s:\n%s", released, line)
		}
	}
}

// publicAPI returns a line for each thing that another module can use.
func publicAPI(t *testing.T) (lines []string) {
	var aliases []string // an internal type with a public alias goes by that
	for _, p := range publicPackages(t) {
		for _, name := range p.Scope().Names() {
			object := p.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			lines = append(lines, describe(p.Name()+"."+name, object)...)
			if alias, ok := object.Type().(*types.Alias); ok {
				aliases = append(aliases, spell(types.Unalias(alias)), p.Name()+"."+name)
			}
		}
	}
	for i, line := range lines {
		lines[i] = strings.NewReplacer(aliases...).Replace(line)
	}
	return lines
}

func publicPackages(t *testing.T) (public []*types.Package) {
	goList := func(args ...string) string {
		out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil {
			t.Fatalf("go list %v: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList("-export", "-f", "{{.Export}}", path))
	})
	for path := range strings.FieldsSeq(goList("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, module+"...")) {
		if strings.Contains(path, "/internal/") {
			continue
		}
		p, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, p)
	}
	return public
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val())}
	case *types.TypeName:
		return describeType(name, object.Type())
	}
	return []string{name + " " + spell(object.Type())}
}

func describeType(name string, t types.Type) []string {
	fields, isStruct := t.Underlying().(*types.Struct)
	lines := []string{"type " + name + " " + spell(t.Underlying())}
	if isStruct {
		lines[0] = "type " + name + " struct"
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, "method "+name+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

func spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) })
}
