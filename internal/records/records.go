// Package records holds what flows emit, and writes it as JSON Lines, JSON or CSV.
package records

import (
	"bytes"
	"encoding/csv"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
)

// TypeKey is the member, or the column, that holds a record's type.
const TypeKey = "_type"

// A Record is one thing that a step took out of its answer.
type Record struct {
	Type   string
	Fields []Field // as the flow lists them
}

// A Field has its value as compact JSON, in which secrets can still be masked.
type Field struct{ Name, JSON string }

// Values returns the records as jsonv objects.
func Values(records []Record) []any {
	values := make([]any, len(records))
	for i, r := range records {
		members := append(make([]jsonv.Member, 0, len(r.Fields)+1), jsonv.Member{Key: TypeKey, Value: r.Type})
		for _, field := range r.Fields {
			members = append(members, jsonv.Member{Key: field.Name, Value: field.value()})
		}
		values[i] = &jsonv.Object{Members: members}
	}
	return values
}

func (f Field) value() any {
	value, err := jsonv.Parse(f.JSON)
	if err != nil {
		return f.JSON // it nests too deep
	}
	return value
}

// Format returns the encoder for a file's extension, or nil.
func Format(path string) func([]Record) []byte {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl", ".ndjson":
		return jsonLines
	case ".json":
		return JSON
	case ".csv":
		return table
	}
	return nil
}

func jsonLines(records []Record) (lines []byte) {
	for _, value := range Values(records) {
		lines = append(jsonv.Append(lines, value), '\n')
	}
	return lines
}

// JSON returns the records as an indented list.
func JSON(records []Record) []byte { return []byte(jsonv.Indent(Values(records)) + "\n") }

// table has a column for every field of any record, by first appearance.
func table(records []Record) []byte {
	header, columns := []string{TypeKey}, map[string]int{}
	for _, r := range records {
		for _, field := range r.Fields {
			if columns[field.Name] == 0 {
				columns[field.Name], header = len(header), append(header, cell(field.Name))
			}
		}
	}
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	_ = w.Write(header) // a bytes.Buffer takes every write
	for _, r := range records {
		row := make([]string, len(header))
		row[0] = cell(r.Type)
		for _, field := range r.Fields {
			row[columns[field.Name]] = cell(field.value())
		}
		_ = w.Write(row)
	}
	w.Flush()
	return out.Bytes()
}

// cell puts an apostrophe before text that a spreadsheet would run as a formula.
func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		if strings.IndexAny(value, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(value), "=+-@＝＋－＠") == 0 {
			return "'" + value
		}
	}
	return jsonv.Text(value)
}
