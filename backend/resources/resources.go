// Package resources lists what a host stores, what uses each thing, and what could be reclaimed.
package resources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// listing is one host's rows, and what is to be said of them all.
type listing struct {
	rows  [][]string
	notes []string
}

type query struct {
	target  *gate.Target
	holders []engine.Holder
	// part is a part of a name, in lower case.
	part string
}

// List returns a row for each image, volume, network or project whose name contains name, or for "disk" their totals.
func List(ctx context.Context, call *gate.Call, host, kind, name string) (output.Result, error) {
	table, known := map[string]struct {
		header string
		list   func(query, context.Context) (listing, error)
	}{
		"images":   {"IMAGE\tID\tCREATED\tSIZE\tRECLAIMABLE\tUSED BY", query.images},
		"volumes":  {"VOLUME\tDRIVER\tCREATED\tSIZE\tPROJECT\tUSED BY", query.volumes},
		"networks": {"NETWORK\tDRIVER\tSUBNET\tPROJECT\tUSED BY", query.networks},
		"projects": {"PROJECT\tRUNNING\tSERVICES\tVOLUMES\tNETWORKS\tFOLDER", query.projects},
		"disk":     {"KIND\tTOTAL\tIN USE\tSIZE\tRECLAIMABLE", query.disk},
	}[kind]
	switch {
	case !known:
		return output.Result{}, fmt.Errorf("no kind %.100q", kind)
	case kind == "disk" && name != "":
		return output.Result{}, errors.New("kind=disk gives totals and takes no name; use kind=images or kind=volumes")
	}
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) (listing, error) {
		holders, err := t.Reader.Holders(ctx)
		if err != nil {
			return listing{}, err
		}
		return table.list(query{t, append(holders, HostedServers(t)...), strings.ToLower(strings.Trim(name, "*"))}, ctx)
	})
	if err != nil {
		return output.Result{}, err
	}
	var rows [][]string
	for _, answer := range answers {
		for _, row := range answer.Value.rows {
			rows = append(rows, append([]string{answer.Host}, row...))
		}
		for _, note := range answer.Value.notes {
			notes = append(notes, strings.TrimPrefix(answer.Host+": "+note, ": "))
		}
	}
	result := output.Table(strings.Split("HOST\t"+table.header, "\t"), rows)
	if len(rows) == 0 && name == "" {
		result = output.Textf("No %s.", kind)
	} else if len(rows) == 0 {
		result = output.Textf("No %s match.", kind)
	}
	result.Notes, result.Rest = notes, "narrow with name"
	return result, nil
}

func (q query) matches(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), q.part) })
}

const unused = "unused"

// users names the containers that use something, running ones first.
func (q query) users(uses func(engine.Holder) bool) string {
	var live, stopped []string
	for _, h := range q.holders {
		if uses(h) && h.Live() {
			live = append(live, h.Name)
		} else if uses(h) {
			stopped = append(stopped, h.Name+" (stopped)")
		}
	}
	if len(live)+len(stopped) == 0 {
		return unused
	}
	return some(append(live, stopped...))
}

func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s +%d more", strings.Join(names[:shown], ","), len(names)-shown)
	}
	return strings.Join(names, ",")
}

// size is in the units of `docker system df`.
func size(bytes int64) string {
	if bytes < 0 {
		return "?"
	}
	return units.HumanSize(float64(bytes))
}
