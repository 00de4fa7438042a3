package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// MakeStateDir creates a project's state folder, for its owner alone and hidden from git.
func MakeStateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}
