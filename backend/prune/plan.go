package prune

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/state"
)

const (
	folder      = "plans"
	planVersion = 1
	planIDSize  = 10
	// planLife is how long a plan can be trusted to be what the user has in mind.
	planLife = 15 * time.Minute
)

// plan is a list of things to remove. It is a file, since another process may carry it out.
type plan struct {
	Version  int       `json:"version"`
	Endpoint string    `json:"endpoint"`
	Kind     string    `json:"kind"`
	Expires  time.Time `json:"expires"`
	Items    []item    `json:"items"`
}

func planPath(t *gate.Target, id string) string { return t.State().Path(folder, id+".json") }

// savePlan also removes the plans that have expired.
func savePlan(t *gate.Target, kind string, items []item) (id string, err error) {
	if err := os.MkdirAll(t.State().Path(folder), 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(t.State().Path(folder)) // The next plan tries again.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > planLife {
			_ = os.Remove(t.State().Path(folder, entry.Name()))
		}
	}
	id = strings.ToLower(rand.Text()[:planIDSize])
	p := plan{Version: planVersion, Endpoint: t.Host.Endpoint.ID(), Kind: kind, Expires: time.Now().Add(planLife), Items: items}
	return id, state.Replace(planPath(t, id), func([]byte) ([]byte, error) { return json.Marshal(p) })
}

func loadPlan(t *gate.Target, kind, id string) (*plan, error) {
	var p plan
	if len(id) != planIDSize || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		return nil, noPlan(id)
	}
	data, err := os.ReadFile(planPath(t, id))
	switch {
	case err != nil, json.Unmarshal(data, &p) != nil, p.Version != planVersion, time.Now().After(p.Expires):
		return nil, noPlan(id)
	case p.Endpoint != t.Host.Endpoint.ID():
		return nil, fmt.Errorf("plan %s was made for another host; call without plan for one of this host", id)
	case p.Kind != kind:
		return nil, fmt.Errorf("plan %s is for kind=%s, not %s", id, p.Kind, kind)
	}
	return &p, nil
}

func noPlan(id string) error {
	return fmt.Errorf("no plan %.40q: a plan lasts %.0f minutes and is used once; call without plan for a new one", id, planLife.Minutes())
}
