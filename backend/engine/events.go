package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/client"
)

// Event is something that happened on an engine.
type Event struct {
	Time time.Time
	// Type is container, image, network, volume and so on, and ID that object's.
	Type, Action, ID string
	// Attributes hold the name, a container's labels, and details such as exitCode and signal.
	Attributes map[string]string
}

func newEvent(m events.Message) Event {
	return Event{Time: time.Unix(0, m.TimeNano).UTC(), Type: string(m.Type), Action: string(m.Action), ID: m.Actor.ID, Attributes: m.Actor.Attributes}
}

// History returns all the events that the engine remembers up to a time, oldest first. It keeps
// only its last few hundred, and none from before it started. The time is by its own clock
// ([Info.Now]), since it would wait for one that is still to come.
func (r *Reader) History(ctx context.Context, until time.Time) ([]Event, error) {
	return read(ctx, r, func(api *client.Client) (history []Event, err error) {
		messages, failure := api.Events(ctx, events.ListOptions{Since: "1", Until: timestamp(until)})
		for {
			select {
			case m := <-messages:
				history = append(history, newEvent(m))
			case err := <-failure:
				if errors.Is(err, io.EOF) {
					err = nil
				}
				return history, err
			}
		}
	})
}
