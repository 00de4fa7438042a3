package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const maxLine = 1 << 30

// ErrEncoding is the error for a line in another encoding.
var ErrEncoding = errors.New("it is not UTF-8 text; save the file as UTF-8")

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

// Mishap names what an editor or git has done to a line that does not parse, or returns nil.
func Mishap(line []byte) error {
	switch {
	case len(line) >= 7 && bytes.IndexByte([]byte("<=>|"), line[0]) >= 0 && bytes.Count(line[:7], line[:1]) == 7:
		return errors.New("it is a merge conflict marker; resolve the conflict")
	case bytes.IndexByte(line, 0) >= 0:
		return ErrEncoding
	case bytes.Contains(line, []byte("}\r{")):
		return errors.New("its lines end in a bare CR; save the file with LF or CRLF")
	case bytes.HasPrefix(line, []byte("version https://git-lfs")):
		return errors.New("it is a Git LFS pointer; run git lfs pull")
	}
	return nil
}
