package snapshot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/records"
)

// ReadRecords returns the records that a file pins, and whether it is there.
// Its error is a [source.Problems].
func ReadRecords(path string) ([]any, bool, error) {
	value, found, err := read(path)
	list, isList := value.([]any)
	if found && !isList {
		return nil, false, problem(path, 0, "the snapshot is not a list of records")
	}
	for i, item := range list {
		if _, ok := item.(*jsonv.Object); !ok {
			return nil, false, problem(path, 0, fmt.Sprintf("record %d of the snapshot is not an object", i+1))
		}
	}
	return list, found, err
}

// DiffRecords counts and words the differences, by record and field.
func DiffRecords(pinned []any, emitted []records.Record, hide Hide) (int, []string) {
	now := records.Values(emitted)
	changes := diff.Values(pinned, now, diff.Options{})
	return len(changes), findings(changes, func(c diff.Change) string {
		digits, field, _ := strings.Cut(strings.TrimPrefix(c.Path, "$["), "]")
		index, _ := strconv.Atoi(digits)
		place := fmt.Sprintf("record %d", index+1)
		if field != "" {
			place += " (" + label(emitted[index]) + "), " + strings.TrimPrefix(field, ".")
		}
		return hide.finding(place, c)
	})
}

// label names a record by its type and its first field.
func label(r records.Record) string {
	return r.Type + " " + printable.Cut(r.Fields[0].JSON, 40)
}
