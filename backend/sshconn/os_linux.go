package sshconn

import "syscall"

// detached gives a child its own session, and ends it if we are killed. TERM
// lets ssh end its own proxy first.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}
