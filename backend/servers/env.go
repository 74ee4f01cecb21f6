package servers

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"mcpops/backend/charset"
	"mcpops/backend/secrets"
)

const maxEnvFileBytes = 1 << 20

// ReadEnv turns the --env-file and -e options of docker run into NAME=VALUE, the later ones winning.
// Unlike docker run, it refuses a NAME that is not set, since the value is taken only this once.
func ReadEnv(files, options []string) ([]string, error) {
	var pairs []string
	for _, path := range files {
		more, err := readEnvFile(path)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	for _, option := range options {
		pair, err := completePair(option)
		if err != nil {
			return nil, fmt.Errorf("-e: %w", err)
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// readEnvFile stands in for the Docker CLI's reader, whose errors quote the line, and so the secret.
func readEnvFile(path string) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxEnvFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxEnvFileBytes {
		return nil, fmt.Errorf("%s: an env file is at most %d MB", path, maxEnvFileBytes>>20)
	}
	text := string(charset.Decode(data))
	var pairs []string
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		pair, err := completePair(line)
		if _, value, _ := strings.Cut(line, "="); err == nil && ambiguous(value) {
			err = errors.New("docker run would keep its quotes or # comment in the value, and Compose would not; remove them, or give the value with -e")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, i+1, err)
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// ambiguous reports whether the readers of env files disagree on a value.
func ambiguous(value string) bool {
	quoted := len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[len(value)-1] == value[0]
	return quoted || strings.Contains(value, " #") || strings.Contains(value, "\t#")
}

func completePair(text string) (string, error) {
	name, _, hasValue := strings.Cut(text, "=")
	if name == "" || strings.ContainsFunc(name, unicode.IsSpace) {
		return "", errors.New("write NAME=VALUE, with no space in or after the name, and no export before it")
	}
	if hasValue {
		return text, secrets.CheckValue(text, false)
	}
	if value, isSet := os.LookupEnv(name); isSet {
		return name + "=" + value, nil
	}
	// With -e $TOKEN for -e TOKEN, the name is the secret.
	if name != strings.ToUpper(name) {
		name = "the variable"
	}
	return "", fmt.Errorf("%.100s is not set in this environment: export it, or write NAME=VALUE", name)
}

// ParseHeaders turns options of the form "Name: value" into NAME=VALUE.
func ParseHeaders(options []string) ([]string, error) {
	var pairs []string
	for _, option := range options {
		i := strings.IndexAny(option, ":=")
		if i < 0 {
			return nil, errors.New("a header needs a name and a value, as in --header 'Authorization: Bearer TOKEN'")
		}
		pairs = append(pairs, strings.TrimSpace(option[:i])+"="+strings.TrimSpace(option[i+1:]))
	}
	return pairs, nil
}
