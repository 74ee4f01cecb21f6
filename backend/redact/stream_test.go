package redact

import (
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
)

func stream(t *testing.T, m *Masker, text string, size int, flush bool) string {
	var out strings.Builder
	w := m.Writer(&out)
	for chunk := range slices.Chunk([]byte(text), size) {
		n, err := w.Write(chunk)
		assert.NilError(t, err)
		assert.Equal(t, n, len(chunk))
		assert.Assert(t, len(w.line) <= maxPending)
		if flush {
			assert.NilError(t, w.Flush())
		}
	}
	assert.NilError(t, w.Close())
	return out.String()
}

func TestStreamHoweverSplit(t *testing.T) {
	in, want := marked(strings.Join(append(leaks(), "a «hunter2» b"), "\n"))
	for _, size := range []int{1, 2, 7, 64, 4096} {
		assert.Equal(t, stream(t, New().With("hunter2"), in, size, false), want)
	}
}

func TestFlushAfterEveryByte(t *testing.T) {
	key := strings.Join(pem("PRIVATE"+" KEY", 200), "\n")
	for _, text := range []string{`a «hunter2» b`, `password=«nobody» x`, `pg://u:«a@b»@db`, `{"token":"«a b»"}`, "«gh" + "p_a1B2c3D4e5F6g7H8i9J0»", key} {
		in, want := marked(text)
		got := stream(t, New().With("hunter2"), in, 1, true)
		// A token's prefix is out before it is known to be one.
		assert.Check(t, is.Equal(strings.TrimPrefix(got, "ghp"), want))
	}
	assert.Equal(t, stream(t, New().With("hunter2"), "hun\x1b[1mter2", 1, true), Mask)
}

func TestFlushGivesAPrompt(t *testing.T) {
	for _, prompt := range []string{"Password: ", "Password:", "php > ", "Continue? [y/N]", "x"} {
		var out strings.Builder
		w := New().With("hunter2").Writer(&out)
		_, err := w.Write([]byte(prompt))
		assert.NilError(t, err)
		assert.NilError(t, w.Flush())
		assert.Check(t, is.Equal(out.String(), prompt))
	}
}

func TestStreamOfOneEndlessLine(t *testing.T) {
	in, want := marked(strings.Repeat("some text «hunter2» token=«abc123» ", 20000) + `password="«` + strings.Repeat("ab cd", 100000) + `»" end`)
	assert.Assert(t, stream(t, New().With("hunter2"), in, 4099, false) == want)
}
