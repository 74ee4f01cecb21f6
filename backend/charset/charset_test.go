package charset

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestFilesDecodeAndEncodeBack(t *testing.T) {
	for file, text := range map[string]string{
		"":                      "",
		"é\n":                   "é\n",
		"caf\xe9":               "caf\xe9",
		"\ufeffé\xe9":           "é\xe9",
		"\xff\xfe\xe9\x00a\x00": "éa",
		"\xfe\xff\x00\xe9\x00a": "éa",
	} {
		assert.Equal(t, string(Decode([]byte(file))), text)
		assert.Equal(t, string(EncodeLike([]byte(file), []byte(text))), file)
	}
}
