package secrets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpops/backend/charset"
	"mcpops/backend/config"
)

// maxValueBytes leaves room for a name within the 128 KB that Linux allows one variable.
const maxValueBytes = 120 << 10

const (
	envKind  = "env"
	fileKind = "file"
)

// reference is ${env:NAME} or ${file:PATH}.
type reference struct{ kind, name string }

func (r reference) String() string { return "${" + r.kind + ":" + r.name + "}" }

func (r reference) read(file *config.File) (string, error) {
	if r.kind == envKind {
		if value, set := os.LookupEnv(r.name); set {
			return value, nil
		}
		return "", fmt.Errorf("%s is not set: set it where the assistant starts MCP Ops, or store the value itself", r)
	}
	path, err := file.Resolve(r.name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", r, err)
	}
	// A pipe would hold up the call for ever.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxValueBytes) {
		return "", fmt.Errorf("%s must be a regular file of at most %d KB", r, maxValueBytes>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", r, err)
	}
	return strings.TrimSuffix(strings.TrimSuffix(string(charset.Decode(data)), "\n"), "\r"), nil
}

// replaceReferences never looks for references in what it has put in.
func replaceReferences(text string, replace func(reference) (string, error)) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		if !strings.HasPrefix(after, envKind+":") && !strings.HasPrefix(after, fileKind+":") {
			out.WriteString("${")
			text = after
			continue
		}
		inner, rest, closed := strings.Cut(after, "}")
		kind, name, _ := strings.Cut(inner, ":")
		if !closed || name == "" {
			return "", errors.New("a reference is written ${env:NAME} or ${file:PATH}")
		}
		value, err := replace(reference{kind, name})
		if err != nil {
			return "", err
		}
		out.WriteString(value)
		text = rest
	}
}

// HasReference reports whether text holds a reference, or the start of one.
func HasReference(text string) bool {
	return strings.Contains(text, "${"+envKind+":") || strings.Contains(text, "${"+fileKind+":")
}

// OnlyRefers reports whether a value is references and at most an authorization scheme, so that anyone may see it.
func OnlyRefers(text string) bool {
	rest, err := replaceReferences(text, func(reference) (string, error) { return "", nil })
	return err == nil && rest != text && slices.Contains([]string{"", "bearer ", "basic ", "token "}, strings.ToLower(rest))
}

// Anchor makes the paths of a value's file references absolute, since servers are started from other folders.
func Anchor(text string) (string, error) {
	return replaceReferences(text, func(r reference) (_ string, err error) {
		if r.kind == fileKind && !strings.HasPrefix(r.name, "~") {
			r.name, err = filepath.Abs(r.name)
		}
		return r.String(), err
	})
}

// CheckValue refuses what a variable or a header cannot carry.
func CheckValue(value string, header bool) error {
	switch {
	case len(value) > maxValueBytes:
		return fmt.Errorf("a value is at most %d KB", maxValueBytes>>10)
	case !utf8.ValidString(value) || strings.Contains(value, "\x00"):
		return errors.New("a value must be UTF-8 text")
	case header && strings.ContainsFunc(value, unicode.IsControl):
		return errors.New("a header's value must be one line of text")
	}
	return nil
}
