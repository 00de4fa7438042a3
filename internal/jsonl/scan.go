package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A Line is a line of a file, without its ending or a byte order mark.
type Line struct {
	Number     int   // from 1, counting blank lines too
	Offset     int64 // of Text in the file
	Text       []byte
	Terminated bool // false only for the last line
}

// Torn reports whether the line is the start of one that a writer did not finish.
func (l Line) Torn() bool { return !l.Terminated && isTorn(l.Text) }

// Scan calls visit for each line of r that is not blank, and stops at its
// first error. A line's Text is valid only during the call. Scan returns the
// number of line endings that it passed.
func Scan(r io.Reader, visit func(Line) error) (int, error) { return scan(r, maxLine, visit) }

func scan(r io.Reader, limit int, visit func(Line) error) (int, error) {
	reader := bufio.NewReaderSize(r, bufferSize)
	var end int64
	for number := 1; ; number++ {
		text, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			pieces := [][]byte{bytes.Clone(text)}
			for size := len(text); errors.Is(err, bufio.ErrBufferFull); {
				text, err = reader.ReadSlice('\n')
				if size += len(text); size > limit {
					return number - 1, errLongLine
				}
				pieces = append(pieces, bytes.Clone(text))
			}
			text = bytes.Join(pieces, nil)
		}
		terminated := err == nil
		if !terminated && !errors.Is(err, io.EOF) {
			return number - 1, err
		}
		end += int64(len(text))
		// Joining two files puts a byte order mark in the middle.
		text = bytes.TrimPrefix(text, []byte(bom))
		line := Line{number, end - int64(len(text)), bytes.TrimRight(text, "\r\n"), terminated}
		if !isBlank(line.Text) {
			if err := visit(line); err != nil {
				return number - 1, err
			}
		}
		if !terminated {
			return number - 1, nil
		}
	}
}

const bom = "\uFEFF"

func isBlank(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0
}
