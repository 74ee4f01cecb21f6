package triage

import (
	"context"
	"errors"
	"fmt"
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
	failedLines, runningLines, glanceLines = 50_000, 20_000, 300
	recent                                 = time.Hour
	// longAgo is when a failure stops being news of a host.
	longAgo    = 7 * 24 * time.Hour
	logReaders = 32
	// patience bounds the reading of a host's logs and stats. What is unread by then is reported as such.
	patience = 20 * time.Second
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
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	events := map[string][]engine.Event{}
	for _, e := range s.events {
		events[e.ID] = append(events[e.ID], e)
	}
	var all []*Facts
	projects := map[string][]*Facts{}
	for _, c := range slices.Concat(subjects, others) {
		f := &Facts{Container: c, Now: s.info.Now, Events: events[c.ID], Neighbours: s.list}
		if len(s.events) > 0 {
			f.Remembered = s.events[0].Time
		}
		if all = append(all, f); c.Labels[compose.ProjectLabel] != "" {
			projects[c.Labels[compose.ProjectLabel]] = append(projects[c.Labels[compose.ProjectLabel]], f)
		}
	}
	for _, f := range all {
		f.Siblings = projects[f.Labels[compose.ProjectLabel]]
	}
	all = all[:len(subjects)]
	slots := make(chan struct{}, logReaders)
	var group sync.WaitGroup
	for _, f := range all {
		group.Go(func() {
			// The engine samples once a second for everyone who waits, so these do not queue.
			var measuring sync.WaitGroup
			var noUsage error
			measuring.Go(func() { f.Usage, noUsage = s.usage(ctx, f.Container) })
			slots <- struct{}{}
			noLog := s.readLog(ctx, f, glance)
			<-slots
			measuring.Wait()
			for what, err := range map[string]error{"log": noLog, "stats": noUsage, "events": s.noEvents} {
				if errors.Is(err, context.DeadlineExceeded) {
					err = fmt.Errorf("it took over %s", patience)
				}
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
	if err != nil {
		return nil, err
	}
	return &usage, nil
}

func (s *scene) readLog(ctx context.Context, f *Facts, glance bool) error {
	window := logs.Window{Tail: failedLines}
	switch {
	case f.looping():
		// The run that has just begun may not have come to its error yet.
		window.Since = f.Now.Add(-2 * recent)
	case f.State.Error == "" && f.failing() && (!glance || !f.failedLongAgo()), !glance && f.is("exited") && !f.failing() && !f.stoppedOnPurpose():
		window.Since = f.logStart()
	case f.is("running"):
		window.Since = slices.MaxFunc([]time.Time{f.logStart(), f.Now.Add(-recent)}, time.Time.Compare)
		if !f.unhealthy() {
			window.Tail = map[bool]int{false: runningLines, true: glanceLines}[glance]
		}
	default:
		return nil
	}
	digest, err := logs.Summarise(ctx, containers.LogSource(s.target, f.Container), window, nil)
	if f.LogRead = err == nil; digest.Partial {
		f.LogTail = window.Tail
	}
	if f.Log = digest.Groups; len(f.logged(execFailure)) > 0 {
		f.HostArch = s.info.Arch
		f.ImageArch, _ = s.target.Reader.ImageArch(ctx, f.ImageID) // The finding then says that it cannot tell.
	}
	return err
}

func (f *Facts) logStart() time.Time {
	var deaths []time.Time
	for _, e := range f.Events {
		if e.Action == "die" {
			deaths = append(deaths, e.Time)
		}
	}
	return f.State.LogStart(deaths)
}

func (f *Facts) failedLongAgo() bool {
	last := slices.MaxFunc([]time.Time{f.State.FinishedAt, f.Created}, time.Time.Compare)
	return !f.State.Live() && f.Now.Sub(last) > longAgo
}
