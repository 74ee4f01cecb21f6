package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	dockercontext "github.com/docker/cli/cli/context"
	"github.com/docker/cli/cli/context/docker"

	"mcpops/backend/engine"
	"mcpops/backend/jsonc"
)

// builtIn is the context that Docker makes of DOCKER_HOST, -H or the standard socket.
const builtIn = "default"

// contexts returns a host for each Docker context. The store's own List is not used,
// since one damaged context would fail all the others.
func (s *Source) contexts(set *Set) []*Host {
	hosts := []*Host{s.context(builtIn)}
	folder := filepath.Join(s.DockerDir, "contexts", "meta")
	s.watched.add(folder)
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		set.Warnings = append(set.Warnings, fmt.Sprintf("the Docker contexts cannot be read: %v", err))
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name(), "meta.json")
		data, err := s.watched.read(path)
		if !entry.IsDir() || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var meta struct{ Name string }
		if err := cmp.Or(err, json.Unmarshal(data, &meta)); err != nil || meta.Name == "" || meta.Name == builtIn {
			set.Warnings = append(set.Warnings, fmt.Sprintf("%s is not a usable Docker context; remove its folder and create the context again", path))
			continue
		}
		s.watched.add(filepath.Join(s.Contexts.GetStorageInfo(meta.Name).TLSPath, docker.DockerEndpoint))
		hosts = append(hosts, s.context(meta.Name))
	}
	return hosts
}

func (s *Source) context(name string) *Host {
	host := &Host{Name: name, IsContext: true}
	host.Endpoint, host.Problem = s.contextEndpoint(name)
	return host
}

func (s *Source) contextEndpoint(name string) (engine.Endpoint, error) {
	meta, err := s.Contexts.GetMetadata(name)
	if err != nil {
		return engine.Endpoint{}, err
	}
	found, err := docker.EndpointFromContext(meta)
	if err != nil {
		return engine.Endpoint{}, err
	}
	endpoint := engine.Endpoint{URL: found.Host, TLS: engine.TLS{SkipVerify: found.SkipTLSVerify}}
	files, err := dockercontext.LoadTLSData(s.Contexts, name, docker.DockerEndpoint)
	if files != nil {
		endpoint.TLS.CA, endpoint.TLS.Cert, endpoint.TLS.Key = string(files.CA), string(files.Cert), string(files.Key)
	}
	return endpoint, err
}

// currentContext follows Docker's order of precedence. It reads Docker's config anew, so
// that `docker context use` reaches a running server.
func (s *Source) currentContext() string {
	if s.Named == "" && os.Getenv("DOCKER_HOST") != "" {
		return builtIn
	}
	var file struct {
		CurrentContext string `json:"currentContext"`
	}
	// Docker has already warned of a config that it cannot read, and goes on without it.
	if data, err := s.watched.read(filepath.Join(s.DockerDir, "config.json")); err == nil {
		if doc, err := jsonc.Parse(data); err == nil {
			_ = doc.Decode(&file)
		}
	}
	return cmp.Or(s.Named, os.Getenv("DOCKER_CONTEXT"), file.CurrentContext, builtIn)
}
