//go:build !linux

package sshd

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }
