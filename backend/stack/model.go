package stack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/redact"
)

// model is what `compose config` makes of a project, as far as the rules look at it.
type model struct {
	Name              string
	Services          map[string]*service
	Volumes, Networks map[string]resource
	Secrets, Configs  map[string]struct{ File, Environment string }

	// text is the whole of it, which is what Compose is then given to run.
	text []byte
	// keys has each service whole, with the keys that [service] does not know.
	keys map[string]engine.Object
	// unset names the variables that Compose found no value for.
	unset []string
}

type resource struct {
	Name, Driver string
	External     bool
	Options      map[string]string `json:"driver_opts"`
	Labels       map[string]string
}

type grant struct{ Source, Target string }

type hook struct {
	Command    []string
	Privileged bool
}

type service struct {
	Image, User         string
	ContainerName       string `json:"container_name"`
	Entrypoint, Command []string
	Environment, Labels map[string]string
	Build               *build
	Ports               []port
	Volumes             []struct {
		Type, Source, Target string
		ReadOnly             bool `json:"read_only"`
		Bind                 struct{ Propagation string }
	}
	Secrets, Configs      []grant
	Links                 []string
	VolumesFrom           []string `json:"volumes_from"`
	NetworkMode           string   `json:"network_mode"`
	UsernsMode            string   `json:"userns_mode"`
	Pid, Ipc, Uts, Cgroup string
	SecurityOpt           []string `json:"security_opt"`
	Logging               struct{ Driver string }
	PostStart             []hook `json:"post_start"`
	PreStop               []hook `json:"pre_stop"`
	Deploy                struct {
		Resources struct {
			Limits, Reservations struct{ Devices []json.RawMessage }
		}
	}
}

type build struct {
	Context, Dockerfile, Network string
	Args, Labels                 map[string]string
	Contexts                     map[string]string `json:"additional_contexts"`
	CacheFrom                    []string          `json:"cache_from"`
	Secrets                      []grant
	Tags                         []string
}

func parseModel(text []byte) (*model, error) {
	// Compose interpolates the text again as it runs it, which must change nothing but $$ into $.
	if bytes.Contains(bytes.ReplaceAll(text, []byte("$$"), nil), []byte("$")) {
		return nil, errors.New("this version of Compose leaves variables in its model; upgrade it")
	}
	m, literal := &model{text: text}, bytes.ReplaceAll(text, []byte("$$"), []byte("$"))
	var all struct{ Services map[string]engine.Object }
	if err := errors.Join(json.Unmarshal(literal, m), json.Unmarshal(literal, &all)); err != nil {
		return nil, fmt.Errorf("cannot read Compose's model: %w", err)
	}
	m.keys = all.Services
	return m, nil
}

// edit changes a section of the text, which is what Compose runs, and reads the model anew.
func (m *model) edit(section string, change func(map[string]engine.Object)) error {
	var whole engine.Object
	if err := json.Unmarshal(m.text, &whole); err != nil {
		return err
	}
	entries := engine.Field[map[string]engine.Object](whole, section)
	if entries == nil {
		return nil
	}
	change(entries)
	whole.Set(section, entries)
	text, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	edited, err := parseModel(text)
	if err == nil {
		edited.unset = m.unset
		*m = *edited
	}
	return err
}

func (m *model) names() []string { return slices.Sorted(maps.Keys(m.Services)) }

func (m *model) image(service string) string {
	return cmp.Or(m.Services[service].Image, m.Name+"-"+service)
}

// secrets returns the secret values of the services.
func (m *model) secrets() (values []string) {
	for _, s := range m.Services {
		values = append(values, redact.Secrets(pairs(s.Environment), slices.Concat(s.Entrypoint, s.Command), s.Labels)...)
		if s.Build != nil {
			values = append(values, redact.Secrets(pairs(s.Build.Args), nil, nil)...)
		}
	}
	return withEscapes(values)
}

// withEscapes adds each value as the text of a model spells it.
func withEscapes(values []string) []string {
	for _, value := range values {
		values = append(values, strings.ReplaceAll(value, "$", "$$"))
	}
	return values
}

func pairs(variables map[string]string) (env []string) {
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	return env
}

// describe gives a line to each service, for a person to read.
func (m *model) describe(masker *redact.Masker) string {
	var lines []string
	for _, name := range m.names() {
		s := m.Services[name]
		parts := []string{name + ": " + m.image(name)}
		if s.Build != nil {
			parts = append(parts, "built from "+s.Build.Context)
		}
		for _, h := range slices.Concat([]hook{{Command: slices.Concat(s.Entrypoint, s.Command)}}, s.PostStart, s.PreStop) {
			if len(h.Command) > 0 {
				parts = append(parts, fmt.Sprintf("runs %q", masker.Args(h.Command)))
			}
		}
		for _, p := range s.Ports {
			parts = append(parts, "port "+p.String())
		}
		for _, v := range s.Volumes {
			parts = append(parts, "mounts "+cmp.Or(v.Source, v.Type)+" at "+v.Target)
		}
		lines = append(lines, strings.Join(parts, ", "))
	}
	return strings.Join(lines, "\n")
}
