//go:build unix && !linux

package link

import "syscall"

func endWithUs(*syscall.SysProcAttr) {}
