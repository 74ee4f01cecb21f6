package events

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
)

// only keeps the events of a container, and of any that had its name before.
func only(ctx context.Context, t *gate.Target, history []engine.Event, ref string) ([]engine.Event, error) {
	c, err := t.Container(ctx, ref)
	if _, absent := errors.AsType[*gate.NotFoundError](err); absent {
		if found := OfRemoved(history, ref); len(found) > 0 {
			return found, nil
		}
	}
	if err != nil {
		return nil, err
	}
	ids := named(history, ref)
	ids[c.ID] = true
	return withIDs(history, ids), nil
}

// OfRemoved returns the events of the containers that had a name or, if none did, of the one whose id starts so.
func OfRemoved(history []engine.Event, ref string) []engine.Event {
	const minPrefix = 4
	ids := named(history, ref)
	if ref = strings.TrimSpace(ref); len(ids) == 0 && len(ref) >= minPrefix {
		if ids = containerIDs(history, func(e engine.Event) bool { return strings.HasPrefix(e.ID, ref) }); len(ids) > 1 {
			return nil
		}
	}
	return withIDs(history, ids)
}

func named(history []engine.Event, ref string) map[string]bool {
	name := strings.TrimPrefix(strings.TrimSpace(ref), "/")
	return containerIDs(history, func(e engine.Event) bool { return e.Attributes["name"] == name })
}

func containerIDs(history []engine.Event, match func(engine.Event) bool) map[string]bool {
	ids := map[string]bool{}
	for _, e := range history {
		if e.Type == "container" && match(e) {
			ids[e.ID] = true
		}
	}
	return ids
}

func withIDs(history []engine.Event, ids map[string]bool) []engine.Event {
	return slices.DeleteFunc(slices.Clone(history), func(e engine.Event) bool { return e.Type != "container" || !ids[e.ID] })
}

// rewire drops the network events that come with each start and exit, and gives the others to their containers.
func rewire(history []engine.Event, list []engine.Summary) (kept []engine.Event) {
	names := map[string]string{}
	for _, c := range list {
		names[c.ID] = c.Name
	}
	for i, e := range history {
		if id := e.Attributes["container"]; e.Type == "network" && id != "" {
			const slowStart = 10 * time.Second
			near := func(action string, events []engine.Event, within time.Duration) bool {
				return slices.ContainsFunc(events, func(o engine.Event) bool {
					return o.ID == id && o.Action == action && o.Time.Sub(e.Time).Abs() < within
				})
			}
			if names[id] == "" || e.Action == "connect" && near("start", history[i:], slowStart) || e.Action == "disconnect" && near("die", history, moment) {
				continue
			}
			verb := "left"
			if e.Action == "connect" {
				verb = "joined"
			}
			e = engine.Event{Time: e.Time, Type: "container", ID: id, Action: verb + " network " + e.Attributes["name"], Attributes: map[string]string{"name": names[id]}}
		}
		kept = append(kept, e)
	}
	return kept
}
