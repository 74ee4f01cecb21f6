package servers

import (
	"errors"
	"fmt"
	"strings"

	"mcpops/backend/redact"
	"mcpops/backend/secrets"
)

// refuseSecrets keeps a secret from reaching the config through a field that is written there as typed.
func (c Change) refuseSecrets(stored secrets.Stored) error {
	var pairs []string
	for name, value := range stored {
		pairs = append(pairs, name+"="+value)
	}
	masker := redact.New().With(secrets.Among(pairs...)...)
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
		if secrets.LooksRandom(part) {
			address = strings.ReplaceAll(address, part, redact.Mask)
		}
	}
	return address
}
