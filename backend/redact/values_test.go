package redact

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestOnlyValues(t *testing.T) {
	v := Only("k7Qz/91x&Wm4", "91x&Wm4-and-more")
	for doc, want := range map[string]string{
		`{"password": "hunter2-example", "n": 1.0}`:      `{"password": "hunter2-example", "n": 1.0}`,
		`["a\"", "is k7Qz/91x&Wm4!", "\\"]`:              `["a\"", "is ` + Mask + `!", "\\"]`,
		`{"\u006b7Qz\/91x\u0026Wm4":"k7Qz%2F91x%26Wm4"}`: `{"` + Mask + `":"` + Mask + `"}`,
		`"k7Qz/91x&Wm4-and-more."`:                       `"` + Mask + `."`,
	} {
		assert.Equal(t, string(v.JSON([]byte(doc))), want)
	}
}
