//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory returns a finished process's largest resident size, in bytes. Linux
// never gives less than the parent's, which is why this program streams its data.
func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // its type varies
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
