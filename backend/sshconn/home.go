package sshconn

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// home knows where ~ is. OpenSSH takes it from the account and ignores $HOME;
// here a $HOME that has its own .ssh folder comes first.
type home struct {
	user    string
	account string
	moved   string // $HOME, if it is elsewhere and has a .ssh folder
}

func findHome() home {
	env, _ := os.UserHomeDir()
	h := home{account: env}
	if u, err := user.Current(); err == nil {
		h.user = u.Username[strings.LastIndex(u.Username, `\`)+1:]
		h.account = cmp.Or(u.HomeDir, env)
	}
	if env != "" && filepath.Clean(env) != filepath.Clean(h.account) && exists(filepath.Join(env, ".ssh")) {
		h.moved = env
	}
	return h
}

// configArgs makes ssh read the moved home's config.
func (h home) configArgs() []string {
	if file := filepath.Join(h.moved, ".ssh", "config"); h.moved != "" && exists(file) {
		return []string{"-F", file}
	}
	return nil
}

// path expands ~. A file in the account's home, as ssh -G prints some, gives
// way to its twin in the moved home, unless only the first exists.
func (h home) path(p string) string {
	if rest, ok := strings.CutPrefix(p, "~"); ok && rest != "" && os.IsPathSeparator(rest[0]) {
		p = filepath.Join(h.account, rest)
	}
	if rest, ok := strings.CutPrefix(p, "__PROGRAMDATA__"); ok {
		return programData() + rest
	}
	if h.moved == "" || strings.HasPrefix(p, h.moved) && !strings.HasPrefix(h.account, h.moved) {
		return p
	}
	if rel, err := filepath.Rel(h.account, p); err == nil && filepath.IsLocal(rel) {
		if twin := filepath.Join(h.moved, rel); exists(twin) || !exists(p) {
			return twin
		}
	}
	return p
}

func programData() string {
	return cmp.Or(os.Getenv("ProgramData"), cmp.Or(os.Getenv("SystemDrive"), "C:")+`\ProgramData`)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
