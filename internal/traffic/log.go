package traffic

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/project"
)

const (
	maxFileBytes = 2 << 20
	keptLines    = 1000

	// slack is how many lines may follow a trim that left the file large. Without it, each would cost a rewrite.
	slack = 100
)

// A log appends to the traffic file, and keeps it small and free of secrets.
type log struct {
	file   jsonl.File
	masker *masking.Masker

	mu    sync.Mutex
	late  int // the masker's count when the file was last scrubbed
	grace int // lines until the next trim
}

func (l *log) open(stateDir string, masker *masking.Masker, warn func(string)) error {
	l.file, l.masker, l.late = jsonl.File{Path: filepath.Join(stateDir, FileName), Warn: warn}, masker, masker.Late()
	if err := project.MakeStateDir(stateDir); err != nil {
		return err
	}
	return l.file.Prepare()
}

func (l *log) add(e *Entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.Hide(l.masker.Hunt)
	line, err := e.encode()
	if err == nil {
		err = l.file.Append(line)
	}
	if err != nil {
		return err
	}
	if l.grace--; l.grace > 0 || !l.large() {
		return nil
	}
	if err = l.trim(); l.large() {
		l.grace = slack
	}
	return err
}

func (l *log) large() bool {
	info, err := os.Stat(l.file.Path)
	return err == nil && info.Size() > maxFileBytes
}

func (l *log) trim() error {
	return l.file.Rewrite(func(old io.Reader, w io.Writer) (changed bool, err error) {
		var lines [][]byte
		_, err = jsonl.Scan(old, func(line jsonl.Line) error {
			if lines = append(lines, append(slices.Clone(line.Text), '\n')); len(lines) > keptLines {
				lines, changed = lines[1:], true
			}
			return nil
		})
		for i := 0; changed && err == nil && i < len(lines); i++ {
			_, err = w.Write(lines[i])
		}
		return changed, err
	})
}

// rescrub takes out of the file the secrets that were learnt after its lines.
func (l *log) rescrub() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	late := l.masker.Late()
	if late == l.late {
		return nil
	}
	l.late = late
	return l.file.Rewrite(func(old io.Reader, w io.Writer) (bool, error) {
		_, err := jsonl.Scan(old, func(stored jsonl.Line) (err error) {
			text := stored.Text
			line := []byte(l.masker.Hunt(string(text)) + "\n")
			if e, unreadable := decode(text); unreadable == nil {
				e.Hide(l.masker.Hunt)
				if line, err = e.encode(); err != nil {
					return err
				}
			}
			_, err = w.Write(line)
			return err
		})
		return true, err
	})
}
