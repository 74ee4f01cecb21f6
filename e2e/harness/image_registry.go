package harness

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"golang.org/x/crypto/bcrypt"
	"gotest.tools/v3/assert"
)

// ImageRegistry is a real image registry that wants a login. It runs in a container on the
// engine's own loopback, where any engine reaches it and accepts plain HTTP.
type ImageRegistry struct {
	Address, User, Password string
}

var imageRegistry struct {
	once sync.Once
	ImageRegistry
}

// Images returns the registry that the tests share.
func Images(t testing.TB) *ImageRegistry {
	t.Helper()
	program, r := Need(t, "docker-registry"), &imageRegistry.ImageRegistry
	Engine(t)
	imageRegistry.once.Do(func() { *r = startImageRegistry(t, program) })
	assert.Assert(t, r.Address != "", "the image registry did not start")
	return r
}

func startImageRegistry(t testing.TB, program string) ImageRegistry {
	r := ImageRegistry{Address: fmt.Sprintf("127.0.0.1:%d", 20000+mathrand.IntN(10000)), User: "tester", Password: rand.Text()}
	hash, err := bcrypt.GenerateFromPassword([]byte(r.Password), bcrypt.MinCost)
	assert.NilError(t, err)
	files := map[string][]byte{
		"users": fmt.Appendf(nil, "%s:%s\n", r.User, hash),
		"config.yml": fmt.Appendf(nil, "version: 0.1\nstorage: {filesystem: {rootdirectory: /data}}\n"+
			"http: {addr: %q}\nauth: {htpasswd: {realm: tests, path: /registry/users}}\n", r.Address),
	}
	// The program takes its libraries along. For a static one, ldd fails and names none.
	command := []string{"/registry/" + path.Base(program), "serve", "/registry/config.yml"}
	linked, _ := exec.Command("ldd", program).Output()
	for _, file := range append(strings.Fields(string(linked)), program) {
		if !path.IsAbs(file) {
			continue
		}
		name := path.Base(file)
		files[name], err = os.ReadFile(file)
		assert.NilError(t, err)
		if strings.HasPrefix(name, "ld-") {
			command = append([]string{"/registry/" + name, "--library-path", "/registry"}, command...)
		}
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for name, data := range files {
		assert.NilError(t, w.WriteHeader(&tar.Header{Name: "registry/" + name, Mode: 0o755, Size: int64(len(data))}))
		_, err := w.Write(data)
		assert.NilError(t, err)
	}
	assert.NilError(t, w.Close())

	ctx, engine := context.Background(), Engine(t)
	created, err := engine.ContainerCreate(ctx, &container.Config{Image: Busybox.Ref(t), Cmd: command, Labels: map[string]string{Label: "images"}},
		&container.HostConfig{NetworkMode: "host", LogConfig: container.LogConfig{Type: "json-file"}}, nil, nil, "")
	assert.NilError(t, err)
	afterRun(func() { _ = engine.ContainerRemove(ctx, created.ID, container.RemoveOptions{Force: true}) })
	assert.NilError(t, engine.CopyToContainer(ctx, created.ID, "/", &archive, container.CopyToContainerOptions{}))
	assert.NilError(t, engine.ContainerStart(ctx, created.ID, container.StartOptions{}))
	(&Instance{ID: created.ID, Name: "the image registry", t: t, engine: engine}).WaitLog("listening on")
	return r
}

// Push publishes busybox, changed by Dockerfile instructions such as `CMD ["true"]`, under a name
// such as "app:1", and returns the reference to pull. Each push makes a new image, which the engine
// does not keep, and leaves what the engine has under that reference as it is.
func (r *ImageRegistry) Push(t testing.TB, name string, changes ...string) string {
	t.Helper()
	ctx, engine, ref := context.Background(), Engine(t), r.Address+"/"+strings.ToLower(Name(t, name))
	before, _ := engine.ImageInspect(ctx, ref)
	base, err := engine.ContainerCreate(ctx, &container.Config{Image: Busybox.Ref(t), Labels: map[string]string{Label: Prefix(t)}}, nil, nil, nil, "")
	assert.NilError(t, err)
	made, err := engine.ContainerCommit(ctx, base.ID, container.CommitOptions{Reference: ref, Changes: changes, Comment: rand.Text()})
	assert.NilError(t, errors.Join(err, engine.ContainerRemove(ctx, base.ID, container.RemoveOptions{})))
	remove := func() error {
		_, err := engine.ImageRemove(ctx, made.ID, image.RemoveOptions{Force: true})
		return err
	}
	t.Cleanup(func() { _ = remove() })

	login := base64.URLEncoding.EncodeToString(fmt.Appendf(nil, `{"username":%q,"password":%q}`, r.User, r.Password))
	pushing, err := engine.ImagePush(ctx, ref, image.PushOptions{RegistryAuth: login})
	assert.NilError(t, err)
	defer pushing.Close()
	said, err := io.ReadAll(pushing)
	assert.NilError(t, err)
	Lacks(t, string(said), `"error"`)
	assert.NilError(t, remove())
	if before.ID != "" {
		assert.NilError(t, engine.ImageTag(ctx, before.ID, ref))
	}
	return ref
}

// Login logs the user in to the registry. A server reads logins as it starts.
func (u *User) Login(r *ImageRegistry) {
	u.t.Helper()
	cmd := u.Command("docker", "login", "--username", r.User, "--password-stdin", r.Address)
	cmd.Stdin = strings.NewReader(r.Password)
	out, err := cmd.CombinedOutput()
	assert.NilError(u.t, err, "%s", out)
}
