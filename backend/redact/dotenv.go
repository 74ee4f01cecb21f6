package redact

import (
	"slices"
	"strings"
)

// InEnvFile returns the secret values of a dotenv file, for With.
//
// Dotenv libraries give up at the first bad line and keep one value for each name. Here a bad
// line costs only itself, and a value that is overridden or commented out is a secret all the same.
func InEnvFile(data []byte) []string {
	text := strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(data))
	var env []string
	// Each line is tried, also within a quoted value: its quote may be one that was never meant to span lines.
	for text != "" {
		line, next, _ := strings.Cut(text, "\n")
		if name, value, ok := strings.Cut(line, "="); ok {
			if name, ok = variableName(name); ok {
				for _, reading := range readings(strings.TrimLeft(text[len(line)-len(value):], " \t")) {
					env = append(env, name+"="+reading)
				}
			}
		}
		text = next
	}
	secrets := Secrets(env, nil, nil)
	for _, secret := range secrets {
		// Laravel's APP_KEY is also printed without its prefix.
		if key, ok := strings.CutPrefix(secret, "base64:"); ok {
			secrets = append(secrets, key)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

func variableName(text string) (string, bool) {
	words := strings.Fields(strings.TrimLeft(text, "# \t"))
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if len(words) != 1 {
		return "", false
	}
	return strings.Trim(words[0], `"'`), true
}

// readings returns what the value at the start of text is to the parsers in use, which differ.
func readings(text string) []string {
	line, _, _ := strings.Cut(text, "\n")
	if line == "" {
		return nil
	}
	if quote := line[0]; quote == '"' || quote == '\'' {
		if end := dotenvQuoteEnd(text[1:], quote); end >= 0 {
			raw := text[1 : 1+end]
			if quote == '\'' || !strings.Contains(raw, `\`) {
				return []string{raw}
			}
			return []string{raw, strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(raw)}
		}
		line = line[1:]
	}
	// Some take any # for a comment, and others only one after a space.
	line, _, _ = strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	short, _, _ := strings.Cut(line, "#")
	if short == "" {
		return nil
	}
	return []string{strings.TrimSpace(line), strings.TrimSpace(short)}
}

// dotenvQuoteEnd returns the place of the quote that ends a value, or -1. One on a later line
// counts only at that line's end, or it would be the opening quote of another value.
func dotenvQuoteEnd(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote == '"':
			i++
		case text[i] == quote:
			after, _, _ := strings.Cut(text[i+1:], "\n")
			if after = strings.TrimSpace(after); after != "" && after[0] != '#' && strings.Contains(text[:i], "\n") {
				return -1
			}
			return i
		}
	}
	return -1
}
