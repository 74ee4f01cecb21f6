//go:build unix

package sshconn

import (
	"cmp"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"mcpops/backend/plain"
)

const systemDir = "/etc/ssh"

func childEnv() []string { return os.Environ() }

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// startGuarded starts a detached child, and returns what [guard] does. A shell holds
// the child back until it is guarded, and gives up if we are killed before that.
func startGuarded(cmd *exec.Cmd) (kill func(), _ error) {
	held, release, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	defer release.Close()
	cmd.Args = append([]string{"sh", "-c", `read -r _ <&3 && exec "$0" "$@" 3<&-`, cmd.Path}, cmd.Args[1:]...)
	cmd.Path, cmd.ExtraFiles = "/bin/sh", []*os.File{held}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	kill = guard(cmd.Process)
	_, _ = release.WriteString("\n") // If the shell has gone, its exit says why.
	return kill, nil
}

// guard returns a function that kills a detached child and its descendants. If
// we are killed first, a waiting shell sees its input end and does it for us.
func guard(p *os.Process) (kill func()) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(p.Pid))
	watchdog.SysProcAttr = detached()
	_, err := watchdog.StdinPipe() // open until Wait
	if err == nil {
		err = watchdog.Start()
	}
	return func() {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
		if err == nil {
			_ = watchdog.Process.Kill()
			go func() { _ = watchdog.Wait() }()
		}
	}
}

// shellArgv runs a ProxyCommand the way ssh does.
func shellArgv(line string) []string {
	return []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec " + line}
}

func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = plain.ShellWord(arg)
	}
	return strings.Join(words, " ")
}

func dialAgent(ctx context.Context, path string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

// sessionAgent finds the login session's agent, for the MCP clients that start
// their servers without SSH_AUTH_SOCK.
func sessionAgent() string {
	run := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	paths, _ := filepath.Glob("/private/tmp/com.apple.launchd.*/Listeners")
	for _, name := range []string{"ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh", "gnupg/S.gpg-agent.ssh"} {
		paths = append(paths, filepath.Join(run, name))
	}
	for _, path := range paths {
		var st syscall.Stat_t
		if syscall.Stat(path, &st) == nil && int(st.Uid) == os.Getuid() {
			return path
		}
	}
	return ""
}
