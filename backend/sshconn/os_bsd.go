//go:build unix && !linux

package sshconn

import "syscall"

// detached gives a child its own session. If we are killed, it ends when it
// finds its pipes closed.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
