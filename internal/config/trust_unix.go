//go:build unix

package config

import (
	"io/fs"
	"os"
	"syscall"
)

// distrust says why others may have written a file or folder, or returns "".
func distrust(info fs.FileInfo) string {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return "belongs to another user"
	}
	if info.Mode().Perm()&0o002 != 0 {
		return "can be written by anyone"
	}
	return ""
}
