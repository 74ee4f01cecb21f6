package jsonc

import (
	"testing"
	"unicode/utf8"

	"gotest.tools/v3/assert"
)

// FuzzEdit checks that a saved edit means what the same edit of a map does.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("\ufeff{ // note\r\n\t\"a\": {\"b\": 1, /* x */},\r\n}\r\n"), "a")
	f.Add([]byte(`{"\u0061":[1,],"b":null}// end`), "b")
	f.Add([]byte("// nothing yet"), "\"")
	f.Fuzz(func(t *testing.T, data []byte, key string) {
		d, err := ParseOrNew(data)
		var want map[string]any
		if err != nil || d.Decode(&want) != nil || want == nil || !utf8.ValidString(key) {
			return
		}
		saved := func() {
			again, err := Parse(d.Bytes())
			assert.NilError(t, err, "%q", d.Bytes())
			var got map[string]any
			assert.NilError(t, again.Decode(&got))
			assert.DeepEqual(t, got, want)
		}
		if inner, ok := want[key].(map[string]any); ok {
			assert.NilError(t, d.Set([]string{key, "new"}, true))
			inner["new"] = true
			saved()
		}
		_, had := want[key]
		assert.Equal(t, d.Delete([]string{key}), had)
		delete(want, key)
		saved()
		assert.NilError(t, d.Set([]string{key}, []string{key}))
		want[key] = []any{key}
		saved()
	})
}
