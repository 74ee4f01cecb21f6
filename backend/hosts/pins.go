package hosts

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

const pinsVersion = 1

// pinsFile records which endpoint each context's settings were given for. It is apart from
// the config so that a grant written by hand is tied too, at first sight, without our
// rewriting the user's file.
type pinsFile struct {
	Version int `json:"version"`
	// Pins are by config file, then by context.
	Pins map[string]map[string]pin `json:"pins"`
}

type pin struct {
	Endpoint string        `json:"endpoint"`
	Access   policy.Access `json:"access"`
}

func (s *Source) pinsPath() string { return s.State.Path("grants.json") }

func (s *Source) parsePins(data []byte) (pinsFile, error) {
	file := pinsFile{Version: pinsVersion, Pins: map[string]map[string]pin{}}
	if data == nil {
		return file, nil
	}
	if err := json.Unmarshal(data, &file); err != nil || file.Version != pinsVersion || file.Pins == nil {
		return file, fmt.Errorf("%s is damaged or from a newer MCP Ops; check `docker context ls`, then delete it to tie each grant to its context's present endpoint", s.pinsPath())
	}
	return file, nil
}

// syncPins brings the pins up to date with the config, and returns them.
func (s *Source) syncPins(file *config.File, known []*Host) (map[string]pin, error) {
	data, err := s.watched.read(s.pinsPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	stored, err := s.parsePins(data)
	if err != nil {
		return nil, err
	}
	pins := wantedPins(stored.Pins[s.Path], file, known)
	if maps.Equal(pins, stored.Pins[s.Path]) {
		return pins, nil
	}
	err = s.updatePins(func(now map[string]pin) map[string]pin {
		pins = wantedPins(now, file, known)
		return pins
	})
	return pins, err
}

func (s *Source) updatePins(change func(map[string]pin) map[string]pin) error {
	err := s.State.Update(s.pinsPath(), func(old []byte) ([]byte, error) {
		stored, err := s.parsePins(old)
		if err != nil {
			return nil, err
		}
		if stored.Pins[s.Path] = change(stored.Pins[s.Path]); len(stored.Pins[s.Path]) == 0 {
			delete(stored.Pins, s.Path)
		}
		return json.MarshalIndent(stored, "", "  ")
	})
	if err != nil {
		return fmt.Errorf("cannot record which endpoint the settings are for: %w", err)
	}
	return nil
}

// wantedPins keeps each pin until the user raises that host's access, which is a new grant.
func wantedPins(old map[string]pin, file *config.File, known []*Host) map[string]pin {
	pins := map[string]pin{}
	for name, entry := range file.Hosts {
		if entry.URL != "" {
			continue
		}
		level, chosen := entry.Level()
		p, pinned := old[name]
		if h, _ := Find(known, name); h != nil && h.Endpoint.URL != "" && (!pinned || chosen && level > p.Access) {
			p.Endpoint, pinned = h.id, true
		}
		if p.Access = level; pinned {
			pins[name] = p
		}
	}
	return pins
}

func urlID(entry config.Host) string {
	// Only the presence of TLS files counts here: it sets the default port.
	return engine.Endpoint{URL: entry.URL, TLS: engine.TLS{CA: entry.CA, Cert: entry.Cert}}.ID()
}
