package shell

import (
	"path"
	"slices"
	"strings"

	"mcpops/backend/redact"
)

// commandSecrets returns the secret values that a command spells out, as in `export TOKEN=…` or `mysql -p…`.
func commandSecrets(command string) (secrets []string) {
	if !strings.ContainsAny(command, "=-") {
		return nil
	}
	for _, words := range literalWords(command) {
		var pairs []string
		for _, word := range words {
			if name, _, ok := strings.Cut(word, "="); ok && !strings.ContainsAny(name, " \n") {
				pairs = append(pairs, word)
			}
		}
		if len(pairs) > 0 || slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }) {
			secrets = append(secrets, redact.Secrets(pairs, words, nil)...)
		}
	}
	// In `--key server.key` the secret is in the file, whose name must stay readable.
	return slices.DeleteFunc(secrets, func(value string) bool {
		return slices.Contains([]string{".key", ".pem", ".p12", ".json", ".txt"}, path.Ext(value))
	})
}

// literalWords splits a text into commands and their words, as a shell would. A word with an expansion in it is left empty.
func literalWords(command string) (commands [][]string) {
	var (
		words    []string
		word     []byte
		quoting  byte
		expanded bool
	)
	command += "\n"
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == quoting:
			quoting = 0
		case quoting == '\'':
			word = append(word, c)
		case c == '\\' && i+2 < len(command) && (quoting == 0 || strings.IndexByte("\"\\$`\n", command[i+1]) >= 0):
			if i++; command[i] != '\n' {
				word = append(word, command[i])
			}
		case c == '$' || c == '`':
			expanded = true
		case quoting == 0 && (c == '\'' || c == '"'):
			quoting = c
		case quoting == 0 && strings.IndexByte(" \t\n;&|()<>", c) >= 0:
			if expanded {
				words = append(words, "")
			} else if len(word) > 0 {
				words = append(words, string(word))
			}
			word, expanded = word[:0], false
			if c != ' ' && c != '\t' && len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		default:
			word = append(word, c)
		}
	}
	return commands
}
