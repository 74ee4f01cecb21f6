package stack

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
)

// inherited is what Compose and credential helpers need. A Compose file can read every variable that they get.
const inherited = `PATH HOME USER TMPDIR XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_DIR SSL_CERT_FILE SSL_CERT_DIR
	USERPROFILE APPDATA LOCALAPPDATA ProgramData ProgramFiles SystemRoot PATHEXT TEMP TMP`

// resolve checks the project's files, and has Compose make the model of them.
func (j *job) resolve(ctx context.Context) error {
	if err := j.source.check(j.target); err != nil {
		return err
	}
	var flags []string
	for _, file := range j.source.files {
		flags = append(flags, "--file", file)
	}
	for _, file := range j.source.envFiles {
		flags = append(flags, "--env-file", file)
	}
	text, unset, err := capture(j.configCommand(ctx, flags, j.Services), j.target.Masker())
	if err != nil {
		return err
	}
	if j.model, err = parseModel(text); err != nil {
		return err
	}
	j.model.unset = unset
	j.target.Conceal(j.model.secrets()...)
	return nil
}

// configCommand is `compose config`, with no way to an engine.
func (j *job) configCommand(ctx context.Context, flags, services []string) *exec.Cmd {
	args := slices.Concat([]string{"--project-directory", j.source.folder}, flags, []string{"config", "--format", "json"}, services)
	return j.command(ctx, "unix://"+os.DevNull, args)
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
	return run(cmd, j.target.Masker(), func(line string) {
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
	cmd.Env = append(j.source.environment(),
		"DOCKER_HOST="+endpoint, "DOCKER_CONFIG="+j.target.DockerDir(), "BUILDX_BUILDER=default", "COMPOSE_IGNORE_ORPHANS=true")
	return cmd
}

// environment is what Compose gets of the user's.
func (s *source) environment() []string {
	env := []string{"PWD=" + s.folder}
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
