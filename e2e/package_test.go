package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// quickBuild is what .ci/run gives every build, so that the image's builds find them in the cache.
const quickBuild = "'-gcflags=all=-N -l -dwarf=false'"

// extensionMetadata is the part of metadata.json that names files.
type extensionMetadata struct {
	Icon string
	UI   map[string]struct{ Root, Src string }
	Host struct {
		Binaries []map[string][]struct{ Path string }
	}
}

// TestImage runs alone: the engine locks a container while files are copied into it, which here
// takes minutes, and any other test that inspects every container would wait.
func TestImage(t *testing.T) {
	u := harness.NewUser(t)
	ref := buildImage(t, u)
	built, err := harness.Engine(t).ImageInspect(t.Context(), ref)
	assert.NilError(t, err)
	files := imageFiles(t, ref)

	t.Run("has the labels that Desktop requires", func(t *testing.T) {
		for _, label := range []string{
			"org.opencontainers.image.title", "org.opencontainers.image.description", "org.opencontainers.image.vendor",
			"com.docker.desktop.extension.api.version", "com.docker.extension.screenshots",
			"com.docker.extension.detailed-description", "com.docker.extension.changelog",
		} {
			assert.Check(t, built.Config.Labels[label] != "", label)
		}
		assert.Equal(t, built.Config.Labels["com.docker.desktop.extension.icon"], "https://example.com/icon.svg")
		assert.Equal(t, built.Config.Labels["com.docker.extension.publisher-url"], "https://example.com")
	})

	t.Run("has every path of its metadata", func(t *testing.T) {
		metadata := harness.JSON[extensionMetadata](t, string(files["/metadata.json"]))
		harness.Has(t, string(files[path.Join("/", metadata.Icon)]), "<svg")
		tab := metadata.UI["dashboard-tab"]
		page := files[path.Join(tab.Root, tab.Src)]
		harness.Has(t, string(page), "<script")

		assert.Equal(t, len(metadata.Host.Binaries), 1)
		for _, system := range []string{"linux", "darwin", "windows"} {
			assert.Equal(t, len(metadata.Host.Binaries[0][system]), 1, system)
			binary := files[metadata.Host.Binaries[0][system][0].Path]
			info, err := buildinfo.Read(bytes.NewReader(binary))
			assert.NilError(t, err, system)
			assert.Check(t, slices.Contains(info.Settings, debug.BuildSetting{Key: "GOOS", Value: system}), info.Settings)
			assert.Check(t, slices.Contains(info.Settings, debug.BuildSetting{Key: "GOARCH", Value: built.Architecture}), info.Settings)
			assert.Check(t, bytes.Contains(binary, page), "the %s binary lacks the page", system)
		}
	})

	t.Run("serves MCP, and keeps its state in a volume", func(t *testing.T) {
		web := harness.Container(t, harness.Spec{Name: "web"})
		volume := harness.Name(t, "state")
		t.Cleanup(func() { _ = harness.Engine(t).VolumeRemove(context.Background(), volume, true) })
		run := []string{
			"run", "--rm", "-i", "--network", "none", "--label", harness.Label,
			"-v", engineSocket(t) + ":/var/run/docker.sock", "-v", volume + ":/root/.docker", ref,
		}
		harness.Has(t, u.Docker(append(run, "version")...), harness.Version)

		assistant := u.Connect(harness.Client{}, "docker", run...).For(t)
		assistant.OK("docker_restart", harness.Args{"container": web.Name})
		u.Docker(append(run, "host", "set", "default", "--protect", web.Name)...)
		harness.Has(t, assistant.Fails("docker_stop", harness.Args{"container": web.Name}), "protected")
		assert.NilError(t, assistant.Close())

		harness.InOrder(t, u.Docker(append(run, "audit")...), "docker_restart", "docker_stop")
		assert.Equal(t, web.Status(), "running")
	})
}

// engineSocket is the socket's path as the engine sees it, which in a virtual machine is not ours.
func engineSocket(t *testing.T) string {
	t.Helper()
	info, err := harness.Engine(t).Info(t.Context())
	assert.NilError(t, err)
	if name, _ := os.Hostname(); name != info.Name {
		return "/var/run/docker.sock"
	}
	return harness.Engine(t).Socket
}

// buildImage builds the repository's Dockerfile, and removes the image when the test ends.
func buildImage(t *testing.T, u *harness.User) string {
	t.Helper()
	docker := buildKitCLI(t, u)
	ref := temporaryImage(t, "extension")
	args := []string{"build", "--progress", "plain", "--tag", ref}
	values := []string{
		"VERSION=" + harness.Version, "GOFLAGS=" + quickBuild,
		"ICON_URL=https://example.com/icon.svg", "PUBLISHER_URL=https://example.com",
	}
	if node := harness.Node.Ref(t); node != harness.Node.Public {
		values = append(values,
			"NODE_IMAGE="+standIn(t, node, "npm"),
			"GO_IMAGE="+standIn(t, harness.Busybox.Ref(t), "go",
				"ENV PATH=/usr/local/go/bin:/bin GOMODCACHE=/cache/modules GOCACHE=/cache/build GOPROXY=off"))
	}
	for _, value := range values {
		args = append(args, "--build-arg", value)
	}
	cmd := u.Command(docker, append(args, ".")...)
	cmd.Dir = ".."
	out, err := cmd.CombinedOutput()
	assert.NilError(t, err, string(out))
	return ref
}

// buildKitCLI returns a docker that builds with BuildKit: through the buildx plugin, or by itself as 20.10 does.
func buildKitCLI(t *testing.T, u *harness.User) string {
	t.Helper()
	u.Env = append(u.Env, "DOCKER_BUILDKIT=1")
	// Desktop keeps buildx among the user's own plugins.
	if own, err := exec.LookPath(os.ExpandEnv("$HOME/.docker/cli-plugins/docker-buildx")); err == nil {
		assert.NilError(t, os.Symlink(own, filepath.Join(filepath.Dir(u.Plugin), "docker-buildx")))
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		docker := filepath.Join(dir, "docker")
		if help, _ := u.Command(docker, "build", "--help").Output(); bytes.Contains(help, []byte("--secret")) {
			return docker
		}
	}
	harness.Skip(t, "docker buildx is not installed")
	return ""
}

func temporaryImage(t *testing.T, name string) string {
	t.Helper()
	ref := harness.Label + "/" + harness.Name(t, name)
	t.Cleanup(func() {
		_, _ = harness.Engine(t).ImageRemove(context.Background(), ref, image.RemoveOptions{Force: true, PruneChildren: true})
	})
	return ref
}

// standIn makes an image of base and the archive that a script in testdata/standin writes.
func standIn(t *testing.T, base, name string, changes ...string) string {
	t.Helper()
	engine := harness.Engine(t)
	box := createdFrom(t, base)
	var stderr strings.Builder
	script := exec.CommandContext(t.Context(), "sh", "e2e/testdata/standin/"+name+".sh")
	script.Dir, script.Env, script.Stderr = "..", append(os.Environ(), "GOFLAGS="+quickBuild), &stderr
	archive, err := script.StdoutPipe()
	assert.NilError(t, err)
	assert.NilError(t, script.Start())
	err = engine.CopyToContainer(t.Context(), box, "/", archive, container.CopyToContainerOptions{})
	assert.NilError(t, errors.Join(err, script.Wait()), &stderr)

	ref := temporaryImage(t, name)
	_, err = engine.ContainerCommit(t.Context(), box, container.CommitOptions{Reference: ref, Changes: changes})
	assert.NilError(t, err)
	return ref
}

// createdFrom returns the id of an unstarted container.
func createdFrom(t *testing.T, ref string) string {
	t.Helper()
	return harness.Container(t, harness.Spec{Created: true, Edit: func(c *container.Config, _ *container.HostConfig) { c.Image = ref }}).ID
}

// imageFiles reads an image's files by their absolute paths. Those that Desktop runs must be executable.
func imageFiles(t *testing.T, ref string) map[string][]byte {
	t.Helper()
	export, err := harness.Engine(t).ContainerExport(t.Context(), createdFrom(t, ref))
	assert.NilError(t, err)
	defer export.Close()
	files := map[string][]byte{}
	for archive := tar.NewReader(export); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		assert.NilError(t, err)
		assert.Check(t, !strings.HasPrefix(header.Name, "host/") || header.Mode&0o111 == 0o111, header.Name)
		files["/"+header.Name], err = io.ReadAll(archive)
		assert.NilError(t, err)
	}
}
