package jsonl

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// locked calls do with the file's path, a symbolic link resolved, while no
// other writer works in its folder. The lock is on the folder because a
// rewrite replaces the file, and a lock file beside it would get committed.
func (f File) locked(do func(path string) error) error {
	path := f.Path
	if _, err := os.Readlink(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("following the link %s: %w", f.Path, err)
		}
	}
	lock, err := folderLock(filepath.Dir(path))
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return fmt.Errorf("locking the folder of %s: %w", f.Path, err)
	}
	defer lock.Close()

	// What a killed rewrite left may hold the very secret that is being scrubbed.
	if _, err := os.Lstat(tempPath(path)); err == nil {
		if err := os.Remove(tempPath(path)); err != nil {
			return err
		}
	}
	return do(path)
}

// tempPath is where a rewrite is drafted. The lock makes one name enough for a folder.
func tempPath(path string) string {
	return filepath.Join(filepath.Dir(path), ".reprise-rewrite.tmp")
}

func folderLock(dir string) (*flock.Flock, error) {
	if runtime.GOOS != "windows" {
		return flock.New(dir, flock.SetFlag(os.O_RDONLY)), nil
	}
	// Windows cannot lock a folder, so a file named after it stands in.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(strings.ToLower(dir)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("reprise-%x.lock", sum[:12]))), nil
}
