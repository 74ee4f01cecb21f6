package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/state"
)

func TestPagesHoldStillWhileTheLogGrows(t *testing.T) {
	log := Log{state.In(t.TempDir()), 6 << 10}
	add := func(n int) {
		e := Entry{Time: time.Unix(int64(n), 0), ID: fmt.Sprint("id", n), Tool: fmt.Sprint(n), Arguments: []byte("{}"), Outcome: Started}
		assert.NilError(t, log.Append(e))
		e.Outcome = OK
		assert.NilError(t, log.Append(e))
	}
	var want, got []string
	for n := range 30 {
		add(n)
		want = slices.Insert(want, 0, fmt.Sprint(n, OK))
	}
	for q, more := (Query{Limit: 7}), true; more; add(100 + len(got)) {
		var page []Keyed
		var err error
		page, more, err = log.Page(q)
		assert.NilError(t, err)
		for _, e := range page {
			got, q.Before = append(got, e.Tool+string(e.Outcome)), e.Key
		}
	}
	assert.DeepEqual(t, got, want)
}

func TestPageAfterAFullDisk(t *testing.T) {
	log := In(state.Dir(t.TempDir()))
	assert.NilError(t, os.WriteFile(log.Path(), []byte(`{"time":"2026-01-02T00:00:00Z","id":"torn","cli`), 0o600))
	for _, outcome := range []Outcome{Started, OK} {
		assert.NilError(t, log.Append(Entry{ID: "whole", Arguments: []byte("{}"), Outcome: outcome}))
	}
	page, _, err := log.Page(Query{Limit: 10})
	assert.NilError(t, err)
	assert.Equal(t, len(page), 1)
	assert.Equal(t, page[0].Outcome, OK)
}

func TestPageFilters(t *testing.T) {
	log := In(state.In(t.TempDir()))
	for _, e := range []Entry{
		{Host: "nas", Tool: "stop", Arguments: []byte(`{"container":"Wéb","id":"x"}`), Outcome: Refused, Error: `no "web" here`},
		{Host: "nas2", Tool: "logs", Arguments: []byte(`{"grep":"nas refused","id":"x"}`), Outcome: OK},
	} {
		assert.NilError(t, log.Append(e))
	}
	for q, want := range map[Query]string{
		{}: "logs stop ", {Text: "WÉB"}: "stop ", {Text: `"web" h`}: "stop ", {Text: "outcome"}: "", {Before: "gone-1"}: "",
		{Filter: Filter{Host: "nas"}}: "stop ", {Filter: Filter{Outcome: Refused}}: "stop ", {Filter: Filter{Tool: "logs"}}: "logs ",
	} {
		q.Limit = 10
		page, _, err := log.Page(q)
		assert.NilError(t, err)
		var got strings.Builder
		for _, e := range page {
			got.WriteString(e.Tool + " ")
		}
		assert.Equal(t, got.String(), want, "%+v", q)
	}
}
