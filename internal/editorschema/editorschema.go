// Package editorschema holds JSON Schemas of the files that users write and
// read, for editors to complete and check them.
//
// The parsers have the last word. A schema cannot check paths, expressions or
// other files, and it flags an empty optional key, which a parser passes over.
package editorschema

import (
	"embed"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/yamlfile"
)

//go:embed *.yaml
var sources embed.FS

// Get returns the schema of "flow", "config" or "run-report" as indented JSON
// with a final newline.
func Get(target string) ([]byte, bool) {
	var schema *jsonv.Object
	switch target {
	case "flow", "config":
		schema = read(target)
		own, _ := schema.Get("$defs")
		defs := own.(*jsonv.Object)
		defs.Members = append(defs.Members, read("shared").Members...)
	case "run-report":
		schema = read(target)
	default:
		return nil, false
	}
	return []byte(jsonv.Indent(schema) + "\n"), true
}

func read(name string) *jsonv.Object {
	data, _ := sources.ReadFile(name + ".yaml")
	return yamlfile.Parse(name+".yaml", data).Root().Value().(*jsonv.Object)
}
