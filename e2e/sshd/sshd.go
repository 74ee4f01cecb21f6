// Package sshd starts a real OpenSSH server on loopback for tests. It runs as
// the current user and keeps everything in a temporary folder.
package sshd

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// ErrNotInstalled is returned by Start on a machine without OpenSSH's server.
var ErrNotInstalled = errors.New("sshd not found: install the OpenSSH server (openssh-server)")

// Options adjust a server. The zero value gives sshd's own limits.
type Options struct {
	// Config holds sshd_config lines, such as "SetEnv DOCKER_HOST=unix:///x".
	// They win over the defaults. Sessions have Dir as their HOME.
	Config []string
}

// Server is a running sshd.
type Server struct {
	Dir          string // removed by Stop
	User         string
	Port         int    // on 127.0.0.1
	IdentityFile string // an authorized private key; its public half is beside it
	// HostKeys holds the public host keys under "ed25519", "ecdsa" and "rsa".
	// The private ones are Dir/host_NAME.
	HostKeys map[string]ssh.PublicKey

	*relay
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start returns once the server accepts connections.
func Start(opts Options) (*Server, error) {
	bin, err := exec.LookPath("sshd")
	if err != nil {
		if bin, err = exec.LookPath("/usr/sbin/sshd"); err != nil {
			return nil, ErrNotInstalled
		}
	}
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "sshd")
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, User: me.Username, IdentityFile: filepath.Join(dir, "id_ed25519")}
	if err := s.start(bin, opts); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(bin string, opts Options) error {
	if err := s.writeKeys(); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		// Debian's sshd needs this folder, which only its service creates. Where
		// it cannot be made and is needed, sshd says so itself.
		_ = os.Mkdir("/run/sshd", 0o755)
	}
	var err error
	// Another process can take the free port before sshd binds it.
	for range 3 {
		var addr string
		if addr, err = s.launch(bin, opts); err != nil {
			continue
		}
		if s.relay, err = newRelay(addr); err != nil {
			return err
		}
		s.Port = s.port()
		return nil
	}
	return err
}

func (s *Server) launch(bin string, opts Options) (string, error) {
	l, err := listen()
	if err != nil {
		return "", err
	}
	addr := l.Addr().String()
	_ = l.Close()

	// sshd reads only the first SetEnv line, and the first value of each name.
	// A home of its own keeps the user's shell start-up files out of sessions.
	var lines []string
	env := []string{"SetEnv"}
	for _, line := range opts.Config {
		if vars, ok := strings.CutPrefix(line, "SetEnv "); ok {
			env = append(env, vars)
		} else {
			lines = append(lines, line)
		}
	}
	config := strings.Join(append(lines, strings.Join(env, " ")), "\n") + fmt.Sprintf(` "HOME=%[2]s"
ListenAddress %[1]s
HostKey "%[2]s/host_ed25519"
HostKey "%[2]s/host_ecdsa"
HostKey "%[2]s/host_rsa"
AuthorizedKeysFile "%[2]s/id_ed25519.pub"
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
`, addr, s.Dir)
	file := filepath.Join(s.Dir, "sshd_config")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return "", err
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	if err != nil {
		return "", err
	}
	defer log.Close()

	cmd := exec.Command(bin, "-D", "-e", "-f", file)
	cmd.Stderr = log
	cmd.SysProcAttr = dieWithParent()
	if err := cmd.Start(); err != nil {
		return "", err
	}
	exited := make(chan struct{})
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	deadline := time.After(30 * time.Second)
	for !strings.Contains(s.Log(), "Server listening on") {
		select {
		case <-exited:
			return "", fmt.Errorf("sshd exited: %s", s.Log())
		case <-deadline:
			_ = cmd.Process.Kill()
			return "", fmt.Errorf("sshd did not start: %s", s.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
	return addr, nil
}

// Addr returns "127.0.0.1:PORT".
func (s *Server) Addr() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port)) }

// URL returns "ssh://USER@127.0.0.1:PORT".
func (s *Server) URL() string { return "ssh://" + s.User + "@" + s.Addr() }

// KnownHostsLine returns the entry for the ed25519 host key, with its newline.
func (s *Server) KnownHostsLine() string {
	return knownhosts.Line([]string{s.Addr()}, s.HostKeys["ed25519"]) + "\n"
}

// ClientConfig returns a block for ~/.ssh/config that names the server alias.
func (s *Server) ClientConfig(alias string) string {
	return fmt.Sprintf("Host %s\n  HostName 127.0.0.1\n  Port %d\n  User %s\n  IdentityFile \"%s\"\n",
		alias, s.Port, s.User, s.IdentityFile)
}

// Log returns what sshd has logged so far.
func (s *Server) Log() string {
	b, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return string(b)
}

// KillConnections kills the processes that serve the open connections, and returns how many
// there were. The server goes on listening. It needs pgrep.
func (s *Server) KillConnections() (killed int) {
	var kill func(parent string)
	kill = func(parent string) {
		children, _ := exec.Command("pgrep", "-P", parent, "^sshd").Output() // It fails if there are none.
		for child := range strings.FieldsSeq(string(children)) {
			kill(child)
			pid, _ := strconv.Atoi(child)
			if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
				killed++
			}
		}
	}
	kill(strconv.Itoa(s.cmd.Process.Pid))
	return killed
}

// Stop ends the server and its connections and removes Dir.
func (s *Server) Stop() {
	if s.relay != nil {
		s.close()
	}
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
	_ = os.RemoveAll(s.Dir)
}
