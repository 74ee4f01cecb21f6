package sshconn

import (
	"cmp"
	"fmt"
	"strings"

	"mcpops/backend/plain"
)

// CommandError says that SSH worked but the remote docker command failed.
type CommandError struct {
	Status int    // -1 after a signal
	Stderr string // the last few KB, as received
}

func (e *CommandError) Error() string {
	text := strings.ToLower(e.Stderr)
	has := func(s string) bool { return strings.Contains(text, s) }
	var fix string
	switch {
	case has("sudo:") && (has("password") || has("tty")):
		fix = "; allow docker without a password in sudoers, or add the SSH user to the docker group"
	case e.Status == 126 || e.Status == 127 || has("command not found") || has("is not recognized"):
		fix = "; set dockerCommand for this host to the full path of docker"
	case has("permission denied"):
		fix = `; add the SSH user to the docker group, or set dockerCommand for this host to "sudo docker"`
	case has("dial unix") && !has("daemon running"):
		fix = "; start Docker on the host, or put its socket's path in the URL"
	}
	return "remote docker failed: " + cmp.Or(brief(e.Stderr), fmt.Sprintf("exit status %d", e.Status)) + fix
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 4 << 10
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-limit):]
	return len(p), nil
}

func (t *tail) String() string { return string(t.kept) }

// brief makes one short, printable line of the last two lines of stderr, which
// is where the cause is after any login banner.
func brief(stderr string) string {
	var lines []string
	for line := range strings.Lines(stderr) {
		if line = strings.Trim(plain.Line(line), " ."); line != "" {
			lines = append(lines, line)
		}
	}
	const limit = 300
	text := []rune(strings.Join(lines[max(0, len(lines)-2):], "; "))
	if len(text) > limit {
		return "..." + string(text[len(text)-limit:])
	}
	return string(text)
}
