package containers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// Usage is a container's stats, or why there are none.
type Usage struct {
	ID, Name string
	engine.Stats
	Err error
}

// Stats returns a row for one container or for all running ones, the busiest first.
func Stats(ctx context.Context, call *gate.Call, host, ref string) (output.Result, error) {
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) ([]Usage, error) {
		if ref == "" {
			list, err := t.Reader.List(ctx, engine.Filter{})
			return Measure(ctx, t, list), err
		}
		c, err := t.Container(ctx, ref)
		if err != nil {
			return nil, err
		}
		stats, err := engine.Stats{}, engine.ErrNotRunning
		if c.State.Status == "running" || c.State.Status == "paused" {
			stats, err = t.Reader.Stats(ctx, c.ID)
		}
		if errors.Is(err, engine.ErrNotRunning) {
			err = fmt.Errorf("%s is not running, so it has no stats; docker_inspect shows its state", c.Name)
		}
		return []Usage{{Name: c.Name, Stats: stats}}, err
	})
	if err != nil {
		return output.Result{}, err
	}
	var rows [][]string
	for _, answer := range answers {
		slices.SortStableFunc(answer.Value, func(a, b Usage) int {
			return cmp.Or(int(b.CPUPercent*10)-int(a.CPUPercent*10), cmp.Compare(b.Memory, a.Memory))
		})
		for _, u := range answer.Value {
			if u.Err != nil {
				notes = append(notes, fmt.Sprintf("%s: %v", path.Join(answer.Host, u.Name), u.Err))
			} else {
				rows = append(rows, usageRow(answer.Host, u))
			}
		}
	}
	result := output.Table([]string{"HOST", "NAME", "CPU", "MEM/LIMIT", "MEM%", "NET IN/OUT", "DISK R/W", "PIDS"}, rows)
	if len(rows)+len(notes) == 0 {
		result = output.Text("No containers are running.")
	}
	result.Notes, result.Rest = notes, "name one container"
	return result, nil
}

// Measure takes the stats of containers, leaving out those that are stopped.
// The engine samples once a second for everyone who waits, so all are asked for at once.
func Measure(ctx context.Context, t *gate.Target, list []engine.Summary) []Usage {
	list = slices.DeleteFunc(slices.Clone(list), func(c engine.Summary) bool { return c.State != "running" && c.State != "paused" })
	usage := make([]Usage, len(list))
	var group sync.WaitGroup
	for i, c := range list {
		group.Go(func() {
			stats, err := t.Reader.Stats(ctx, c.ID)
			usage[i] = Usage{c.ID, c.Name, stats, err}
		})
	}
	group.Wait()
	return slices.DeleteFunc(usage, func(u Usage) bool { return errors.Is(u.Err, engine.ErrNotRunning) })
}

func usageRow(host string, u Usage) []string {
	traffic := func(a, b uint64) string {
		return units.HumanSizeWithPrecision(float64(a), 3) + "/" + units.HumanSizeWithPrecision(float64(b), 3)
	}
	var share string
	if u.MemoryLimit > 0 {
		share = fmt.Sprintf("%.1f%%", 100*float64(u.Memory)/float64(u.MemoryLimit))
	}
	return []string{
		host, u.Name, fmt.Sprintf("%.1f%%", u.CPUPercent),
		units.BytesSize(float64(u.Memory)) + "/" + units.BytesSize(float64(u.MemoryLimit)), share,
		traffic(u.NetIn, u.NetOut), traffic(u.BlockRead, u.BlockWrites), strconv.FormatUint(u.PIDs, 10),
	}
}
