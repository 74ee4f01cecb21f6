package deploy

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

func TestOptionsMeanWhatTheyDoToTheCLI(t *testing.T) {
	o, err := Request{Image: "app", Options: []string{"--cpus=2.01", "--add-host=db=10.0.0.2", "--add-host", "v6:[::1]"}}.parse()
	assert.NilError(t, err)
	assert.Equal(t, o.NanoCPUs, int64(2_010_000_000))
	assert.DeepEqual(t, o.ExtraHosts, []string{"db:10.0.0.2", "v6:::1"})
	for _, flag := range []string{"--cpus=NaN", "--add-host=db"} {
		_, err = Request{Image: "app", Options: []string{flag}}.parse()
		assert.ErrorContains(t, err, "invalid argument")
	}
}

func TestPublishedShowsEveryOpenPort(t *testing.T) {
	port := func(address string, public int) engine.Port {
		return engine.Port{Address: address, Public: public, Private: 80, Protocol: "tcp"}
	}
	c := &engine.Container{State: engine.State{Status: "running"}, Ports: []engine.Port{port("0.0.0.0", 1), port("::", 1), port("::", 2), port("::1", 3), port("", 0)}}
	assert.Equal(t, Published(c), ", 0.0.0.0:1->80/tcp, [::1]:3->80/tcp, [::]:2->80/tcp")
}

func TestAJobIsAwaitedWhateverItsHealth(t *testing.T) {
	for health, fate := range map[string]Fate{"healthy": Healthy, "unhealthy": Unhealthy, "starting": Starting} {
		c := &engine.Container{State: engine.State{Status: "running", Health: &engine.Health{Status: health}}}
		patience := Patience{Settle: time.Minute, Health: time.Minute, ForExit: true}
		_, known := judge(c, time.Second, patience)
		assert.Assert(t, !known, health)
		outcome, _ := judge(c, time.Minute, patience)
		assert.Equal(t, outcome.Fate, fate)
	}
}
