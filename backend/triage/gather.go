package triage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
)

// How much of a log is read. A failure's cause may lie far back, under noise; a container that
// runs is judged by its last hour, and briefly when it is one of a whole host.
const (
	failedLines, runningLines, glanceLines = 50_000, 5_000, 300
	recent                                 = time.Hour
	// longAgo is when a failure stops being news of a host.
	longAgo    = 7 * 24 * time.Hour
	logReaders = 16
)

// scene is what a host's containers have in common.
type scene struct {
	target *gate.Target
	info   engine.Info
	list   []engine.Summary
	events []engine.Event
	// noEvents is set where a proxy in front of the engine forbids them.
	noEvents error
}

func survey(ctx context.Context, t *gate.Target) (*scene, error) {
	s := &scene{target: t}
	var group errgroup.Group
	group.Go(func() (err error) {
		s.list, err = t.Reader.List(ctx, engine.Filter{})
		return err
	})
	group.Go(func() error {
		if s.info, s.noEvents = t.Reader.Info(ctx); s.noEvents != nil {
			s.info.Now = time.Now()
		} else {
			s.events, s.noEvents = t.Reader.History(ctx, s.info.Now)
		}
		return nil
	})
	return s, group.Wait()
}

// gather returns the facts of the subjects. The others are the rest of their projects.
func (s *scene) gather(ctx context.Context, subjects, others []*engine.Container, glance bool) []*Facts {
	projects := map[string][]*engine.Container{}
	for _, c := range slices.Concat(subjects, others) {
		if project := c.Labels[compose.ProjectLabel]; project != "" {
			projects[project] = append(projects[project], c)
		}
	}
	events := map[string][]engine.Event{}
	for _, e := range s.events {
		events[e.ID] = append(events[e.ID], e)
	}
	all := make([]*Facts, len(subjects))
	slots := make(chan struct{}, logReaders)
	var group sync.WaitGroup
	for i, c := range subjects {
		f := &Facts{Container: c, Now: s.info.Now, Events: events[c.ID], Neighbours: s.list}
		f.Siblings = slices.DeleteFunc(slices.Clone(projects[c.Labels[compose.ProjectLabel]]), func(other *engine.Container) bool { return other == c })
		all[i] = f
		group.Go(func() {
			// The engine samples once a second for everyone who waits, so these do not queue.
			var measuring sync.WaitGroup
			var noUsage error
			measuring.Go(func() { f.Usage, noUsage = s.usage(ctx, c) })
			slots <- struct{}{}
			noLog := s.readLog(ctx, f, glance)
			<-slots
			measuring.Wait()
			for what, err := range map[string]error{"log": noLog, "stats": noUsage, "events": s.noEvents} {
				if err != nil && !engine.IsNotFound(err) {
					f.Gaps = append(f.Gaps, "its "+what+" could not be read: "+err.Error())
				}
			}
			slices.Sort(f.Gaps)
		})
	}
	group.Wait()
	return all
}

func (s *scene) usage(ctx context.Context, c *engine.Container) (*engine.Stats, error) {
	if c.State.Status != "running" || c.Limits.Memory == 0 && c.Limits.PIDs == 0 {
		return nil, nil
	}
	usage, err := s.target.Reader.Usage(ctx, c.ID)
	if errors.Is(err, engine.ErrNotRunning) {
		return nil, nil
	}
	return &usage, err
}

func (s *scene) readLog(ctx context.Context, f *Facts, glance bool) error {
	window := logs.Window{Tail: failedLines}
	switch {
	case f.looping():
		// The run that has just begun may not have come to its error yet.
		window.Since = f.Now.Add(-2 * recent)
	case f.failing() && (!glance || !f.failedLongAgo()) && f.State.Error == "":
		window.Since = f.State.StartedAt.Add(-time.Second)
	case f.is("running"):
		window.Since = slices.MaxFunc([]time.Time{f.State.StartedAt.Add(-time.Second), f.Now.Add(-recent)}, time.Time.Compare)
		if !f.unhealthy() {
			window.Tail = map[bool]int{false: runningLines, true: glanceLines}[glance]
		}
	default:
		return nil
	}
	digest, err := logs.Summarise(ctx, containers.LogSource(s.target, f.Container), window, nil)
	if f.Log = digest.Groups; len(f.logged(execFailure)) > 0 {
		f.HostArch = s.info.Arch
		f.ImageArch, _ = s.target.Reader.ImageArch(ctx, f.ImageID) // The finding then says that it cannot tell.
	}
	return err
}

func (f *Facts) failedLongAgo() bool {
	last := slices.MaxFunc([]time.Time{f.State.FinishedAt, f.Created}, time.Time.Compare)
	return !f.State.Live() && f.Now.Sub(last) > longAgo
}
