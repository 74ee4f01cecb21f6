package triage

import (
	"cmp"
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
	// wholeHost is set if the report is on every container.
	wholeHost bool
	info      engine.Info
	list      []engine.Summary
	events    []engine.Event
	// noEvents is set where a proxy in front of the engine forbids them.
	noEvents error
	// remembered returns the time of the engine's oldest event. That takes the whole history, which few reports need.
	remembered func() (time.Time, error)
	logSlots   chan struct{}
}

// gather returns the facts of the containers that a selector names, or of all.
func gather(ctx context.Context, t *gate.Target, selector containers.Selector) ([]*Facts, error) {
	s := &scene{target: t, wholeHost: selector == containers.Selector{}, logSlots: make(chan struct{}, logReaders)}
	group, surveying := errgroup.WithContext(ctx)
	group.Go(func() error {
		s.readEvents(surveying)
		return nil
	})
	var subjects, siblings []*engine.Container
	group.Go(func() (err error) {
		subjects, siblings, err = s.inspect(surveying, selector)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	facts := s.relate(slices.Concat(subjects, siblings))[:len(subjects)]

	patiently, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.remembered = sync.OnceValues(func() (time.Time, error) { return s.oldestEvent(patiently) })
	var reading sync.WaitGroup
	for _, f := range facts {
		reading.Go(func() { s.complete(patiently, f) })
	}
	reading.Wait()
	return facts, ctx.Err()
}

// readEvents reads the engine's clock, and then its events. Most of those are health checks, which are not asked for.
func (s *scene) readEvents(ctx context.Context) {
	if s.info, s.noEvents = s.target.Reader.Info(ctx); s.noEvents != nil {
		s.info.Now = time.Now()
		return
	}
	s.events, s.noEvents = s.target.Reader.History(ctx, s.info.Now, engine.RunActions()...)
}

func (s *scene) oldestEvent(ctx context.Context) (time.Time, error) {
	history, err := s.target.Reader.History(ctx, s.info.Now)
	if len(history) == 0 {
		return time.Time{}, err
	}
	return history[0].Time, err
}

// inspect lists the host's containers, and returns those of the report and, for a single one, the rest of its project.
func (s *scene) inspect(ctx context.Context, selector containers.Selector) (subjects, siblings []*engine.Container, err error) {
	var group errgroup.Group
	if !s.wholeHost {
		group.Go(func() (err error) {
			subjects, err = containers.Select(ctx, s.target, selector)
			return err
		})
	}
	s.list, err = s.target.Reader.List(ctx, engine.Filter{})
	switch err = cmp.Or(group.Wait(), err); {
	case err != nil:
	case s.wholeHost:
		subjects, err = containers.Details(ctx, s.target, s.list)
	case selector.Container != "":
		c, project := subjects[0], subjects[0].Labels[compose.ProjectLabel]
		siblings, err = containers.Details(ctx, s.target, slices.DeleteFunc(slices.Clone(s.list), func(other engine.Summary) bool {
			return project == "" || other.ID == c.ID || other.Labels[compose.ProjectLabel] != project
		}))
	}
	return subjects, siblings, err
}

// relate returns the facts that take no more reading, in the order of the containers.
func (s *scene) relate(all []*engine.Container) []*Facts {
	facts := make([]*Facts, len(all))
	projects := map[string][]*Facts{}
	for i, c := range all {
		facts[i] = &Facts{Container: c, Now: s.info.Now, Runs: engine.RunsOf(c, s.events), Neighbours: s.list}
		if project := c.Labels[compose.ProjectLabel]; project != "" {
			projects[project] = append(projects[project], facts[i])
		}
	}
	for _, f := range facts {
		f.Siblings = projects[f.Labels[compose.ProjectLabel]]
	}
	return facts
}

// complete reads what else the rules need of a container, and notes what could not be read.
func (s *scene) complete(ctx context.Context, f *Facts) {
	var group sync.WaitGroup
	var noLog, noUsage error
	noEvents := s.noEvents
	// The engine samples once a second for everyone who waits, so these do not queue.
	group.Go(func() { f.Usage, noUsage = s.usage(ctx, f.Container) })
	group.Go(func() { noLog = s.readLog(ctx, f) })
	if noEvents == nil && f.is("running") && f.Limits.Memory > 0 {
		f.Remembered, noEvents = s.remembered()
	}
	group.Wait()
	f.noteGap("events", noEvents)
	f.noteGap("log", noLog)
	f.noteGap("stats", noUsage)
}

func (f *Facts) noteGap(what string, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it took over %s", patience)
	}
	if err != nil && !engine.IsNotFound(err) {
		f.Gaps = append(f.Gaps, "its "+what+" could not be read: "+err.Error())
	}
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

func (s *scene) readLog(ctx context.Context, f *Facts) error {
	window, wanted := s.logWindow(f)
	if !wanted {
		return nil
	}
	s.logSlots <- struct{}{}
	defer func() { <-s.logSlots }()
	digest, err := logs.Summarise(ctx, containers.LogSource(s.target, f.Container), window, nil)
	f.Log, f.LogRead = digest.Groups, err == nil
	if digest.Partial {
		f.LogTail = window.Tail
	}
	if len(f.logged(execFailure)) > 0 {
		f.HostArch = s.info.Arch
		f.ImageArch, _ = s.target.Reader.ImageArch(ctx, f.ImageID) // The finding then says that it cannot tell.
	}
	return err
}

// logWindow returns the part of a container's log that the rules need, if they need any.
func (s *scene) logWindow(f *Facts) (_ logs.Window, wanted bool) {
	thisRun := f.State.LogStart(f.Runs.Ends())
	lately := later(thisRun, f.Now.Add(-recent))
	switch {
	case f.looping():
		// The run that has just begun may not have come to its error yet.
		return logs.Window{Tail: failedLines, Since: f.Now.Add(-2 * recent)}, true
	case f.failing():
		// One that could not start has logged nothing.
		return logs.Window{Tail: failedLines, Since: thisRun}, f.State.Error == "" && (!s.wholeHost || !f.failedLongAgo())
	case f.is("exited"):
		return logs.Window{Tail: failedLines, Since: thisRun}, !s.wholeHost && !f.stoppedOnPurpose()
	case f.unhealthy():
		return logs.Window{Tail: failedLines, Since: lately}, true
	case s.wholeHost:
		return logs.Window{Tail: glanceLines, Since: lately}, f.is("running")
	default:
		return logs.Window{Tail: runningLines, Since: lately}, f.is("running")
	}
}
