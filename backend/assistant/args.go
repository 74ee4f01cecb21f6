package assistant

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/state"
)

// serveFlags returns the flags that an entry passes to serve. It refuses
// an entry that starts something else, or goes through a wrapper or Docker's
// global flags, whose effect we could not keep.
func serveFlags(e *entry) ([]string, error) {
	args := e.Args
	if strings.TrimSuffix(filepath.Base(e.Command), ".exe") == "docker" && len(args) > 0 && args[0] == EntryName {
		args = args[1:]
	}
	if len(args) == 0 || args[0] != "serve" {
		return nil, errors.New("the entry named " + EntryName + " does not start serve directly")
	}
	return args[1:], nil
}

// configFile returns the file that an entry names for serve, or "" if it names none.
func (e *entry) configFile() string {
	file, _ := e.Env[config.EnvFile].(string)
	if folder, _ := e.Env["DOCKER_CONFIG"].(string); file == "" && folder != "" {
		file = config.DefaultPath(state.In(folder))
	}
	flags := e.Args[slices.Index(e.Args, "serve")+1:] // Before serve, --config is Docker's own flag.
	for i, flag := range flags {
		if value, joined := strings.CutPrefix(flag, "--config="); joined {
			file = value
		} else if flag == "--config" && i+1 < len(flags) {
			file = flags[i+1]
		}
	}
	return configPath(file)
}

// mergeFlags applies changes to the flags of serve, and leaves the others as they are.
// A switch is "true" or "false".
func mergeFlags(flags []string, changes map[string]string) []string {
	merged := slices.Clone(flags)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		flag, value := "--"+name, changes[name]
		isSwitch := name == "read-only" || name == "no-redact"
		var words []string
		switch {
		case isSwitch && value == "true":
			words = []string{flag}
		case !isSwitch:
			words = []string{flag, value}
		}

		var next []string
		for i := 0; i < len(merged); i++ {
			given, _, hasValue := strings.Cut(merged[i], "=")
			if given != flag {
				next = append(next, merged[i])
				continue
			}
			if !isSwitch && !hasValue {
				i++
			}
			next, words = append(next, words...), nil
		}
		merged = slices.Concat(next, words)
	}
	return merged
}
