package redact

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// maxArgumentSecrets bounds the work that a call's arguments can cause.
const maxArgumentSecrets = 256

// InArguments returns the secret values in a JSON object of arguments, for With. A list is read
// both as variables and as a command line.
func InArguments(doc []byte) []string {
	var (
		root  any
		found []string
		walk  func(name string, value any)
	)
	_ = json.Unmarshal(doc, &root) // What is not JSON is neither used nor recorded.
	walk = func(name string, value any) {
		switch value := value.(type) {
		case string:
			found = append(found, Secrets([]string{name + "=" + value}, nil, nil)...)
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk("", key)
				walk(key, value[key])
			}
		case []any:
			var words []string
			for _, item := range value {
				if word, ok := item.(string); ok {
					words = append(words, word)
				} else {
					walk("", item)
				}
			}
			found = append(found, Secrets(words, words, nil)...)
		}
	}
	walk("", root)
	return found[:min(len(found), maxArgumentSecrets)]
}

// Beginnings returns the starts of secrets that text holds, as it does when it quotes a clipped value.
// Masking these shows how much of a guess is right, so give only secrets that the reader has supplied.
func Beginnings(text string, secrets []string) (found []string) {
	const least = 4
	for _, secret := range secrets {
		n := 0
		for step := len(secret); step > 0; step /= 2 {
			for n+step <= len(secret) && strings.Contains(text, secret[:n+step]) {
				n += step
			}
		}
		if n >= least {
			found = append(found, secret[:n])
		}
	}
	return found
}
