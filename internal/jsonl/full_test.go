//go:build linux || darwin

package jsonl

import (
	"syscall"
	"testing"
)

func TestShortWriteIsUndone(t *testing.T) {
	const room = 1 << 20 // the limit is the process's, so it leaves room for the test's own log
	f := fileWith(t, "1\n")
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: old.Max}))
	err := f.Append(make([]byte, 2*room))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	if err == nil {
		t.Error("a write that did not fit gave no error")
	}
	wantAlone(t, f, "1\n")
}
