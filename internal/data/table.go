package data

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/yamlfile"
)

const (
	maxRows    = 1_000_000
	separators = ",;\t|"
	titleHint  = "the first row must name the columns, so remove any title above them"
)

// A table is CSV text being read.
type table struct {
	path   string
	reader *csv.Reader

	header     []string // "" for a column with no name
	headerLine int
	width      int // up to the last name
}

func loadTable(path string) ([]*jsonv.Object, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	text, separator := cutSeparatorLine(text)
	if separator == 0 {
		if separator, err = findSeparator(path, text); err != nil {
			return nil, err
		}
	}
	t := &table{path: path, reader: newReader(text, separator)}
	t.reader.TrimLeadingSpace = separator != '\t' && spacedHeader(text, separator)

	var rows []*jsonv.Object
	for {
		cells, line, err := nextRecord(t.reader)
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, problem(path, parseErr.StartLine, "a quote is misplaced or never closed",
				`put the whole cell in quotes, and write each " inside it twice`)
		}
		switch {
		case errors.Is(err, io.EOF) && len(rows) > 0:
			return rows, nil
		case errors.Is(err, io.EOF):
			return nil, problem(path, 0, "the file has no rows", "it needs a line of column names and a line for each row")
		case err != nil:
			return nil, problem(path, 1, "this separator cannot be used", "")
		case t.header == nil:
			err = t.setHeader(cells, line)
		case len(rows) == maxRows:
			err = problem(path, line, "the file has more than the limit of 1,000,000 rows", "split it")
		default:
			if err = t.check(cells, line); err == nil {
				rows = append(rows, t.row(cells))
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	return reader
}

// nextRecord returns the next record that has something in it, and its line.
func nextRecord(reader *csv.Reader) (cells []string, line int, err error) {
	for !slices.ContainsFunc(cells, filled) {
		if cells, err = reader.Read(); err != nil {
			return nil, 0, err
		}
	}
	line, _ = reader.FieldPos(0)
	return cells, line, nil
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

// cutSeparatorLine empties a first line such as "sep=;", which Excel honours.
func cutSeparatorLine(text string) (rest string, separator rune) {
	first, _, _ := strings.Cut(text, "\n")
	declaration := strings.Trim(first, `" `)
	if len(declaration) <= len("sep=") || !strings.EqualFold(declaration[:len("sep=")], "sep=") {
		return text, 0
	}
	separator, _ = utf8.DecodeRuneInString(declaration[len("sep="):])
	return text[len(first):], separator
}

// findSeparator picks the separator that splits the header into the most
// cells. Where none splits it but one splits the rows below, the header may be
// a title, and reading one column would be a silent mistake.
func findSeparator(path, text string) (rune, error) {
	const sampleRows = 10
	best, most, tied := ',', 1, false
	var splitsBelow rune
	for _, separator := range separators {
		reader := newReader(text, separator)
		reader.LazyQuotes = true
		header, _, _ := nextRecord(reader)
		switch {
		case len(header) > most:
			best, most, tied = separator, len(header), false
		case len(header) == most && most > 1:
			tied = true
		}
		for i := 0; i < sampleRows && splitsBelow == 0; i++ {
			if cells, _, _ := nextRecord(reader); len(cells) > 1 {
				splitsBelow = separator
			}
		}
	}
	switch {
	case tied:
		return 0, problem(path, 1, "cannot tell which character separates the columns", `add a first line such as "sep=;"`)
	case most == 1 && splitsBelow != 0 && splitsBelow != ',':
		return 0, problem(path, 1, fmt.Sprintf("the first row has one cell, but %q splits the rows below it", splitsBelow),
			titleHint+`; if there is only one column, add a first line "sep=,"`)
	}
	return best, nil
}

// spacedHeader reports whether the file was typed with a space after each separator.
func spacedHeader(text string, separator rune) bool {
	reader := newReader(text, separator)
	reader.LazyQuotes = true
	header, _, _ := nextRecord(reader)
	return len(header) > 1 && !slices.ContainsFunc(header[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

func (t *table) setHeader(cells []string, line int) error {
	t.header, t.headerLine = cells, line
	columns := map[string]int{}
	for i, cell := range cells {
		name := strings.TrimSpace(cell)
		if t.header[i] = name; name == "" {
			continue
		}
		if first, ok := columns[name]; ok {
			return problem(t.path, line, fmt.Sprintf("columns %d and %d are both named %s", first, i+1, yamlfile.Quote(name)), "rename one")
		}
		columns[name], t.width = i+1, i+1
	}
	return nil
}

func (t *table) check(cells []string, line int) error {
	if len(cells) < t.width {
		return problem(t.path, line, fmt.Sprintf("the row ends after column %d, but line %d names %d columns", len(cells), t.headerLine, t.width),
			"add a separator for each empty cell, or remove the row if it is a note")
	}
	repeatsHeader := t.width > 1
	for i, cell := range cells {
		name := ""
		if i < t.width {
			name = t.header[i]
		}
		if name == "" && filled(cell) {
			return problem(t.path, line, fmt.Sprintf("column %d has a value, but no name on line %d", i+1, t.headerLine),
				titleHint+"; a cell that holds the separator needs quotes")
		}
		repeatsHeader = repeatsHeader && strings.Trim(cell, " \uFEFF") == name
	}
	if repeatsHeader {
		return problem(t.path, line, fmt.Sprintf("the row repeats the column names of line %d", t.headerLine), "remove it")
	}
	return nil
}

func (t *table) row(cells []string) *jsonv.Object {
	members := make([]jsonv.Member, 0, t.width)
	for i, name := range t.header[:t.width] {
		if name != "" {
			members = append(members, jsonv.Member{Key: name, Value: cells[i]})
		}
	}
	return &jsonv.Object{Members: members}
}
