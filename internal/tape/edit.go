package tape

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/project"
)

// Edit replaces a cassette file atomically, and only if that changes it. Each
// line becomes what each returns for it: any number of whole lines, or Keep.
// After them come the lines that last returns, if it is not nil. An unfinished
// last line is dropped.
func Edit(file jsonl.File, each func(line jsonl.Line) ([]byte, error), last func() []byte) error {
	err := file.Rewrite(func(old io.Reader, w io.Writer) (changed bool, err error) {
		// Lines may only move from one call to another, or have been saved with CRLF.
		before, after := sha256.New(), sha256.New()
		differs := false
		_, err = jsonl.Scan(old, func(line jsonl.Line) error {
			if line.Torn() {
				changed = true
				return nil
			}
			same := Keep(line)
			lines, err := each(line)
			if err = cmp.Or(err, jsonl.CheckSize(lines)); err != nil {
				return &LineError{file.Path, line.Number, err}
			}
			if differs = differs || !bytes.Equal(lines, same); differs {
				before.Write(same)
				after.Write(lines)
			}
			_, err = w.Write(lines)
			return err
		})
		if err == nil && last != nil {
			lines := last()
			after.Write(lines)
			_, err = w.Write(lines)
			err = cmp.Or(err, jsonl.CheckSize(lines))
		}
		return changed || !bytes.Equal(before.Sum(nil), after.Sum(nil)), err
	})
	if _, broken := errors.AsType[*LineError](err); err != nil && !broken {
		return Unwritable(file.Path, err)
	}
	return err
}

// Keep returns a line as [Edit] writes it when nothing changes.
func Keep(line jsonl.Line) []byte {
	return append(line.Text[:len(line.Text):len(line.Text)], '\n')
}

// Check reports what is wrong with a line's structure, without decoding it.
func Check(text []byte) error {
	_, err := readHead(text)
	return err
}

// OwnerOf returns who recorded a line, without decoding the rest.
func OwnerOf(text []byte) (exchange.Owner, error) {
	h, err := readHead(text)
	return h.owner(), err
}

func (h head) owner() exchange.Owner {
	text := func(raw []byte) string { return string(appendText(nil, raw)) }
	return exchange.Owner{Flow: text(h.flow), Env: text(h.env), Data: text(h.data), Row: number(h.row)}
}

// Unwritable is the fault for a cassette that cannot be written.
func Unwritable(path string, err error) error {
	return &exchange.Error{Code: exchange.CodeUnwritable, Message: fmt.Sprintf("cannot write the cassette %s: %v", path, project.Reason(err)), Cause: err}
}
