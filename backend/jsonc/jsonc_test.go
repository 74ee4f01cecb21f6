package jsonc

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gotest.tools/v3/assert"
)

func mustParse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse([]byte(text))
	assert.NilError(t, err, text)
	return d
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "line 1, column 1: the file is empty",
		"{\r\n \"é\": 1 \"b\": 2}":         "line 2, column 9: invalid character",
		"{\"a\": 1,\n\"\\u0061\": 2}":      `line 2, column 1: duplicate key "a" (first on line 1)`,
		`{"a": "C:\Users\hunter2"}`:        "line 1, column 7: invalid string",
		`{"a": hunter2}`:                   "line 1, column 7: invalid value",
		`{"a": [`:                          "line 1, column 8: the file ends too early",
		strings.Repeat("[", 1<<20):         "line 1, column 1001: nested more than 1000 levels deep",
		"/*]*/" + strings.Repeat("[", 2e3): "line 1, column 1006: nested more",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want)
		_, typed := errors.AsType[*Error](err)
		assert.Assert(t, typed && !strings.Contains(err.Error(), "hunter2"))
	}
}

func TestEncodingsSurviveAnEdit(t *testing.T) {
	encodings := []func(string) (string, error){
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	}
	for _, encode := range encodings {
		before, _ := encode(`{"é": 1} // end`)
		after, _ := encode(`{"é": 2} // end`)
		d := mustParse(t, before)
		assert.NilError(t, d.Set([]string{"é"}, 2))
		assert.Equal(t, string(d.Bytes()), after)
	}
}

func TestDecodeNamesTheWrongValue(t *testing.T) {
	var into struct{ A struct{ B bool } }
	err := mustParse(t, "// c\n{\"A\": {/* c */\n  \"B\": \"yes\",},}").Decode(&into)
	assert.Error(t, err, `line 3, column 8: "A.B" must be true or false, without quotes`)
}

func TestSet(t *testing.T) {
	for before, after := range map[string]string{
		"":                             "{\n  \"s\": {\n    \"k\": 1\n  }\n}\n",
		"// c":                         "// c\n{\n  \"s\": {\n    \"k\": 1\n  }\n}\n",
		`{"a":0}`:                      `{"a":0,"s":{"k":1}}`,
		`{"s":null}`:                   `{"s":{"k":1}}`,
		`{ "s": { "k": 0 /* c */ } }`:  `{ "s": { "k": 1 /* c */ } }`,
		"{\r\n\t\"a\": 0 // c\r\n}":    "{\r\n\t\"a\": 0, // c\r\n\t\"s\": {\r\n\t\t\"k\": 1\r\n\t}\r\n}",
		"{\n    \"s\": {},\n}":         "{\n    \"s\": {\n        \"k\": 1\n    },\n}",
		"{\"s\": {\n  \"a\": 0,\n}}\n": "{\"s\": {\n  \"a\": 0,\n  \"k\": 1,\n}}\n",
	} {
		d, err := ParseOrNew([]byte(before))
		assert.NilError(t, err)
		assert.NilError(t, d.Set([]string{"s", "k"}, 1))
		assert.Equal(t, string(d.Bytes()), after)
	}
	assert.Error(t, mustParse(t, `{"s": []}`).Set([]string{"s", "k"}, 1), `line 1, column 7: expected an object, to hold "k"`)
}

func randomGap(r *rand.Rand, eol string) string {
	gaps := []string{"", "", " ", eol, eol + "  ", eol + eol + "\t", " /* note, } */", " // note \"{ " + eol}
	return gaps[r.IntN(len(gaps))] + gaps[r.IntN(len(gaps))]
}

// randomObject writes members k0, k1, ... with blanks and comments wherever they may stand.
func randomObject(r *rand.Rand, eol string, depth int) string {
	gap := func() string { return randomGap(r, eol) }
	var members []string
	for i := range r.IntN(4) {
		value := []string{"1", `"// }"`, "[1, 2,]", "null"}[r.IntN(4)]
		if depth > 0 && r.IntN(2) == 0 {
			value = randomObject(r, eol, depth-1)
		}
		members = append(members, fmt.Sprintf(`%s"k%d": %s%s`, gap(), i, value, gap()))
	}
	if len(members) == 0 {
		return []string{"{}", "{ /* note */ }", "{ // note" + eol + "}"}[r.IntN(3)]
	}
	return "{" + strings.Join(members, ",") + []string{"", "," + gap()}[r.IntN(2)] + "}"
}

func TestEditsTouchNothingElse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := randomObject(r, []string{"\n", "\r\n"}[r.IntN(2)], 2)
		d := mustParse(t, text)
		var want, got map[string]any
		assert.NilError(t, d.Decode(&want))

		path := []string{"new"}
		if _, ok := want["k0"].(map[string]any); ok {
			path = []string{"k0", "new"}
		}
		assert.NilError(t, d.Set(path, map[string][]int{"a": {1}}), text)
		assert.Assert(t, d.Delete(path), text)
		assert.Equal(t, string(d.Bytes()), text)

		key := fmt.Sprint("k", r.IntN(3))
		comments := strings.Count(text, "note")
		v := d.Find([]string{key})
		if v != nil {
			comments -= strings.Count(text[v.StartOffset:v.EndOffset], "note")
		}
		assert.Equal(t, d.Delete([]string{key}), v != nil, text)
		delete(want, key)
		assert.NilError(t, d.Decode(&got))
		assert.DeepEqual(t, got, want)
		assert.Equal(t, strings.Count(string(d.Bytes()), "note"), comments, text)
	}
}

func TestAListKeepsItsComments(t *testing.T) {
	d := mustParse(t, "{\n  \"protect\": [\n    \"db\", // the orders\n    \"old\",\n    \"queue\" // slow to start\n  ]\n}")
	assert.NilError(t, d.Set([]string{"protect"}, []string{"db", "queue", "web"}))
	assert.Equal(t, string(d.Bytes()), "{\n  \"protect\": [\n    \"db\", // the orders\n    \"queue\", // slow to start\n    \"web\"\n  ]\n}")

	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		eol := []string{"\n", "\r\n"}[r.IntN(2)]
		var elements []string
		for _, n := range r.Perm(4)[:1+r.IntN(4)] {
			elements = append(elements, fmt.Sprint(randomGap(r, eol), n, " ", randomGap(r, eol)))
		}
		text := `{"k": [` + strings.Join(elements, ",") + []string{"", "," + randomGap(r, eol)}[r.IntN(2)] + "]}"
		d, want := mustParse(t, text), r.Perm(5)[:r.IntN(5)]
		assert.NilError(t, d.Set([]string{"k"}, want), text)
		var got struct{ K []int }
		assert.NilError(t, d.Decode(&got))
		assert.DeepEqual(t, got.K, want)
		assert.Equal(t, strings.Count(string(d.Bytes()), "note"), strings.Count(text, "note"), text)
	}
}
