package sshconn

import (
	"context"
	"net"
	"os"
	"strings"
	"syscall"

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

// killTree ends the child. Its own proxy ends when it finds its pipes closed.
func killTree(p *os.Process) { _ = p.Kill() }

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
