package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestManyKnownValuesAreMaskedAsFewAre(t *testing.T) {
	few := []string{"Zq7x", "plum-tractor-1", "plum-tractor-12", "a1a1a1a1", "c0ffee", "p@ss wörd/9"}
	many := New().With(few...)
	for i := range 10 * manyValues {
		many = many.With(fmt.Sprint("plum-harrow-", i))
	}
	parts := append([]string{" ", "x", "a1", "plum-", "p%40ss+w%C3%B6rd%2F9", "\n", Mask}, few...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		assert.Equal(t, many.Text(text.String()), New().With(few...).Text(text.String()))
	}
	assert.Equal(t, many.Text("got plum-harrow-317"), "got "+Mask)
}
