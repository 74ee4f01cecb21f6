//go:build !windows

package control

import "syscall"

const errRefused = syscall.ECONNREFUSED
