package sshconn

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mcpops/backend/plain"
)

// Target says how to reach a Docker engine over SSH.
type Target struct {
	// URL is ssh://[user@]host[:port][/remote/socket]. The host may be an alias
	// from the user's SSH config.
	URL string
	// IdentityFile is the absolute path of a key to try first, or empty.
	IdentityFile string
	// DockerCommand is a command line for the remote shell, such as
	// "sudo docker". The default is "docker".
	DockerCommand string
	// Timeout bounds a whole connect: proxy, handshake and authentication.
	// The default is 5 s.
	Timeout time.Duration
}

// endpoint is a destination as it would be typed after `ssh`.
type endpoint struct {
	user, host, port string
	identityFile     string
}

// args returns the arguments that select e, ending with the host.
func (e endpoint) args() []string {
	var args []string
	if e.user != "" {
		args = append(args, "-l", e.user)
	}
	if e.port != "" {
		args = append(args, "-p", e.port)
	}
	if e.identityFile != "" {
		args = append(args, "-i", e.identityFile)
	}
	return append(args, "--", e.host)
}

// parse returns where to connect and the command to run there. Its errors
// never quote the URL, which may hold a password.
func (t Target) parse() (endpoint, string, error) {
	e, socket, err := parseURL(t.URL)
	if err != nil {
		return e, "", err
	}
	if t.IdentityFile != "" && !filepath.IsAbs(t.IdentityFile) {
		return e, "", fmt.Errorf("identityFile %q must be an absolute path", t.IdentityFile)
	}
	e.identityFile = t.IdentityFile
	command := cmp.Or(strings.TrimSpace(t.DockerCommand), "docker")
	if strings.ContainsFunc(command, unicode.IsControl) {
		return e, "", errors.New("dockerCommand must be one line")
	}
	if strings.Trim(socket, "/") != "" {
		command += " --host " + plain.ShellWord("unix://"+socket)
	}
	return e, command + " system dial-stdio", nil
}

func parseURL(raw string) (e endpoint, path string, err error) {
	const form = "use ssh://[user@]host[:port][/socket]"
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "ssh" || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" ||
		strings.ContainsFunc(u.Path, unicode.IsControl) {
		return e, "", errors.New("invalid SSH URL: " + form)
	}
	if _, ok := u.User.Password(); ok {
		return e, "", errors.New("an SSH URL cannot hold a password: use a key or ssh-agent")
	}
	e = endpoint{user: u.User.Username(), host: u.Hostname(), port: u.Port()}
	// ssh puts both names into the shell commands of ProxyCommand and Match exec.
	if !plainName(e.host, "._-:%+") {
		return e, "", fmt.Errorf("invalid SSH host %q: %s", e.host, form)
	}
	if !plainName(e.user, `._-@+\=`) || strings.HasSuffix(e.user, `\`) {
		return e, "", fmt.Errorf("invalid SSH user %q: set an unusual name with User in ~/.ssh/config", e.user)
	}
	if n, err := strconv.ParseUint(e.port, 10, 16); e.port != "" && (err != nil || n == 0) {
		return e, "", fmt.Errorf("invalid SSH port %s: use 1 to 65535", e.port)
	}
	return e, u.Path, nil
}

// plainName reports whether s has only letters, digits and the extra
// characters, and cannot be taken for an option.
func plainName(s, extra string) bool {
	return !strings.HasPrefix(s, "-") && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(extra, r)
	})
}
