package harness

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	_ "embed" // for the registry's script
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"
)

//go:embed registry.mjs
var registryScript string

// Registry is an npm registry. It runs in a container, where other containers reach it on any engine.
type Registry struct {
	URL string

	id     string
	engine *Daemon
}

var registry struct {
	once sync.Once
	Registry
	err error
}

// NPM returns the registry that the tests share. It has [Everything], [Memory] and [Filesystem] from node_modules.
func NPM(t testing.TB) *Registry {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	assert.NilError(t, err)
	root := os.DirFS(filepath.Dir(string(module)))
	if _, err := fs.Stat(root, "node_modules/"+Everything); err != nil {
		Skip(t, "the real MCP servers are not installed; run npm ci")
	}
	engine, node := Engine(t), Node.Ref(t)
	registry.once.Do(func() { registry.err = registry.start(engine, node, root) })
	assert.NilError(t, registry.err)
	return &registry.Registry
}

// Publish adds a version of a package, given its files by name. One of them is package.json.
func (r *Registry) Publish(t testing.TB, files map[string]string) {
	t.Helper()
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	assert.NilError(t, r.add(folder))
}

func (r *Registry) start(engine *Daemon, node string, root fs.FS) error {
	// The address is part of an installed image's name. With a port of its own, a run shares no image with another.
	ctx, port := context.Background(), strconv.Itoa(20000+mathrand.IntN(10000))
	created, err := engine.ContainerCreate(ctx, &container.Config{
		Image: node, Cmd: []string{"node", "--input-type=module", "-e", registryScript},
		Env: []string{"PORT=" + port}, Labels: map[string]string{Label: "registry"},
	}, &container.HostConfig{LogConfig: container.LogConfig{Type: "json-file"}}, nil, nil, "")
	if err != nil {
		return err
	}
	r.id, r.engine = created.ID, engine
	afterRun(func() { _ = engine.ContainerRemove(ctx, r.id, container.RemoveOptions{Force: true}) })
	folders, err := dependencies(root, Everything, Memory, Filesystem)
	if err != nil {
		return err
	}
	if err := errors.Join(r.add(folders...), engine.ContainerStart(ctx, r.id, container.StartOptions{})); err != nil {
		return err
	}
	logs, err := engine.ContainerLogs(ctx, r.id, container.LogsOptions{ShowStdout: true, Follow: true})
	if err != nil {
		return err
	}
	defer logs.Close()
	if _, err := bufio.NewReader(logs).ReadString('\n'); err != nil {
		return fmt.Errorf("the npm registry did not start: %w", err)
	}
	info, err := engine.ContainerInspect(ctx, r.id)
	if err != nil {
		return err
	}
	address := net.JoinHostPort(info.NetworkSettings.Networks["bridge"].IPAddress, port)
	r.URL = "http://" + address
	afterRun(func() {
		installed, _ := engine.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", "mcpops.registry="+address))})
		for _, i := range installed {
			_, _ = engine.ImageRemove(ctx, i.ID, image.RemoveOptions{Force: true})
		}
	})
	return nil
}

// dependencies returns the folders of some packages and of all that they need, as Node would find them.
func dependencies(root fs.FS, names ...string) ([]fs.FS, error) {
	var folders []fs.FS
	seen := map[string]bool{}
	var visit func(from, name string) error
	visit = func(from, name string) error {
		dir := path.Join(from, "node_modules", name)
		data, err := fs.ReadFile(root, dir+"/package.json")
		if err != nil && from != "." {
			return visit(path.Dir(from), name)
		}
		if err != nil || seen[dir] {
			return nil //nolint:nilerr // an optional peer is not installed, and npm names any other that is missing
		}
		seen[dir] = true
		var manifest struct{ Dependencies, PeerDependencies map[string]string }
		folder, err := fs.Sub(root, dir)
		err = errors.Join(err, json.Unmarshal(data, &manifest))
		folders = append(folders, folder)
		for _, needs := range []map[string]string{manifest.Dependencies, manifest.PeerDependencies} {
			for need := range needs {
				err = errors.Join(err, visit(dir, need))
			}
		}
		return err
	}
	for _, name := range names {
		if err := visit(".", name); err != nil {
			return nil, err
		}
	}
	return folders, nil
}

func (r *Registry) add(folders ...fs.FS) error {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, folder := range folders {
		manifest, err := fs.ReadFile(folder, "package.json")
		if err != nil {
			return err
		}
		packed, err := pack(folder)
		name := "packages/" + rand.Text()
		if err := errors.Join(err, addFile(w, name+".tgz", packed), addFile(w, name+".part", manifest), addLink(w, name)); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), r.engine.CopyToContainer(context.Background(), r.id, "/", &archive, container.CopyToContainerOptions{}))
}

// pack makes a package's tarball. npm takes one that is not compressed. Types and source maps would only cost time.
func pack(folder fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "node_modules":
			return fs.SkipDir
		case err != nil || entry.IsDir() || strings.HasSuffix(name, "ts") || strings.HasSuffix(name, ".map"):
			return err
		}
		data, err := fs.ReadFile(folder, name)
		return errors.Join(err, addFile(w, "package/"+name, data))
	})
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func addFile(w *tar.Writer, name string, data []byte) error {
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

// addLink makes a version appear all at once, so that the registry never reads half a manifest.
func addLink(w *tar.Writer, name string) error {
	return w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name + ".json", Linkname: "/" + name + ".part", Mode: 0o777})
}
