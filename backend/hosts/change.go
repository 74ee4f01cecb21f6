package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/policy"
)

// Change is an edit of one host's settings. What is nil or empty stays as it is.
type Change struct {
	Access         *policy.Access `json:"access"`
	Protect        []string       `json:"protect"`
	ProtectRm      []string       `json:"protectRm"`
	ShellIn        []string       `json:"shellIn"`
	ShellInRm      []string       `json:"shellInRm"`
	AllowBind      []string       `json:"allowBind"`
	AllowBindRm    []string       `json:"allowBindRm"`
	Confirm        *bool          `json:"confirm"`
	Default        *bool          `json:"default"`
	IdentityFile   *string        `json:"identityFile"`
	DockerCommand  *string        `json:"dockerCommand"`
	TimeoutSeconds *int           `json:"timeoutSeconds"`
}

// Set changes a host's settings. Giving it an access level ties that to its present endpoint.
func (s *Source) Set(name string, c Change) error {
	var host *Host
	var level policy.Access
	err := config.Edit(s.State, s.Path, func(e *config.Editor) (err error) {
		host, err = Find(s.knownNow(e.File), name)
		_, listed := e.File.Hosts[name]
		switch {
		case err != nil && !listed:
			return err
		case !listed && c.Access == nil && s.isWholeList(e.File):
			return fmt.Errorf("%s does not serve %s, and any setting would add it; to do that, give --access too", s.Path, name)
		}
		if c.Access != nil {
			level = *c.Access
			e.Delete("hosts", name, "readOnly")
			e.Set(level, "hosts", name, "access")
		}
		return c.apply(e, name)
	})
	if err != nil {
		return err
	}
	if c.Access != nil && host != nil && host.IsContext {
		err = s.updatePins(func(pins map[string]pin) map[string]pin {
			if pins == nil {
				pins = map[string]pin{}
			}
			pins[name] = pin{Endpoint: host.id, Access: level}
			return pins
		})
	}
	return s.settle(err)
}

// Reset returns a host to the default rules. One that is given by URL keeps its address and keys.
func (s *Source) Reset(name string) error {
	return s.settle(config.Edit(s.State, s.Path, func(e *config.Editor) error {
		entry, listed := e.File.Hosts[name]
		if !listed && e.File.DefaultHost != name {
			_, err := Find(s.knownNow(e.File), name)
			return err
		}
		if entry.URL == "" {
			e.Delete("hosts", name)
		}
		for _, key := range []string{"access", "readOnly", "protect", "shellIn", "allowBinds", "confirm"} {
			e.Delete("hosts", name, key)
		}
		if e.File.DefaultHost == name && entry.URL == "" {
			e.Delete("defaultHost")
		}
		return nil
	}))
}

// settle loads the edited file, so that its pins are made now and not at some later first sight.
func (s *Source) settle(err error) error {
	if err != nil {
		return err
	}
	if _, err := s.Load(); err != nil {
		return fmt.Errorf("the change is saved, but every call is refused until this is corrected: %w", err)
	}
	return nil
}

func (s *Source) knownNow(file *config.File) []*Host {
	// A Source of its own keeps this reading out of what Load watches.
	return (&Source{Options: s.Options}).known(&Set{Config: file})
}

func (c Change) apply(e *config.Editor, name string) error {
	entry := e.File.Hosts[name]
	if err := editList(e, name, "protect", entry.Protect, c.Protect, c.ProtectRm, policy.ParsePattern); err != nil {
		return err
	}
	if err := editList(e, name, "shellIn", entry.ShellIn, c.ShellIn, c.ShellInRm, policy.ParsePattern); err != nil {
		return err
	}
	if err := editList(e, name, "allowBinds", entry.AllowBinds, c.AllowBind, c.AllowBindRm, policy.ParseFolder); err != nil {
		return err
	}
	// In the file a relative path would start at the file's folder, not where the user stands.
	if key := c.IdentityFile; key != nil && *key != "" && !strings.HasPrefix(*key, "~") {
		path, err := filepath.Abs(*key)
		if err != nil {
			return err
		}
		c.IdentityFile = &path
	}
	setOrClear(e, c.Confirm, "hosts", name, "confirm")
	setOrClear(e, c.IdentityFile, "hosts", name, "identityFile")
	setOrClear(e, c.DockerCommand, "hosts", name, "dockerCommand")
	setOrClear(e, c.TimeoutSeconds, "hosts", name, "timeoutSeconds")
	if c.Default != nil && *c.Default {
		e.Set(name, "defaultHost")
	} else if c.Default != nil && e.File.DefaultHost == name {
		e.Delete("defaultHost")
	}
	return nil
}

// setOrClear leaves no zero value in the file.
func setOrClear[T comparable](e *config.Editor, value *T, keys ...string) {
	var zero T
	if value != nil && *value == zero {
		e.Delete(keys...)
	} else if value != nil {
		e.Set(*value, keys...)
	}
}

func editList[T ~string](e *config.Editor, name, key string, old []T, add, remove []string, parse func(string) (T, error)) error {
	patterns := slices.Clone(old)
	for _, text := range remove {
		parsed, _ := parse(text) // What does not parse is not in the list.
		i := slices.Index(patterns, parsed)
		if i < 0 {
			return fmt.Errorf("%s has no %s pattern %q; it has %q", name, key, text, old)
		}
		patterns = slices.Delete(patterns, i, i+1)
	}
	for _, text := range add {
		pattern, err := parse(text)
		if err != nil {
			return err
		}
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	if len(patterns) == 0 && len(old) > 0 {
		e.Delete("hosts", name, key)
	} else if !slices.Equal(patterns, old) {
		e.Set(patterns, "hosts", name, key)
	}
	return nil
}
