package history

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/reprise/reprise/internal/printable"
)

// DefaultFields is what a listing shows unless asked for other fields.
const DefaultFields = "startedAt,runId,flow,step,status,durationMs"

// knownFields are ours, and then those that only klaus writes.
const knownFields = DefaultFields + ",v,iteration,request,response,events,assertions,notChecked,attempts," +
	"error,errorCode,env,file,actor,redirects,replayed,source,envProtection,envSource,git,droppedHeaders"

// ParseFields reads a list of field names with commas between them.
func ParseFields(list string) ([]string, error) {
	known := strings.Split(knownFields, ",")
	var fields []string
	for field := range strings.SplitSeq(list, ",") {
		field = strings.TrimSpace(field)
		if !slices.Contains(known, field) {
			return nil, fmt.Errorf("unknown field %q; the fields are %s", field, strings.Join(known, ", "))
		}
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// WriteTable writes the fields of the entries in columns, below their names.
func WriteTable(w io.Writer, entries []Entry, fields []string) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(fields, "\t"))
	cells := make([]string, len(fields))
	for _, e := range entries {
		for i, field := range fields {
			cells[i] = printable.Line(e.Text(field))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// WriteJSON writes the fields of the entries as a JSON array on one line.
// With no fields it writes each entry whole.
func WriteJSON(w io.Writer, entries []Entry, fields []string) error {
	l := line("[")
	for _, e := range entries {
		l = l.next()
		if len(fields) == 0 {
			l = append(l, e.line...)
			continue
		}
		l = l.raw("{")
		for _, field := range fields {
			if value, ok := e.fields[field]; ok {
				l = append(l.key(field), value...)
			}
		}
		l = l.raw("}")
	}
	_, err := w.Write(append(printable.JSON(l.raw("]")), '\n'))
	return err
}
