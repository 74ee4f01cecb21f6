package harness

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"maps"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	"gotest.tools/v3/assert"
)

// Spec describes a container. The zero value is an idle busybox with no
// network, which stops at once when asked to.
type Spec struct {
	// Name gets the test's prefix. It is random if empty.
	Name  string
	Image *Image
	// Script runs in sh, and the container then stays up unless Exits is set.
	Script string
	// Cmd is run in place of a script.
	Cmd []string
	// Exits waits for the container to end.
	Exits bool
	// Created leaves the container unstarted.
	Created bool
	Env     []string
	Labels  map[string]string
	TTY     bool
	// Project gets the test's prefix, and makes this the Compose service called Name.
	Project string
	// Edit has the last word on the settings.
	Edit func(*container.Config, *container.HostConfig)
}

// Instance is a container that is removed when its test ends.
type Instance struct {
	ID, Name string

	t      testing.TB
	engine *Daemon
}

// Container creates and starts a container.
func Container(t testing.TB, spec Spec) *Instance {
	t.Helper()
	c := &Instance{t: t, engine: Engine(t), Name: Name(t, cmp.Or(spec.Name, rand.Text()[:6]))}
	config, host := spec.settings(t)
	created, err := c.engine.ContainerCreate(t.Context(), config, host, nil, nil, c.Name)
	assert.NilError(t, err)
	c.ID = created.ID
	t.Cleanup(func() {
		err := c.engine.ContainerRemove(context.Background(), c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
		assert.Check(t, err == nil || notFound(err), "removing %s: %v", c.Name, err)
	})

	if !spec.Created {
		assert.NilError(t, c.engine.ContainerStart(t.Context(), c.ID, container.StartOptions{}))
	}
	if spec.Exits {
		c.WaitStatus("exited")
	}
	return c
}

func (spec Spec) settings(t testing.TB) (*container.Config, *container.HostConfig) {
	t.Helper()
	config := &container.Config{
		Image:  cmp.Or(spec.Image, Busybox).Ref(t),
		Cmd:    spec.Cmd,
		Env:    spec.Env,
		Tty:    spec.TTY,
		Labels: map[string]string{Label: Prefix(t)},
	}
	switch {
	case spec.Cmd != nil:
	case spec.Exits:
		config.Cmd = []string{"sh", "-c", spec.Script}
	default:
		config.Cmd = []string{"sh", "-c", "trap exit TERM\n" + spec.Script + "\nsleep 3600 & wait"}
	}
	if spec.Project != "" {
		config.Labels["com.docker.compose.project"] = Name(t, spec.Project)
		config.Labels["com.docker.compose.service"] = spec.Name
	}
	maps.Copy(config.Labels, spec.Labels)

	host := &container.HostConfig{NetworkMode: "none", LogConfig: container.LogConfig{Type: "json-file"}}
	if spec.Edit != nil {
		spec.Edit(config, host)
	}
	return config, host
}

func notFound(err error) bool {
	return client.IsErrNotFound(err) //nolint:staticcheck // its successor is in a module of its own
}

// Inspect returns the engine's own view of the container.
func (c *Instance) Inspect() container.InspectResponse {
	c.t.Helper()
	info, err := c.engine.ContainerInspect(c.t.Context(), c.ID)
	assert.NilError(c.t, err)
	return info
}

// Status is "created", "running", "exited" and so on, or "removed".
func (c *Instance) Status() string {
	c.t.Helper()
	info, err := c.engine.ContainerInspect(c.t.Context(), c.ID)
	if notFound(err) {
		return "removed"
	}
	assert.NilError(c.t, err)
	return info.State.Status
}

// StartedAt changes whenever the container is started or restarted.
func (c *Instance) StartedAt() string {
	c.t.Helper()
	return c.Inspect().State.StartedAt
}

// WaitStatus waits until Status returns status.
func (c *Instance) WaitStatus(status string) {
	c.t.Helper()
	Eventually(c.t, c.Name+" to be "+status, func() bool { return c.Status() == status })
}

// WaitLog waits until text is among the last lines that the container wrote.
func (c *Instance) WaitLog(text string) {
	c.t.Helper()
	Eventually(c.t, c.Name+" to log "+text, func() bool {
		stream, err := c.engine.ContainerLogs(c.t.Context(), c.ID, container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: "100"})
		assert.NilError(c.t, err)
		defer stream.Close()
		logs, err := io.ReadAll(stream)
		assert.NilError(c.t, err)
		return bytes.Contains(logs, []byte(text))
	})
}
