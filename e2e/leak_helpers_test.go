package e2e

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
	h "mcpops/e2e/harness"
)

// fragment is how much of a secret counts as a leak, so that one which a budget cut in half is found too.
const fragment = 6

// What a surface must show besides no secret. One that shows nothing has not been put to the test.
const masked = redact.Mask

// detector makes secrets, and searches everything that it is shown for any part of one.
type detector struct {
	t *testing.T
	// kinds has the kind of secret that each fragment is from.
	kinds map[string]string

	mu   sync.Mutex
	seen map[string]string
}

// secret returns a value of which no fragment can occur by chance, as in an id.
func (d *detector) secret(kind string, length int) string {
	random, value := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(kind)))), make([]byte, length)
	for i := range value {
		letters := []string{"ghjkmnpqrstvwxyz", "GHJKMNPQRSTVWXYZ", "23456789"}[i%3]
		value[i] = letters[random.IntN(len(letters))]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := 0; i+fragment <= length; i++ {
		d.kinds[string(value[i:i+fragment])] = kind
	}
	return string(value)
}

// find returns the kind of the first secret in text, and the text around it.
func (d *detector) find(text string) (kind, around string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := 0; i+fragment <= len(text); i++ {
		if kind := d.kinds[text[i:i+fragment]]; kind != "" {
			return kind, text[max(0, i-120):min(len(text), i+40)]
		}
	}
	return "", ""
}

// look searches what a surface gave, which must have the parts that are wanted, and returns it.
func (d *detector) look(surface, text string, want ...string) string {
	d.t.Helper()
	if kind, around := d.find(text); kind != "" {
		d.t.Errorf("%s leaks the secret %q: %q", surface, kind, around)
	}
	for _, part := range want {
		if !strings.Contains(text, part) {
			d.t.Errorf("%s should show %q: %.600s", surface, part, text)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen[surface] += text + "\n"
	return text
}

// saw returns all that a surface has given.
func (d *detector) saw(surface string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen[surface]
}

// lookAtFiles searches the user's whole home, but for the secrets store and the folder of the test's own files.
func (d *detector) lookAtFiles(u *h.User) {
	assert.NilError(d.t, filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) { // A running server has just removed it.
			return nil
		}
		switch {
		case err != nil:
			return err
		case entry.Name() == "planted", entry.Name() == "cli-plugins":
			return fs.SkipDir
		case entry.Type().IsRegular() && entry.Name() != "secrets.json":
			data, _ := os.ReadFile(path)
			d.look("file "+entry.Name(), string(data))
		}
		return nil
	}))
}

// commandsOf returns every command below a group, as its help lists them.
func commandsOf(u *h.User, group ...string) (all []string) {
	_, list, found := strings.Cut(u.Exec(u.Plugin, append(group, "--help")...).Stdout, "Commands:\n")
	if !found {
		return []string{strings.Join(group, " ")}
	}
	for line := range strings.Lines(list) {
		if strings.HasPrefix(line, "  ") {
			all = append(all, commandsOf(u, append(group[:len(group):len(group)], strings.Fields(line)[0])...)...)
		} else if strings.HasSuffix(line, ":\n") && !strings.HasSuffix(line, "Commands:\n") {
			break
		}
	}
	return all
}
