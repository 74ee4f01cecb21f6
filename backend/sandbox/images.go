package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	cerrdefs "github.com/containerd/errdefs"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/state"
)

// packageRepository is in no registry, and is never pulled.
const packageRepository = "localhost/mcpops-npm"

// sharedRef names an image that an earlier release installed for all users of an engine.
// Such an image is used if it is there, but never removed, since nothing says who else needs it.
func sharedRef(file *config.File, s config.Server, p npmPackage) string {
	return packageRepository + ":" + digest(s.Image, p.Name, p.Version, p.OrProgram, file.NPM.Registry)
}

// packageRef names the image that holds a server's package. Nobody else uses that name, so the config
// file alone says whether it is needed. The host is in it because two hosts may be one engine.
func (o *owner) packageRef(host string, file *config.File, s config.Server, p npmPackage) string {
	return sharedRef(file, s, p) + "-" + digest(o.id, host)
}

// builtImage is the record of an image that was built for a package. With these, a sweep dials no host to look for them.
type builtImage struct {
	// Owner tells apart machines that share the state folder.
	Owner string `json:"owner"`
	Host  string `json:"host"`
	// Ref is the image's name, or its id once a newer version has taken the name.
	Ref string `json:"ref"`
}

func (b builtImage) replaced() bool { return !strings.HasPrefix(b.Ref, packageRepository) }

func (o *owner) recordFile(b builtImage) string {
	return o.path(imagesFolder, digest(b.Owner, b.Host, b.Ref)+".json")
}

func (o *owner) record(b builtImage) error {
	return state.Replace(o.recordFile(b), func([]byte) ([]byte, error) { return json.Marshal(b) })
}

func (o *owner) builtImages() (list []builtImage) {
	entries, _ := os.ReadDir(o.path(imagesFolder)) // It is missing until a container is started.
	for _, entry := range entries {
		var b builtImage
		if data, _ := os.ReadFile(o.path(imagesFolder, entry.Name())); json.Unmarshal(data, &b) == nil {
			list = append(list, b)
		}
	}
	return list
}

// needs reports whether a server runs from an image. One that is disabled counts, and one that names no host may run on any.
func (o *owner) needs(file *config.File, b builtImage) bool {
	for _, s := range file.Servers {
		s = s.WithDefaults()
		p, isPackage := findPackage(s)
		if isPackage && (s.Host == "" || s.Host == b.Host) && o.packageRef(b.Host, file, s, p) == b.Ref {
			return true
		}
	}
	return false
}

// PruneImages removes the images that were built for packages which no server uses any more.
// It leaves those that a container uses, and goes on past a host that fails.
func (r *Runtime) PruneImages(ctx context.Context) (removed []Removed, _ error) {
	// The records are read before the config, which therefore has the server of even the newest.
	built := r.owner.builtImages()
	if len(built) == 0 {
		return nil, nil
	}
	set, err := r.source.Load()
	// A config file that is missing may only be out of reach.
	if err = errors.Join(err, r.owner.identify()); err != nil || set.Config.Path() == "" {
		return nil, err
	}
	served, failed := hosts.Names(set.Served()), map[string]error{}
	for _, b := range built {
		if b.Owner != r.owner.id || !slices.Contains(served, b.Host) || failed[b.Host] != nil || r.owner.needs(set.Config, b) {
			continue
		}
		reason := "no server uses this image"
		if b.replaced() {
			reason = "a newer version has replaced this image"
		}
		if gone, err := r.removeImage(ctx, b); err != nil {
			failed[b.Host] = fmt.Errorf("cannot remove the image %s: %w", b.Ref, err)
		} else if gone {
			removed = append(removed, Removed{Host: b.Host, Image: b.Ref, Reason: reason})
		}
	}
	return removed, joinByHost(failed)
}

// removeImage keeps the record of an image that is in use or being installed, for the next sweep.
func (r *Runtime) removeImage(ctx context.Context, b builtImage) (gone bool, _ error) {
	turn, err := r.owner.state.Claim(r.owner.turnFile("install", b.Ref))
	if errors.Is(err, state.ErrClaimed) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer turn.Release()
	at, err := r.reach(ctx, b.Host)
	if err != nil {
		return false, err
	}
	images, err := at.Images(ctx)
	if err != nil {
		return false, err
	}
	// Removing by id would take along a name that the user has given the image.
	ours := slices.ContainsFunc(images, func(image engine.StoredImage) bool {
		return slices.Contains(image.Tags, b.Ref) || image.ID == b.Ref && len(image.Tags) == 0
	})
	if ours {
		if err := at.RemoveImage(ctx, b.Ref); cerrdefs.IsConflict(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	_ = os.Remove(r.owner.recordFile(b)) // One that stays is dropped by the next sweep.
	return ours, nil
}
