package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const maxLine = 1 << 30

var errLongLine = errors.New("a line is longer than the limit of 1 GiB")

// Open opens a file to read its lines. Such a file has no size limit, so it
// must not be a device or a pipe, which may never end.
func Open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("it is not a file")}
	}
	return os.Open(path)
}

// CheckSize refuses lines of which [Scan] would refuse one.
func CheckSize(lines []byte) error {
	for line := range bytes.Lines(lines) {
		if len(line) > maxLine {
			return errLongLine
		}
	}
	return nil
}

// CheckVersion refuses a line whose "v" is higher than the one that is known.
func CheckVersion(v, known int) error {
	if v > known {
		return fmt.Errorf("it has version %d, and this reprise reads up to version %d; upgrade reprise", v, known)
	}
	return nil
}
