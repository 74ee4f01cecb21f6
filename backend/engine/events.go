package engine

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"
)

// HistoryLimit is how many events an engine remembers.
const HistoryLimit = 256

// Event is something that happened on an engine.
type Event struct {
	Time time.Time
	// Type is container, image, network, volume and so on, and ID that object's.
	Type, Action, ID string
	// Attributes hold the name, a container's labels, and details such as exitCode and signal.
	Attributes map[string]string
}

// Number returns a detail such as exitCode or signal, or -1. A label can take a detail's place, so its text is never shown.
func (e Event) Number(attribute string) int {
	n, err := strconv.Atoi(e.Attributes[attribute])
	if err != nil {
		return -1
	}
	return n
}

// History returns the events that the engine remembers up to a time, oldest first: all of them, or
// those with one of the actions. It keeps only its last few hundred, and none from before it started.
// The time is by its own clock ([Info.Now]), since it would wait for one that is still to come.
func (r *Reader) History(ctx context.Context, until time.Time, actions ...string) ([]Event, error) {
	only := filters.NewArgs()
	for _, action := range actions {
		only.Add("event", action)
	}
	return read(ctx, r, func(api *client.Client) (history []Event, err error) {
		err = readEvents(ctx, api, events.ListOptions{Since: "1", Until: timestamp(until), Filters: only}, func(e Event) { history = append(history, e) })
		return history, err
	})
}

// readEvents passes on events until the engine ends their stream.
func readEvents(ctx context.Context, api *client.Client, options events.ListOptions, each func(Event)) error {
	messages, failure := api.Events(ctx, options)
	for {
		select {
		case m := <-messages:
			each(Event{Time: time.Unix(0, m.TimeNano).UTC(), Type: string(m.Type), Action: string(m.Action), ID: m.Actor.ID, Attributes: m.Actor.Attributes})
		case err := <-failure:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

// FollowEvents passes on a container's events after a time by the engine's clock, past ones
// first, until it fails or ctx ends. It takes up a cut stream where that left off.
func (r *Reader) FollowEvents(ctx context.Context, id string, after time.Time, each func(Event)) error {
	only := filters.NewArgs(filters.Arg("type", "container"), filters.Arg("container", id))
	return follow(ctx, r, func(api *client.Client) error {
		err := readEvents(ctx, api, events.ListOptions{Since: timestamp(after.Add(time.Nanosecond)), Filters: only}, func(e Event) {
			// The filter also takes a container that is named like the id.
			if e.ID == id {
				after = e.Time
				each(e)
			}
		})
		if err == nil {
			err = &LinkError{text: "the engine ended its stream of events; it may be shutting down", cut: true}
		}
		return err
	})
}

// follow is [read] for a stream, which may be cut many times in its life, though not twice in a row.
func follow(ctx context.Context, r *Reader, stream func(*client.Client) error) error {
	for {
		var began time.Time
		_, err := read(ctx, r, func(api *client.Client) (none struct{}, _ error) {
			began = time.Now()
			return none, stream(api)
		})
		if !wasCut(err) || began.IsZero() || time.Since(began) < time.Second {
			return err
		}
	}
}
