package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

// Start prepares and starts a server, or joins one that keeps running. An HTTP server has answered by
// the time it returns. The instance outlives ctx.
func (r *Runtime) Start(ctx context.Context, spec Spec, progress func(string)) (*Instance, error) {
	at, err := r.place(spec.Host)
	if err != nil {
		return nil, err
	}
	image, err := r.prepare(ctx, at, spec.Server, false, progress)
	if err != nil {
		return nil, err
	}
	if err := r.owner.enter(at.host.Name); err != nil {
		return nil, err
	}
	c, err := r.settings(at, spec, image)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(r.owner.exitFile(spec.Name))

	spec.Secrets = slices.Concat(spec.Secrets, redact.Secrets(r.proxies(at), nil, nil))
	i := newInstance(r, at, spec, image)
	if spec.KeepRunning {
		err = i.join(ctx, c)
	} else {
		err = i.launch(ctx, c)
	}
	if err != nil {
		i.cancel()
		return nil, err
	}
	if spec.Transport != config.Stdio {
		if err := i.awaitAnswer(ctx, progress); err != nil {
			_ = i.Close()
			return nil, err
		}
	}
	return i, nil
}

// settings returns a server's container, which has no name yet.
func (r *Runtime) settings(at place, spec Spec, image Image) (engine.Confined, error) {
	memory, err := units.RAMInBytes(spec.Memory)
	c := engine.Confined{
		Image: image.ID, User: spec.User, Command: spec.Command, Env: slices.Clone(spec.Env),
		Mounts: spec.Mounts, Network: spec.Network, Stdin: spec.Transport == config.Stdio, Lasting: spec.KeepRunning,
		Limits: engine.Limits{Memory: memory, CPUs: spec.CPUs, PIDs: int64(spec.PIDs)},
		Labels: map[string]string{policy.HostedLabel: spec.Name, hostLabel: at.host.Name, configLabel: r.owner.config},
	}
	if p, isPackage := findPackage(spec.Server); isPackage {
		c.Command = p.args // The image has the entrypoint and the user.
	} else if spec.Entrypoint != "" {
		c.Entrypoint = []string{spec.Entrypoint}
	}
	implied := r.proxies(at)
	if !c.Stdin {
		implied = append(implied, "PORT="+strconv.Itoa(spec.Port))
	}
	for _, pair := range implied {
		name, _, _ := strings.Cut(pair, "=")
		if !slices.ContainsFunc(spec.Env, func(given string) bool { return strings.HasPrefix(given, name+"=") }) {
			c.Env = append(c.Env, pair)
		}
	}
	slices.Sort(c.Env)
	return c, err
}

// launch starts a container of the instance's own.
func (i *Instance) launch(ctx context.Context, c engine.Confined) error {
	i.runtime.owner.brand(&c, i.spec.Name)
	fill, err := handOver(ctx, i.at, i.spec.Server)
	if err != nil {
		return err
	}
	own, err := i.runtime.launch(ctx, i.at, c, fill)
	if err != nil {
		return err
	}
	i.id, i.own = own.id, &own

	// Each stream is masked by itself, so that a line of one cannot split a secret in the other.
	stderr, logged := i.logWriter(), i.logWriter()
	stdout := io.Writer(logged)
	reader, writer := io.Pipe()
	if c.Stdin {
		i.Stdin, i.Stdout, stdout = own, reader, output{writer}
	}
	go func() {
		err := own.Copy(stdout, stderr)
		_, _ = stderr.Close(), logged.Close()
		i.finish(err)
		_ = writer.Close()
		_ = i.Close()
	}()
	go i.guard()
	return nil
}

// guard ends the container if this process dies, even if the server ignores the end of its
// input. In an image with no shell it does nothing, and such a server is left to the sweep.
func (i *Instance) guard() {
	watchdog, err := i.at.Exec(i.life, i.id, engine.ExecSpec{Command: []string{"sh", "-c", watchdogScript}, Stdin: true})
	if err == nil {
		<-i.life.Done()
		_ = watchdog.Close()
	}
}

// join finds the container that all connections share, and replaces it if it has ended or has other settings.
func (i *Instance) join(ctx context.Context, c engine.Confined) error {
	o := i.runtime.owner
	c.Name, c.Labels[ownerLabel] = o.lastingName(i.spec.Name), o.id
	// With the seed in it, the label is no help in guessing a secret.
	c.Labels[settingsLabel] = digest(o.seed, c)
	c.Labels[definitionLabel] = o.definition(i.spec.Server)
	turn, err := o.state.AwaitClaim(ctx, o.turnFile("start", c.Name))
	if err != nil {
		return err
	}
	defer turn.Release()

	found, err := i.at.Inspect(ctx, c.Name)
	switch {
	case engine.IsNotFound(err):
		err = i.createLasting(ctx, c)
	case err != nil:
	case !o.owns(found.Name, found.Labels):
		err = fmt.Errorf("another container is named %s: rename or remove it", c.Name)
	case found.State.Status == "running" && found.Labels[settingsLabel] == c.Labels[settingsLabel]:
		i.id = found.ID
	default:
		if err = i.at.Discard(ctx, found.ID); err == nil {
			err = i.createLasting(ctx, c)
		}
	}
	if err == nil {
		go func() { i.finish(i.at.Wait(i.life, i.id)) }()
	}
	return err
}

func (i *Instance) createLasting(ctx context.Context, c engine.Confined) error {
	fill, err := handOver(ctx, i.at, i.spec.Server)
	if err != nil {
		return err
	}
	// Once begun, it is not left half done.
	ctx = context.WithoutCancel(ctx)
	c.Labels[processLabel] = i.runtime.owner.process
	if i.id, err = i.at.CreateConfined(ctx, c); err != nil {
		return err
	}
	if err = fill(i.id); err == nil {
		err = i.at.Start(ctx, i.id)
	}
	if err != nil {
		_ = i.at.Discard(ctx, i.id)
	}
	return err
}
