package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"mcpops/backend/hosts"
)

// Everywhere is the host name that means all of them.
const Everywhere = "*"

// Answer is what one host gave to a call on several.
type Answer[T any] struct {
	// Host is "" unless the call was on every host.
	Host  string
	Value T
}

// Each reads the host of that name or, for "*", all at once. Hosts that fail then become
// notes, and it is an error only if all do.
func Each[T any](ctx context.Context, c *Call, name string, read func(*Target) (T, error)) (answers []Answer[T], notes []string, err error) {
	if name != Everywhere {
		t, err := c.Open(name)
		if err != nil {
			return nil, nil, err
		}
		value, err := read(t)
		return []Answer[T]{{Value: value}}, nil, err
	}
	c.host = Everywhere
	all := hosts.Distinct(c.set.Allowing(c.request.Need))
	values, failures := make([]T, len(all)), make([]error, len(all))
	var group sync.WaitGroup
	for i, h := range all {
		group.Go(func() {
			t, err := c.target(h)
			if err == nil {
				err = t.Reader.Reach(ctx)
			}
			if err == nil {
				values[i], err = read(t)
			}
			failures[i] = err
		})
	}
	group.Wait()
	for i, h := range all {
		if failures[i] != nil {
			notes = append(notes, fmt.Sprintf("%s: %v", h.Name, failures[i]))
		} else {
			answers = append(answers, Answer[T]{h.Name, values[i]})
		}
	}
	if len(answers) == 0 {
		return nil, nil, errors.New(strings.Join(notes, "\n"))
	}
	return answers, notes, nil
}
