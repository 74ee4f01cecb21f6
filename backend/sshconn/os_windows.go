package sshconn

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// systemDir is spelled as ssh -G prints it.
const systemDir = `__PROGRAMDATA__\ssh`

// childEnv restores ProgramData, without which ssh.exe exits in silence.
func childEnv() []string {
	return append(os.Environ(), "ProgramData="+programData())
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// guard returns a function that kills a child and its descendants. They are put
// in a job, which Windows also ends if we are killed first.
func guard(p *os.Process) (kill func()) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return func() { _ = p.Kill() }
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))) //nolint:gosec // the API takes a pointer
	_ = p.WithHandle(func(h uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	return func() {
		_ = p.Kill()
		_ = windows.CloseHandle(job)
	}
}

// shellArgv runs a ProxyCommand the way ssh.exe does: without a shell.
func shellArgv(line string) []string {
	argv, err := windows.DecomposeCommandLine(line)
	if err != nil || len(argv) == 0 {
		return []string{line}
	}
	return argv
}

func commandLine(argv []string) string { return windows.ComposeCommandLine(argv) }

func dialAgent(ctx context.Context, path string) (net.Conn, error) {
	if pipe := strings.ReplaceAll(path, "/", `\`); strings.HasPrefix(pipe, `\\.\pipe\`) {
		return winio.DialPipeContext(ctx, pipe)
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

func sessionAgent() string { return `\\.\pipe\openssh-ssh-agent` }

func startGuarded(cmd *exec.Cmd) (kill func(), _ error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return guard(cmd.Process), nil
}
