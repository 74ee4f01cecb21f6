package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/files"
	"mcpops/backend/gate"
	"mcpops/backend/php"
	"mcpops/backend/redact"
)

// Options say where and as whom to run. All but Container have defaults.
type Options struct {
	Container, Shell, WorkingDir, User string
	Env                                []string
}

// place is Options with the defaults filled in, and checked against the container.
type place struct {
	pass *gate.Pass
	// shell is "" in a container that has none.
	shell, dir, user string
	appDir           string
	isPHP            bool
	env, secrets     []string
}

func (o Options) check() error {
	for _, pair := range o.Env {
		if name, _, ok := strings.Cut(pair, "="); !ok || name == "" || strings.ContainsRune(pair, 0) || len(pair) > maxVariable {
			return fmt.Errorf("each item of env must be KEY=VALUE, of at most %d KB and with no NUL", maxVariable>>10)
		}
	}
	if strings.ContainsAny(o.Shell+o.WorkingDir+o.User, "\x00\n") {
		return errors.New("shell, workingDir and user must each be one line")
	}
	return nil
}

// locate completes the options, and teaches the call the app's secrets. It changes nothing in the container.
func locate(ctx context.Context, t *gate.Target, o Options) (*place, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	c, err := t.Container(ctx, o.Container)
	if err != nil {
		return nil, err
	}
	pass, e, err := t.Enter(ctx, c)
	if err != nil {
		return nil, err
	}
	if c.State.Status != "running" {
		return nil, fmt.Errorf("%s is %s, and commands need it running; docker_read_file works as it is", c.Name, c.State.Status)
	}
	app := php.Detect(ctx, t.Reader, c)
	p := &place{pass: pass, env: o.Env, isPHP: app.Kind != "", secrets: slices.Concat(c.Secrets(), redact.Secrets(o.Env, nil, nil))}
	user, dirs := o.User, []string{c.WorkingDir, "/"}
	if p.isPHP {
		user, dirs = cmp.Or(user, app.User), []string{app.Dir, "/var/www", c.WorkingDir, "/"}
	}
	probe := scripted(engine.ExecSpec{WorkingDir: "/"}, "sh", "mcpops-probe", probeScript, append([]string{o.Shell, user, o.WorkingDir}, dirs...)...)
	found, err := e.Output(ctx, c.ID, probe)
	if err != nil {
		return nil, err
	}
	switch said := found.Stdout + found.Stderr; {
	case found.ExitCode == 0:
		err = p.withShell(o, found.Stdout)
	case isMissingProgram(said):
		err = p.withoutShell(ctx, e, o)
	default:
		err = fmt.Errorf("cannot run anything in %s: %s", c.Name, startFailure(said))
	}
	t.Conceal(p.secrets...)
	return p, err
}

// withShell takes in the probe's answer. What was asked for by name never falls back on something else.
func (p *place) withShell(o Options, answer string) error {
	name := p.pass.Container.Name
	lines := strings.SplitN(answer, "\n", 5)
	switch {
	case len(lines) < 5:
		return fmt.Errorf("sh in %s is not a POSIX shell", name)
	case lines[0] == "":
		return fmt.Errorf("%s has no shell %.100q; leave shell out to get bash, or else sh", name, o.Shell)
	case lines[1] == "" && o.User != "":
		return fmt.Errorf("%s has no user %.100q; give one from its /etc/passwd, or a uid", name, o.User)
	case lines[3] == "":
		return fmt.Errorf("%s has no folder %.200q; leave workingDir out to get %s", name, o.WorkingDir, lines[2])
	}
	p.shell, p.user, p.appDir, p.dir = lines[0], lines[1], lines[2], path.Clean(lines[3])
	p.secrets = append(p.secrets, redact.InEnvFile([]byte(lines[4]))...)
	return nil
}

// withoutShell fills in the defaults where no probe can run, and so nothing can be checked.
func (p *place) withoutShell(ctx context.Context, e *engine.Engine, o Options) error {
	c := p.pass.Container
	p.user, p.appDir = o.User, cmp.Or(c.WorkingDir, "/")
	if p.dir = o.WorkingDir; !path.IsAbs(p.dir) {
		p.dir = path.Join(p.appDir, p.dir)
	}
	secrets, err := files.EnvSecrets(ctx, e, c.ID, p.appDir, p.dir)
	p.secrets = append(p.secrets, secrets...)
	return err
}

func (p *place) spec() engine.ExecSpec {
	return engine.ExecSpec{User: p.user, WorkingDir: p.dir, Env: p.env}
}

func (p *place) userName() string { return cmp.Or(p.user, p.pass.Container.User, "root") }

// home is the scripts' word for whether they may replace a HOME that cannot be written.
func (p *place) home() string {
	if slices.ContainsFunc(p.env, func(pair string) bool { return strings.HasPrefix(pair, "HOME=") }) {
		return "keep"
	}
	return "home"
}

// describe is for the person who is asked. It has the variables, since some of them run code.
func (p *place) describe(what string) string {
	return strings.Join(append([]string{what, fmt.Sprintf("as %s in %s", p.userName(), p.dir)}, p.env...), "\n")
}

// isMissingProgram recognises the runtime's words for a program that is not there.
func isMissingProgram(said string) bool {
	return strings.HasPrefix(said, "OCI runtime") && (strings.Contains(said, "executable file") || strings.Contains(said, `exec: "`))
}

// startFailure returns the gist of what a process said when it could not start.
func startFailure(said string) string {
	said, _, _ = strings.Cut(strings.TrimSpace(said), "\n")
	return cmp.Or(fmt.Sprintf("%.300s", engine.RuntimeCause(said)), "it ended at once")
}
