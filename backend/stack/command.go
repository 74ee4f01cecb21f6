package stack

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

const (
	keptLines, keptLineBytes = 25, 400
	maxModelBytes            = 16 << 20
	// inherited is what Compose and credential helpers need. A Compose file can read every variable that they get.
	inherited = `PATH HOME USER TMPDIR XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_DIR SSL_CERT_FILE SSL_CERT_DIR
		USERPROFILE APPDATA LOCALAPPDATA ProgramData ProgramFiles SystemRoot PATHEXT TEMP TMP`
)

var errNoCompose = errors.New("the user's machine lacks the docker command or its Compose plugin; " +
	"they can install it from https://docs.docker.com/compose/install/ and check with: docker compose version")

// resolve has Compose make the model, with no way to an engine.
func (j *job) resolve(ctx context.Context) (*model, error) {
	args := []string{"--project-directory", j.source.folder}
	for _, file := range j.source.files {
		args = append(args, "--file", file)
	}
	for _, file := range j.source.envFiles {
		args = append(args, "--env-file", file)
	}
	var text limitedBuffer
	cmd := j.command(ctx, "unix://"+os.DevNull, slices.Concat(args, []string{"config", "--format", "json"}, j.Services))
	cmd.Stdout = &text
	var unset []string
	warning := regexp.MustCompile(`(\w+)\\?" variable is not set`)
	err := j.wait(cmd, func(line string) {
		if match := warning.FindStringSubmatch(line); match != nil && !slices.Contains(unset, match[1]) {
			unset = append(unset, match[1])
		}
	})
	if err != nil {
		return nil, err
	}
	m, err := parseModel(text.data)
	if err != nil {
		return nil, err
	}
	m.unset = unset
	j.target.Conceal(m.secrets()...)
	return m, nil
}

// execute runs Compose against the engine. It gets the checked model, if any, and reads none of the project's
// files again: not even .env, whose variables it would hand to the programs that it starts.
func (j *job) execute(ctx context.Context, e *engine.Engine, model []byte, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	endpoint, stop, err := j.relay(ctx, e)
	if err != nil {
		return err
	}
	defer stop()
	global := []string{"--ansi", "never", "--progress", "plain", "--env-file", os.DevNull}
	if model != nil {
		global = append(global, "--project-directory", j.source.folder, "--file", "-", "--profile", "*")
	}
	cmd := j.command(ctx, endpoint, append(global, args...))
	cmd.Stdin = bytes.NewReader(model)
	j.target.Progress("compose %s for %s", j.Action, j.Project)
	reported := time.Now()
	return j.wait(cmd, func(line string) {
		if time.Since(reported) >= time.Second {
			reported = time.Now()
			j.target.Progress("%s", line)
		}
	})
}

func (j *job) command(ctx context.Context, endpoint string, args []string) *exec.Cmd {
	if j.Project != "" {
		args = append([]string{"--project-name", j.Project}, args...)
	}
	cmd := exec.CommandContext(ctx, "docker", append([]string{"compose"}, args...)...)
	cmd.Dir, cmd.WaitDelay = j.source.folder, time.Second
	// Any builder but the engine's own runs in a privileged container, or elsewhere.
	cmd.Env = []string{
		"DOCKER_HOST=" + endpoint, "DOCKER_CONFIG=" + j.target.DockerDir(), "PWD=" + j.source.folder,
		"BUILDX_BUILDER=default", "COMPOSE_IGNORE_ORPHANS=true",
	}
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// wait runs the command, and shows each masked line of its messages to see. An error has the last of them.
func (j *job) wait(cmd *exec.Cmd, see func(line string)) error {
	messages, w := io.Pipe()
	cmd.Stderr = w
	if cmd.Stdout == nil {
		cmd.Stdout = w
	}
	ended := make(chan error, 1)
	go func() {
		ended <- runTied(cmd)
		w.Close()
	}()
	var last []string
	lines, masker := bufio.NewScanner(messages), j.target.Masker().Lines()
	lines.Buffer(nil, maxFileBytes)
	for lines.Scan() {
		line := output.Head(strings.TrimSpace(string(masker.Mask([]byte(plain.Line(lines.Text()))))), keptLineBytes)
		if line != "" {
			see(line)
			last = append(last[max(0, len(last)-keptLines+1):], line)
		}
	}
	_, _ = io.Copy(io.Discard, messages) // What follows an endless line.
	err, said := <-ended, strings.Join(last, "\n")
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound), strings.Contains(said, "unknown flag: --project-"), strings.Contains(said, "'compose' is not a docker command"):
		return errNoCompose
	}
	return fmt.Errorf("compose failed (%w):\n%s", err, said)
}

type limitedBuffer struct{ data []byte }

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxModelBytes {
		return 0, fmt.Errorf("the model is over %d MB", maxModelBytes>>20)
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
