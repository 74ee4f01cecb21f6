package deploy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

// bind checks a mount of the host's files. Its links are looked for now on this machine, and by [Rules.CheckOnHost] on another.
func (r *Rules) bind(m engine.MountSpec) error {
	source, err := policy.CleanPath(m.Source)
	if err != nil {
		return policy.Refuse("%v", err)
	}
	// In the engine's short syntax a colon would end the source early.
	if policy.EscapingMount(source, m.Target) || strings.Contains(source[len(filepath.VolumeName(source)):], ":") {
		return NotAllowed("a mount of the host's %s", source)
	}
	folder := r.folderOf(source)
	if folder == "" {
		return policy.Refuse("%s is outside the host's allowBinds folders; use a named volume. The user can allow it with: %s",
			source, r.Target.Command("--allow-bind", source))
	}
	if err := r.neighbours(source, m.ReadOnly); err != nil {
		return err
	}
	// A local socket may lead to another machine, whose folders are not here.
	root, err := filepath.EvalSymlinks(string(folder))
	if err != nil || !r.Target.Host.Endpoint.Local() {
		if r.unseen == nil {
			r.unseen = map[policy.Folder][]string{}
		}
		r.unseen[folder] = append(r.unseen[folder], source)
		return nil
	}
	if err := CheckPrivate(r.Target, filepath.Join(root, strings.TrimPrefix(source, string(folder)))); err != nil {
		return err
	}
	return descend(folder, source, func(name string) (fs.FileMode, error) {
		info, err := os.Lstat(filepath.Join(root, name))
		if err != nil {
			return 0, err
		}
		return info.Mode(), nil
	})
}

// folderOf returns the outermost allowed folder that holds a path: a container could have replaced an inner one.
func (r *Rules) folderOf(source string) (outermost policy.Folder) {
	for _, folder := range append(slices.Clone(r.Target.Host.AllowBinds), r.Folder) {
		if folder != "" && folder.Holds(source) && (outermost == "" || len(folder) < len(outermost)) {
			outermost = folder
		}
	}
	return outermost
}

// neighbours compares a bind with those of other containers. The engine follows links anew at
// each start, so a container that can write above another's folder could lead that one anywhere.
func (r *Rules) neighbours(source string, readOnly bool) error {
	for _, other := range r.others {
		inProject := r.Project != "" && other.Labels[compose.ProjectLabel] == r.Project
		for _, m := range other.Mounts {
			its := policy.OnHost(m.Source)
			above, below := policy.Folder(source).Holds(its), policy.Folder(its).Holds(source)
			if m.Type != "bind" || !above && !below || r.folderOf(its) == "" {
				continue
			}
			err := r.Target.Unprotected(&engine.Container{ID: other.ID, Name: other.Name, Labels: other.Labels})
			if err != nil && (!inProject || !readOnly && above) {
				return fmt.Errorf("%w (it mounts %s)", err, its)
			}
			if its != source && !inProject && (above && !readOnly || below && !m.ReadOnly) {
				return policy.Refuse("%s mounts %s, and whichever of that and %s is outermost could swap the other for a link; mount the same folder, or one beside it",
					other.Name, its, source)
			}
		}
	}
	return nil
}

// CheckPrivate refuses a path on this machine that overlaps the policy, the logins or a socket of an engine.
// The path must be free of links.
func CheckPrivate(t *gate.Target, resolved string) error {
	// Some file systems ignore case.
	if policy.EscapingMount(strings.ToLower(filepath.ToSlash(resolved)), "") {
		return NotAllowed("the use of %s", resolved)
	}
	if private := t.Exposed(resolved); private != "" {
		return policy.Refuse("%s would expose %s; use a folder of its own", resolved, private)
	}
	return nil
}

// descend walks from an allowed folder down to a source, and refuses links and all but files and folders.
func descend(folder policy.Folder, source string, lstat func(string) (fs.FileMode, error)) error {
	var at string
	for name := range strings.SplitSeq(strings.TrimPrefix(source, string(folder)), "/") {
		if name == "" {
			continue
		}
		at = path.Join(at, name)
		switch mode, err := lstat(at); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return fmt.Errorf("cannot check %s for links: %w", source, err)
		case mode&fs.ModeSymlink != 0:
			return policy.Refuse("%s/%s is a link, which could lead out of %[1]s; give the real path", folder, at)
		case mode.IsRegular():
			return nil
		case !mode.IsDir():
			return NotAllowed("a mount of the socket or device %s/%s", folder, at)
		}
	}
	for _, socket := range []string{"docker.sock", "run/docker.sock", ".docker/run/docker.sock", ".docker/desktop/docker.sock", "podman/podman.sock"} {
		if _, err := lstat(path.Join(at, socket)); err == nil {
			return NotAllowed("a mount of %s, which holds %s,", source, socket)
		}
	}
	return nil
}

// CheckOnHost finishes [Rules.Check] for binds on another machine, which takes a container and so a permit.
func (r *Rules) CheckOnHost(ctx context.Context, e *engine.Engine) error {
	for folder, sources := range r.unseen {
		err := e.Browse(ctx, string(folder), func(lstat func(string) (fs.FileMode, error)) error {
			for _, source := range sources {
				if err := descend(folder, source, lstat); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Unchecked returns a note for a dry run, if [Rules.CheckOnHost] would have had work to do.
func (r *Rules) Unchecked() []string {
	if len(r.unseen) == 0 {
		return nil
	}
	return []string{"Links and sockets in the host's folders are looked for only in a real run."}
}
