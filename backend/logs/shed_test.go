package logs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestSheddingChangesNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"ERROR lost", "ready", "WARN slow", "served", "idle", "ERROR full"}
	sources := make([]Source, 5*maxParallel)
	for i := range sources {
		var log []byte
		for at := time.Unix(1e9, 0).UTC(); len(log) < 2000; at = at.Add(time.Duration(random.IntN(3)) * time.Second) {
			log = fmt.Appendf(log, "%s %s\n", at.Format("2006-01-02T15:04:05.000000000Z"), words[random.IntN(len(words))])
		}
		sources[i] = Source{Name: fmt.Sprint("web", i), TTY: true, Open: func(context.Context, Window) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(log)), nil
		}}
	}
	for _, q := range []Query{{Tail: 30}, {Tail: 50, Grep: "lost", Context: 2}, {Tail: 2000, MaxBytes: 2000}, {Tail: 20, Group: true}} {
		sel, err := newSelection(q)
		assert.NilError(t, err)
		read, render := sel.collect, sel.render
		if q.Group {
			read, render = sel.summarise, sel.renderGroups
		}
		var whole []*excerpt
		for _, src := range sources {
			whole = append(whole, read(t.Context(), src))
		}
		got, err := Read(t.Context(), sources, q)
		assert.NilError(t, err)
		assert.Assert(t, len(got) > 500, got)
		assert.Equal(t, got, render(sources, whole))
	}
}
