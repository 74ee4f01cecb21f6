package servers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcpops/backend/redact"
	"mcpops/backend/secrets"
)

// minKeyLength is the shortest run of random characters in a URL that is taken for a key.
const minKeyLength = 24

// refuseSecrets keeps a secret from reaching the config through a field that is written there as typed.
func (c Change) refuseSecrets(stored secrets.Stored) error {
	var pairs []string
	for name, value := range stored {
		pairs = append(pairs, name+"="+value)
	}
	masker := redact.New().With(redact.Secrets(pairs, nil, nil)...)
	const viaShell = `pass it with -e NAME; if the server takes it only as an argument, use -- sh -c 'exec COMMAND "$NAME"'`
	for i, masked := range masker.Args(c.Command) {
		if secrets.HasReference(c.Command[i]) {
			return fmt.Errorf("word %d of the command is a reference, which is expanded only in variables and headers: %s", i+1, viaShell)
		}
		if masked != c.Command[i] {
			return fmt.Errorf("word %d of the command holds a secret, which the config and `docker ps` would show: %s", i+1, viaShell)
		}
	}
	for _, address := range []string{given(c.URL), given(c.Path)} {
		if secrets.HasReference(address) {
			return errors.New("a reference is not expanded in a URL: use it in a header, as in --header 'Authorization: Bearer ${env:TOKEN}'")
		}
		if maskURL(masker, address) != address {
			return errors.New("the URL holds a secret, which the config would show: send it in a header, as in --header 'Authorization: Bearer TOKEN'")
		}
	}
	return nil
}

// maskURL also masks keys that have no name, as services put in the path of a personal URL.
func maskURL(masker *redact.Masker, address string) string {
	address = masker.Text(address)
	for part := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("/?&=#", r) }) {
		if looksRandom(part) {
			address = strings.ReplaceAll(address, part, redact.Mask)
		}
	}
	return address
}

// looksRandom tells a key from a host's or a project's name by how often letters and digits alternate.
func looksRandom(part string) bool {
	if len(part) < minKeyLength || strings.Contains(part, ".") {
		return false
	}
	kind := func(c byte) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit}, func(is func(rune) bool) bool { return is(rune(c)) })
	}
	changes := 0
	for i := 1; i < len(part); i++ {
		if a, b := kind(part[i-1]), kind(part[i]); a != b && a >= 0 && b >= 0 {
			changes++
		}
	}
	return changes*5 >= len(part)
}
