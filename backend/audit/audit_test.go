package audit

import (
	"context"
	"os"
	"strconv"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/state"
)

func summary(t *testing.T, log Log) (text string) {
	entries, _, err := log.Last(-1, Filter{})
	assert.NilError(t, err)
	for _, e := range entries {
		text += e.Tool + ":" + string(e.Outcome) + " "
	}
	return text
}

func TestAStartShowsOnlyWithoutItsEnd(t *testing.T) {
	log := In(state.In(t.TempDir()))
	for _, e := range []Entry{{ID: "1", Tool: "a", Outcome: Started}, {ID: "2", Tool: "b", Outcome: Started}, {ID: "1", Tool: "a", Outcome: OK}} {
		assert.NilError(t, log.Append(e))
	}
	assert.Equal(t, summary(t, log), "b:started a:ok ")
}

func TestATornEntryLosesNoOther(t *testing.T) {
	log := In(state.Dir(t.TempDir()))
	assert.NilError(t, os.WriteFile(log.Path(), []byte(`{"time":"2027-01-02T00:00:00Z","cli`), 0o600))
	assert.NilError(t, log.Append(Entry{Tool: "a", Outcome: OK}))
	assert.Equal(t, summary(t, log), "a:ok ")
}

func TestTheLogIsBounded(t *testing.T) {
	log := Log{state.Dir(t.TempDir()), 20_000}
	var writers sync.WaitGroup
	for range 5 {
		writers.Go(func() {
			for range 300 {
				assert.Check(t, log.Append(Entry{Tool: "a", Outcome: OK}))
			}
		})
	}
	writers.Wait()
	entries, _, err := log.Last(-1, Filter{})
	assert.NilError(t, err)
	assert.Assert(t, len(entries) > 100 && len(entries) < 400, len(entries))
}

func TestFollowCrossesARotation(t *testing.T) {
	log := Log{state.Dir(t.TempDir()), 1000}
	assert.NilError(t, log.Append(Entry{Tool: "before"}))
	_, position, err := log.Last(0, Filter{})
	assert.NilError(t, err)
	for i := range 10 {
		assert.NilError(t, log.Append(Entry{Tool: strconv.Itoa(i)}))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var seen string
	assert.NilError(t, log.Follow(ctx, position, Filter{}, func(e Entry) error { seen += e.Tool; return nil }))
	assert.Equal(t, seen, "0123456789")
}
