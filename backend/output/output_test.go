package output

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
)

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth > 0 && kind == 0:
		list := make([]any, random.IntN(40))
		for i := range list {
			list[i] = randomValue(random, depth-1)
		}
		return list
	case depth > 0 && kind == 1:
		object := map[string]any{}
		for i := range random.IntN(90) {
			object[fmt.Sprint("field", i)] = randomValue(random, depth-1)
		}
		return object
	default:
		return strings.Repeat("é\"\n世", random.IntN(1<<random.IntN(9)))
	}
}

func TestJSONFitsAndStaysValid(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		result, err := JSON(map[string]any{"id": "abc", "data": randomValue(random, 2)})
		assert.NilError(t, err)
		limit := 1024 + random.IntN(8000)
		text, err := Finish(result, nil, limit)
		assert.NilError(t, err)
		assert.Assert(t, len(text) <= limit)
		var record struct{ ID string }
		assert.NilError(t, json.Unmarshal([]byte(text), &record))
		assert.Equal(t, record.ID, "abc")
		assert.Equal(t, strings.Contains(text, "[truncated: "), len(result.text)-1 > limit)
	}
}

func TestTextFitsAndKeepsItsNotes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		result := Text(strings.Repeat(strings.Repeat("世", 1+random.IntN(900))+"\n", 500))
		result.Notes, result.Rest = []string{"nas: no answer"}, "ask for less"
		text, err := Finish(result, nil, 1024)
		assert.NilError(t, err)
		assert.Assert(t, len(text) <= 1024 && utf8.ValidString(text))
		assert.Assert(t, strings.HasSuffix(text, "; ask for less]\nnas: no answer"), text)
	}
}

func TestTheCutCountsLines(t *testing.T) {
	text, err := Finish(Text(strings.Repeat("row\n", 1000)), nil, 1024)
	assert.NilError(t, err)
	assert.Assert(t, strings.HasSuffix(text, fmt.Sprintf("[truncated: %d more lines]", 1000-strings.Count(text, "row"))))
}

func TestASecretAcrossTheCutIsMaskedFirst(t *testing.T) {
	secret := strings.Repeat("Zq9", 40)
	for padding := 800; padding < 1024; padding += 7 {
		text, err := Finish(Text(strings.Repeat(".", padding)+secret+strings.Repeat(".", 500)), redact.New().With(secret), 1024)
		assert.NilError(t, err)
		assert.Assert(t, !strings.Contains(text, "Zq9"))
	}
}

func TestACellCannotForgeARow(t *testing.T) {
	table := Table([]string{"A", "UNUSED", "B"}, [][]string{{"x\ny\t\x1b[2J", "", ""}, {"1", "", "2"}})
	assert.Equal(t, table.text, "A\tB\nx y \t-\n1\t2\n")
}
