//go:build unix

package child

import (
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

func passedOn() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
}

// inForeground reports whether a terminal sends its signals to this process and its children.
func inForeground() bool {
	return slices.ContainsFunc([]int{unix.Stdin, unix.Stdout, unix.Stderr}, func(fd int) bool {
		group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		own, _ := unix.Getpgid(0) // it cannot fail for this process
		return err == nil && group == own
	})
}
