package sandbox

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/secrets"
)

// forgetAfter is how long a host with none of our containers is still swept.
const forgetAfter = 24 * time.Hour

// Removed is a container or an image that a sweep removed. Server is "" for an image, and for a container that was installing one.
type Removed struct{ Host, Server, Container, Image, Reason string }

// Stop removes a server's containers, those of other connections too. It looks on every host that was used,
// since the server may have moved, but fails only for the one in its definition. The others are the sweep's business.
func (r *Runtime) Stop(ctx context.Context, name string, server config.Server) error {
	set, err := r.source.Load()
	if err != nil {
		return err
	}
	names, host := r.usable(set), HostOf(set, server)
	if !slices.Contains(names, host) && slices.Contains(r.owner.hosts(), host) {
		names = append(names, host) // For the error, which says why it cannot be dialled.
	}
	found := r.survey(ctx, names)
	_, err = discard(ctx, found.of(name))
	_ = os.Remove(r.owner.exitFile(name))
	return errors.Join(found.failed[host], err)
}

// Sweep removes the containers and images that nothing needs, the logs of deleted servers, and what killed edits have left.
// It goes on past a host that fails.
func (r *Runtime) Sweep(ctx context.Context) ([]Removed, error) {
	set, err := r.source.Load()
	if err != nil {
		return nil, err
	}
	r.source.State.Tidy(r.source.Path)
	_ = secrets.Tidy(r.source.State, set.Config) // A start or an edit reports what is wrong with the file.
	found := r.survey(ctx, r.usable(set))
	// A server may have been added, and started, in the meantime.
	if set, err = r.source.Load(); err != nil {
		return nil, err
	}
	reasons := map[string]string{}
	gone, err := discard(ctx, slices.DeleteFunc(found.containers, func(c owned) bool {
		reasons[c.ID] = r.unneeded(c, set.Config)
		return reasons[c.ID] == ""
	}))
	var removed []Removed
	for _, c := range gone {
		removed = append(removed, Removed{Host: c.at.host.Name, Server: c.server(), Container: c.Name, Reason: reasons[c.ID]})
	}
	r.owner.tidy(set.Config, found.empty)
	images, imagesErr := r.PruneImages(ctx)
	return append(removed, images...), errors.Join(joinByHost(found.failed), err, imagesErr)
}

// unneeded says why a container can go, or returns "".
func (r *Runtime) unneeded(c owned, file *config.File) string {
	process := c.Labels[processLabel]
	if !c.lasting() || c.State == "created" {
		switch {
		case process == r.owner.process && !c.lasting() && !r.holds(c.Name):
			return "its connection has ended"
		case !r.owner.isAlive(process):
			return "its process has ended"
		}
		return ""
	}
	switch server, defined := file.Servers[c.server()]; {
	case file.Path() == "": // A file that is missing may only be out of reach.
		return ""
	case !defined:
		return "its server was deleted"
	case server.Disabled:
		return "its server is disabled"
	case !server.KeepRunning:
		return "its server no longer keeps running"
	case server.Host != "" && server.Host != c.Labels[hostLabel]:
		return "its server has moved to " + server.Host
	case c.Labels[definitionLabel] != r.owner.definition(server):
		return "its server has changed"
	}
	return ""
}

// tidy removes the files that nothing needs.
func (o *owner) tidy(file *config.File, emptyHosts []string) {
	for _, host := range emptyHosts {
		if info, err := os.Stat(o.hostFile(host)); err == nil && time.Since(info.ModTime()) > forgetAfter {
			_ = os.Remove(o.hostFile(host))
		}
	}
	for _, folder := range []string{liveFolder, locksFolder} {
		claims, _ := os.ReadDir(o.path(folder))
		for _, claim := range claims {
			o.state.Claimed(o.path(folder, claim.Name())) // For its clearing of those whose holder has died.
		}
	}
	logs, _ := os.ReadDir(o.path(logsFolder))
	for _, log := range logs {
		server, _, _ := strings.Cut(log.Name(), ".")
		if _, defined := file.Servers[server]; !defined && file.Path() != "" {
			o.removeLog(server)
		}
	}
}
