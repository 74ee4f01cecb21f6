package containers

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// grepAll searches every container of a host, or of all hosts, except those of hosted servers.
func grepAll(ctx context.Context, call *gate.Call, host string, query logs.Query) (output.Result, error) {
	if _, err := logs.Compile(query.Grep); err != nil {
		return output.Result{}, fmt.Errorf("grep: %w", err)
	}
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) ([]logs.Source, error) { return searchable(ctx, t) })
	if err != nil {
		return output.Result{}, err
	}
	var sources []logs.Source
	for _, answer := range answers {
		for _, src := range answer.Value {
			// Only now does the masker know every secret that it will hide in the result.
			src.Name, src.Masker = strings.TrimPrefix(answer.Host+"/"+src.Name, "/"), call.Masker()
			sources = append(sources, src)
		}
	}
	if len(sources) == 0 {
		result := output.Text("No containers to search.")
		result.Notes = notes
		return result, nil
	}
	scope := fmt.Sprintf("[searched %d containers]\n", len(sources))
	if len(sources) == 1 {
		scope = "[searched the only container, " + sources[0].Name + "]\n"
	}
	const roomPerNote = 16
	query.MaxBytes = max(call.Budget()-len(scope)-len(strings.Join(notes, ""))-roomPerNote*len(notes), call.Budget()/2)
	text, err := logs.Read(ctx, sources, query)
	result := output.Text(scope + text)
	result.Notes = notes
	return result, err
}

func searchable(ctx context.Context, t *gate.Target) ([]logs.Source, error) {
	list, err := t.Reader.List(ctx, engine.Filter{})
	if err != nil {
		return nil, err
	}
	found, err := details(ctx, t, slices.DeleteFunc(list, func(c engine.Summary) bool {
		_, hosted := c.Labels[policy.HostedLabel]
		return hosted || c.State == "removing"
	}), false)
	sources := make([]logs.Source, len(found))
	for i, c := range found {
		src := LogSource(t, c)
		sources[i] = src
		sources[i].Open = func(ctx context.Context, w logs.Window) (io.ReadCloser, error) {
			body, err := src.Open(ctx, w)
			if engine.IsNotFound(err) {
				return http.NoBody, nil
			}
			return body, err
		}
	}
	return sources, err
}
