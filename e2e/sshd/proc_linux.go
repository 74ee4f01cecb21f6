package sshd

import "syscall"

// dieWithParent keeps a test binary that panics from leaving sshd behind.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
