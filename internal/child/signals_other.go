//go:build !unix

package child

import (
	"os"
	"syscall"
)

// The console tells the command itself; catching these lets us outlive it.
func passedOn() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

func inForeground() bool { return true }
