//go:build unix

package drift

import "syscall"

// detached keeps the terminal's Ctrl-C from a program, so that it cannot end a restore halfway.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
