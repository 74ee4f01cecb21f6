package resources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
)

func (q query) images(ctx context.Context) (l listing, err error) {
	images, err := q.target.Reader.Images(ctx)
	if err != nil {
		return l, err
	}
	hosted, err := imageHolders(ctx, q.target, images)
	if err != nil {
		return l, err
	}
	q.holders = append(q.holders, hosted...)
	images = slices.DeleteFunc(images, func(i engine.StoredImage) bool {
		isID := len(q.part) >= 4 && strings.HasPrefix(strings.TrimPrefix(i.ID, "sha256:"), strings.TrimPrefix(q.part, "sha256:"))
		return !isID && !q.matches(imageNames(i)...)
	})
	slices.SortStableFunc(images, func(a, b engine.StoredImage) int { return cmp.Compare(b.Size, a.Size) })
	own := map[string]int64{}
	if slices.ContainsFunc(images, func(i engine.StoredImage) bool { return !slices.ContainsFunc(q.holders, i.UsedBy) }) {
		usage, err := q.target.Reader.DiskUsage(ctx, engine.DiskImages)
		if err != nil {
			l.notes = append(l.notes, "shared layers could not be measured: "+err.Error())
		}
		for _, i := range usage.Images {
			if i.Shared != engine.UnknownSize {
				own[i.ID] = i.Own()
			}
		}
	}
	var idle, total int64
	for _, i := range images {
		users, reclaimable := q.users(i.UsedBy), ""
		if users == unused {
			idle, reclaimable = idle+1, size(engine.UnknownSize)
			if bytes, measured := own[i.ID]; measured {
				total, reclaimable = total+bytes, size(bytes)
			}
		}
		l.rows = append(l.rows, []string{some(imageNames(i)), engine.ShortID(i.ID), date(i.Created), size(i.Size), reclaimable, users})
	}
	if idle > 0 && len(own) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("%d of %d unused; removing them frees at least %s, as shared layers are not counted", idle, len(images), size(total)))
	}
	return l, nil
}

func imageNames(i engine.StoredImage) []string {
	switch {
	case len(i.Tags) > 0:
		return i.Tags
	case len(i.Digests) > 0:
		return []string{containers.Image(i.Digests[0])}
	}
	return []string{"<dangling>"}
}

func (q query) volumes(ctx context.Context) (l listing, err error) {
	volumes, err := q.target.Reader.Volumes(ctx)
	if volumes = slices.DeleteFunc(volumes, func(v engine.StoredVolume) bool { return !q.matches(v.Name) }); err != nil || len(volumes) == 0 {
		return l, err
	}
	usage, unmeasured := q.target.Reader.DiskUsage(ctx, engine.DiskVolumes)
	sizes := map[string]int64{}
	for _, v := range usage.Volumes {
		sizes[v.Name] = v.Size
	}
	for i, v := range volumes {
		if bytes, measured := sizes[v.Name]; measured {
			volumes[i].Size = bytes
		}
	}
	slices.SortFunc(volumes, func(a, b engine.StoredVolume) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), strings.Compare(a.Name, b.Name))
	})
	var idle, total int64
	for _, v := range volumes {
		users := q.users(v.UsedBy)
		if users == unused {
			idle, total = idle+1, total+max(v.Size, 0)
		}
		driver := v.Driver
		if driver == "local" {
			driver = ""
		}
		l.rows = append(l.rows, []string{v.Name, driver, date(v.Created), size(v.Size), v.Labels[compose.ProjectLabel], users})
	}
	if unmeasured != nil {
		l.notes = append(l.notes, "sizes could not be measured: "+unmeasured.Error())
	} else if idle > 0 {
		l.notes = append(l.notes, fmt.Sprintf("%d of %d unused; removing them frees %s, and loses their data", idle, len(volumes), size(total)))
	}
	return l, nil
}

func (q query) networks(ctx context.Context) (l listing, err error) {
	networks, err := q.target.Reader.Networks(ctx)
	slices.SortFunc(networks, func(a, b engine.StoredNetwork) int { return strings.Compare(a.Name, b.Name) })
	for _, n := range networks {
		if !q.matches(n.Name) {
			continue
		}
		users := q.users(n.UsedBy)
		if users == unused && n.Builtin {
			users = "none (built in)"
		}
		l.rows = append(l.rows, []string{n.Name, n.Driver, strings.Join(n.Subnets, ","), n.Labels[compose.ProjectLabel], users})
	}
	return l, err
}

// projects include those of which only volumes or networks are left.
func (q query) projects(ctx context.Context) (l listing, err error) {
	volumes, err := q.target.Reader.Volumes(ctx)
	if err != nil {
		return l, err
	}
	networks, err := q.target.Reader.Networks(ctx)
	if err != nil {
		return l, err
	}
	type project struct {
		running, containers         int
		services, volumes, networks []string
		folder                      string
	}
	projects := map[string]*project{}
	of := func(labels map[string]string) *project {
		name := labels[compose.ProjectLabel]
		projects[name] = cmp.Or(projects[name], &project{})
		return projects[name]
	}
	for _, h := range q.holders {
		p, service := of(h.Labels), cmp.Or(h.Labels[compose.ServiceLabel], h.Name)
		if h.State == "running" {
			p.running++
		} else {
			service += " (" + h.State + ")"
		}
		p.containers, p.services, p.folder = p.containers+1, append(p.services, service), cmp.Or(p.folder, h.Labels[compose.FolderLabel])
	}
	for _, v := range volumes {
		p := of(v.Labels)
		p.volumes = append(p.volumes, v.Name)
	}
	for _, n := range networks {
		p := of(n.Labels)
		p.networks = append(p.networks, n.Name)
	}
	sorted := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		if p := projects[name]; name != "" && q.matches(name) {
			l.rows = append(l.rows, []string{
				name, fmt.Sprintf("%d/%d", p.running, p.containers), strings.Join(sorted(p.services), ","), some(sorted(p.volumes)), some(sorted(p.networks)), p.folder,
			})
		}
	}
	return l, nil
}

// date leaves out the epoch, which reproducible builds give as their time.
func date(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return t.Format(time.DateOnly)
}
