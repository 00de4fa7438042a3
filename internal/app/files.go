package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/internal/traffic"
)

// SnapshotFolder holds the records that fixtures are compared with, at a project's root.
const SnapshotFolder = "_snapshots"

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// StampOf returns a text that changes when the file does, and "" for one that is absent or empty.
func StampOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
	}
	return ""
}

// TrafficFile is where a proxy notes requests for drift.
func (w *Workspace) TrafficFile() string {
	return w.Display(filepath.Join(w.Project.StateDir, traffic.FileName))
}

// ReadTraffic returns a file's entries, masked anew: it may come from elsewhere, or be older than a mask rule.
func (w *Workspace) ReadTraffic(path string) (entries []*traffic.Entry, err error) {
	err = traffic.Read(path, func(e *traffic.Entry) { entries = append(entries, e) })
	if errors.Is(err, fs.ErrNotExist) || err == nil && entries == nil {
		return nil, Usagef("there is no traffic in %s; record some with: reprise proxy --upstream URL --shapes", path)
	}
	masker := w.Masker.Fork()
	for _, e := range entries {
		e.Mask(masker)
	}
	for _, e := range entries {
		e.Hide(masker.Hunt) // what only a later one gave away
	}
	return entries, err
}
