package stack

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runTied runs a command that is killed, with what it starts, when its context ends. If we are
// killed, so is the docker CLI, and a plugin ends when its CLI does.
func runTied(cmd *exec.Cmd) error {
	// The signal is sent when the thread that started the process ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
