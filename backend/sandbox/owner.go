package sandbox

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/state"
)

// The labels of our containers, beside policy.HostedLabel.
const (
	// ownerLabel tells one user's config file on one machine from all others on an engine.
	ownerLabel = "mcpops.owner"
	// processLabel names the process that a container ends with.
	processLabel = "mcpops.process"
	// settingsLabel is on a container that keeps running. It changes whenever a setting does.
	settingsLabel = "mcpops.settings"
	// definitionLabel is the part of that which the sweep can work out, without any secret.
	definitionLabel = "mcpops.definition"
	hostLabel       = "mcpops.host"
	// configLabel is for the person who wonders where a container comes from.
	configLabel = "mcpops.config"
)

// The folders of an owner.
const (
	hostsFolder  = "hosts" // a file for each host that a container was started on
	liveFolder   = "live"  // a claim for each process
	locksFolder  = "locks" // a claim for each install or start that is under way
	logsFolder   = "logs"
	imagesFolder = "images" // a record of each image that was built
)

// owner is what the processes that use one config file know of each other.
type owner struct {
	state   state.Dir
	config  string
	process string

	mu sync.Mutex
	// seed is random and private, and id is made from it.
	seed, id string
	alive    *state.Claim
}

func newOwner(source *hosts.Source) *owner {
	return &owner{state: source.State, config: source.Path, process: random(12)}
}

func random(length int) string { return strings.ToLower(rand.Text()[:length]) }

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return hex.EncodeToString(sum[:6])
}

func (o *owner) path(name ...string) string {
	return o.state.Path("sandbox", digest(o.config), filepath.Join(name...))
}

// identify sets the id. It is called before any container is made or looked for.
func (o *owner) identify() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.id != "" {
		return nil
	}
	machine, err := machineName()
	for _, folder := range []string{hostsFolder, logsFolder, imagesFolder} {
		err = errors.Join(err, os.MkdirAll(o.path(folder), 0o700))
	}
	err = errors.Join(err, o.state.Update(o.path("seed"), func(seed []byte) ([]byte, error) {
		if len(seed) == 0 {
			seed = []byte(rand.Text())
		}
		o.seed = string(seed)
		return seed, nil
	}))
	if err == nil {
		o.id = digest(o.seed, machine)
	}
	return err
}

// enter tells the other processes that this one is alive, and may have containers on a host.
func (o *owner) enter(host string) error {
	if err := o.identify(); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.alive == nil {
		alive, err := o.state.Claim(o.path(liveFolder, o.process))
		if err != nil {
			return err
		}
		o.alive = alive
	}
	return os.WriteFile(o.hostFile(host), nil, 0o600)
}

func (o *owner) leave() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.alive != nil {
		o.alive.Release()
		o.alive = nil
	}
}

// isAlive is true when in doubt. The name comes from a label, so it is kept inside the folder.
func (o *owner) isAlive(process string) bool {
	return o.state.Claimed(o.path(liveFolder, filepath.Base(process)))
}

// turnFile is the claim of whoever is doing something that must not be done twice at once.
func (o *owner) turnFile(what ...any) string { return o.path(locksFolder, digest(what...)) }

func (o *owner) hostFile(host string) string {
	return o.path(hostsFolder, hex.EncodeToString([]byte(host)))
}

// hosts names those that containers were started on.
func (o *owner) hosts() (names []string) {
	entries, _ := os.ReadDir(o.path(hostsFolder)) // It is missing until then.
	for _, entry := range entries {
		if name, err := hex.DecodeString(entry.Name()); err == nil {
			names = append(names, string(name))
		}
	}
	return names
}

// lastingName is that of the one container of a server that keeps running.
func (o *owner) lastingName(server string) string { return "mcpops-" + server + "-" + o.id }

// definition changes with the parts of a server that its container is made from.
func (o *owner) definition(s config.Server) string {
	s = s.WithDefaults()
	return digest(o.seed, s.Image, s.Entrypoint, s.Command, slices.Sorted(slices.Values(s.Env)), s.Port, s.Mounts, s.Network, s.User, s.Memory, s.CPUs, s.PIDs)
}

// brand names and labels a container that ends with this process.
func (o *owner) brand(c *engine.Confined, name string) {
	c.Name = o.lastingName(name) + "-" + random(6)
	c.Labels[ownerLabel], c.Labels[processLabel] = o.id, o.process
}

// owns looks at the name too, since an image hands its labels down to any container.
func (o *owner) owns(name string, labels map[string]string) bool {
	return labels[ownerLabel] == o.id && strings.HasPrefix(name, "mcpops-") && strings.Contains(name, "-"+o.id)
}
