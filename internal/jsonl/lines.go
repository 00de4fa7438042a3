package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const bom = "\uFEFF"

// Lines calls visit for each line of r that is not blank, and stops at its
// first error. Numbers start at 1 and count blank lines too. A line comes
// without its ending or a byte order mark, and is valid only during the call.
// Only the last can be not terminated.
func Lines(r io.Reader, visit func(number int, line []byte, terminated bool) error) error {
	reader := bufio.NewReaderSize(r, bufferSize)
	var long []byte
	for number := 1; ; number++ {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			long = append(long[:0], line...)
			for errors.Is(err, bufio.ErrBufferFull) {
				line, err = reader.ReadSlice('\n')
				long = append(long, line...)
			}
			line = long
		}
		terminated := err == nil
		if !terminated && !errors.Is(err, io.EOF) {
			return err
		}
		// Joining two files puts a byte order mark in the middle.
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte(bom)), "\r\n")
		if !isBlank(line) {
			if err := visit(number, line, terminated); err != nil {
				return err
			}
		}
		if !terminated {
			return nil
		}
	}
}

func isBlank(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0
}
