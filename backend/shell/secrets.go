package shell

import (
	"archive/tar"
	"context"
	"io"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/php"
	"mcpops/backend/redact"
)

// archivedSecrets returns the secret values of a .env file, if there is one, without the help of a shell.
func archivedSecrets(ctx context.Context, e *engine.Engine, containerID, file string) []string {
	body, err := e.Archive(ctx, containerID, file)
	if err != nil {
		return nil
	}
	defer body.Close()
	archive := tar.NewReader(body)
	if _, err := archive.Next(); err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(archive, maxReport)) // Even a part has secrets.
	return php.EnvFileSecrets(data)
}

// commandSecrets returns the secret values that a command spells out, as in `export TOKEN=…`.
func commandSecrets(command string) []string {
	if !strings.Contains(command, "=") {
		return nil
	}
	var pairs []string
	for _, word := range literalWords(command) {
		if name, _, ok := strings.Cut(word, "="); ok && !strings.ContainsAny(name, " \n") {
			pairs = append(pairs, word)
		}
	}
	return redact.Secrets(pairs, nil, nil)
}

// literalWords splits a command as a shell would, and leaves out the words that have an expansion in them.
func literalWords(command string) []string {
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
		case c == '\\' && i+2 < len(command) && (quoting == 0 || strings.IndexByte("\"\\$`", command[i+1]) >= 0):
			i++
			word = append(word, command[i])
		case c == '$' || c == '`':
			expanded = true
		case quoting == 0 && (c == '\'' || c == '"'):
			quoting = c
		case quoting == 0 && strings.IndexByte(" \t\n;&|()<>", c) >= 0:
			if len(word) > 0 && !expanded {
				words = append(words, string(word))
			}
			word, expanded = word[:0], false
		default:
			word = append(word, c)
		}
	}
	return words
}
