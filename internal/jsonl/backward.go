package jsonl

import (
	"bytes"
	"fmt"
	"io"
)

// Backward visits a file's lines from the last, while visit returns true. A
// line is as stored, without its \n, and may be blank.
func Backward(path string, visit func([]byte) bool) error {
	file, err := Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = backward(file, info.Size(), maxLine, visit)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

func backward(file io.ReaderAt, size, limit int64, visit func([]byte) bool) error {
	buffer := make([]byte, bufferSize)
	var unseen []byte // the part of buffer that has not been searched, from offset
	for offset, end := size, size; end >= 0; {
		newline := bytes.LastIndexByte(unseen, '\n')
		start := offset + int64(newline) + 1
		if end-start >= limit {
			return errLongLine
		}
		if newline < 0 && offset > 0 {
			unseen = buffer[:min(offset, bufferSize)]
			offset -= int64(len(unseen))
			if _, err := file.ReadAt(unseen, offset); err != nil {
				return err
			}
			continue
		}
		line := make([]byte, end-start)
		if _, err := file.ReadAt(line, start); err != nil && len(line) > 0 {
			return err
		}
		if !visit(line) {
			return nil
		}
		unseen, end = unseen[:max(newline, 0)], start-1
	}
	return nil
}
