package flow

import (
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A schemaFile is a JSON Schema as written and as compiled.
type schemaFile struct {
	value    any
	compiled *schema.Schema
}

func (d *decoder) bodySchema(n *yamlfile.Node, subject model.Subject) []*model.Check {
	check := &model.Check{Subject: subject, At: n.At()}
	var err error
	switch {
	case n.Kind() == yamlfile.Object:
		if check.Want = d.value(n); len(template.Exprs(check.Want)) == 0 {
			check.Schema, err = d.cache.schemas.get(jsonv.Compact(check.Want), func(string) (*schema.Schema, error) {
				return schema.Compile(check.Want, "")
			})
		}
	case d.isTemplate(n):
		check.Want = d.textValue(n)
		if parsed, ok := check.Want.(*template.Template); ok && !parsed.Typed() {
			n.Report("the name of a schema file cannot be a template", `for a schema in a variable, write "{{= name }}"`)
		}
	case n.Kind() == yamlfile.String:
		var file schemaFile
		file, err = d.schemaFile(n)
		check.Want, check.Schema = file.value, file.compiled
	default:
		n.ReportType("a JSON Schema or the name of its file", "")
	}
	reportQuery(n, "JSON Schema", err)
	return []*model.Check{check}
}

func (d *decoder) schemaFile(n *yamlfile.Node) (schemaFile, error) {
	path, resolved, ok := d.namedFile(n)
	if !ok {
		return schemaFile{}, nil
	}
	return d.cache.schemaFiles.get(resolved, func(string) (schemaFile, error) {
		file := d.open(path)
		value := file.Root().Value()
		if len(file.Problems()) > 0 {
			return schemaFile{}, nil
		}
		compiled, err := schema.Compile(value, path)
		return schemaFile{value, compiled}, err
	})
}
