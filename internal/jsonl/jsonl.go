// Package jsonl reads and writes files of JSON lines, so that no crash, full
// disk or second writer damages a line that was written whole.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	ownerOnly  = 0o600
	bufferSize = 64 << 10
)

// A File is a file of JSON lines. It holds nothing open, and its methods may
// be called from several goroutines and processes at once.
type File struct {
	Path string

	// Warn, if not nil, is told when a torn last line is cut off.
	Warn func(string)
}

// Prepare creates the file and its folder if they are missing, and fails if
// the file cannot be written. A new file is for its owner alone.
func (f File) Prepare() error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return err
	}
	return f.locked(func(path string) error {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, ownerOnly)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// Append adds lines, each ending in a newline, with one write: all of them or
// none. It first cuts off a last line that an earlier writer left unfinished.
// The file's folder must exist.
func (f File) Append(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	if lines[len(lines)-1] != '\n' {
		lines = append(lines[:len(lines):len(lines)], '\n')
	}
	if err := CheckSize(lines); err != nil {
		return err
	}
	return f.locked(func(path string) error {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, ownerOnly)
		if err != nil {
			return err
		}
		return errors.Join(f.appendTo(file, lines), file.Close())
	})
}

func (f File) appendTo(file *os.File, lines []byte) error {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	tail, err := unterminatedTail(file, end)
	switch {
	case err != nil:
		return err
	case len(tail) == 0:
	case !isTorn(tail):
		lines = append([]byte{'\n'}, lines...)
	default:
		end -= int64(len(tail))
		if err := file.Truncate(end); err != nil {
			return err
		}
		if f.Warn != nil {
			f.Warn(fmt.Sprintf("%s: cut off an unfinished last line of %d bytes", f.Path, len(tail)))
		}
	}
	if _, err := file.WriteAt(lines, end); err != nil {
		return errors.Join(err, file.Truncate(end))
	}
	return nil
}

// unterminatedTail returns what follows the last newline.
func unterminatedTail(file io.ReaderAt, size int64) ([]byte, error) {
	for n := min(1, size); ; n = min(n*8, size) {
		tail := make([]byte, n)
		if _, err := file.ReadAt(tail, size-n); err != nil {
			return nil, err
		}
		if i := bytes.LastIndexByte(tail, '\n'); i >= 0 || n == size {
			return tail[i+1:], nil
		}
	}
}

// isTorn reports whether an unterminated line can be the start of one of ours.
// Anything else, such as a file with other line ends, is not ours to cut.
func isTorn(line []byte) bool {
	line = bytes.TrimRight(bytes.TrimPrefix(line, []byte(bom)), "\r\x00")
	return len(line) > 0 && line[0] == '{' && !bytes.ContainsRune(line, '\r') && !json.Valid(line)
}

// Rewrite replaces the file, atomically, by what edit writes. If edit fails or
// reports no change, the file is not touched. A missing file reads as empty.
// The lock is held meanwhile, so edit must not write to a File in that folder.
func (f File) Rewrite(edit func(old io.Reader, w io.Writer) (changed bool, err error)) error {
	return f.locked(func(path string) error {
		temp, err := os.OpenFile(tempPath(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
		if err != nil {
			return err
		}
		changed, err := editInto(temp, path, edit)
		if err = errors.Join(err, temp.Close()); err == nil && changed {
			err = os.Rename(temp.Name(), path)
		}
		if err != nil || !changed {
			return errors.Join(err, os.Remove(temp.Name()))
		}
		return nil
	})
}

func editInto(temp *os.File, path string, edit func(io.Reader, io.Writer) (bool, error)) (bool, error) {
	var old io.Reader = strings.NewReader("")
	mode := fs.FileMode(ownerOnly)
	if file, err := Open(path); err == nil {
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return false, err
		}
		old, mode = file, info.Mode().Perm()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}

	w := bufio.NewWriterSize(temp, bufferSize)
	if changed, err := edit(old, w); err != nil || !changed {
		return false, err
	}
	return true, errors.Join(w.Flush(), temp.Chmod(mode), temp.Sync())
}
