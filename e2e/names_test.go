package e2e

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestContainerReferences(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "webserver"})
	s := harness.NewUser(t).Serve()
	started := web.StartedAt()

	for _, ref := range []string{web.Name, web.ID, web.ID[:12], web.ID[:8]} {
		harness.Has(t, s.OK("docker_inspect", harness.Args{"container": ref}), web.Name)
	}

	tools := []string{"docker_inspect", "docker_get_logs", "docker_stats", "docker_start", "docker_stop", "docker_restart", "docker_rm"}
	for _, tool := range tools {
		misspelt := harness.Name(t, "webservr")
		harness.Has(t, s.Fails(tool, harness.Args{"host": harness.Local, "container": misspelt}), harness.Local, misspelt, web.Name)

		// Each of these could match only this test's container.
		for _, notAName := range []string{
			harness.Name(t, "web"), harness.Name(t, "*"), harness.Name(t, "web.*"), harness.Name(t, "webserve?"),
			web.Name + "/json?", "x/../" + web.Name, web.Name + "#",
		} {
			s.Fails(tool, harness.Args{"host": harness.Local, "container": notAName})
		}
	}
	assert.Equal(t, web.Status(), "running")
	assert.Equal(t, web.StartedAt(), started)
}

func TestAmbiguousIDPrefixListsTheCandidates(t *testing.T) {
	t.Parallel()
	s := harness.NewUser(t).Serve()
	// At most 17 containers bring two with the same first digit.
	byDigit := map[string]*harness.Instance{}
	for {
		c := harness.Container(t, harness.Spec{Created: true})
		digit := c.ID[:1]
		if byDigit[digit] == nil {
			byDigit[digit] = c
			continue
		}
		message := s.Fails("docker_inspect", harness.Args{"container": digit})
		// Other containers may share the digit and fill the list.
		named := strings.Contains(message, c.Name) && strings.Contains(message, byDigit[digit].Name)
		assert.Assert(t, named || strings.Count(message, ",") >= 2, message)
		return
	}
}

func TestLenientArguments(t *testing.T) {
	t.Parallel()
	c := harness.Container(t, harness.Spec{Script: "printf 'line-%03d\\n' $(seq 100)", Exits: true})
	s := harness.NewUser(t).Serve()

	logs := s.OK("docker_get_logs", harness.Args{"container": c.Name, "tail": "50", "host": nil, "grep": nil, "since": nil, "project": nil})
	harness.Has(t, logs, "line-051", "line-100")
	harness.Lacks(t, logs, "line-050")
	harness.Has(t, s.OK("docker_inspect", harness.Args{"container": c.Name, "full": "true"}), "HostConfig")
	harness.Lacks(t, s.OK("docker_inspect", harness.Args{"container": c.Name, "full": "false"}), "HostConfig")
	harness.Lacks(t, s.OK("docker_inspect", harness.Args{"container": c.Name, "full": nil}), "HostConfig")
}

func TestWrongArguments(t *testing.T) {
	t.Parallel()
	c := harness.Container(t, harness.Spec{Name: "web", Project: "shop"})
	s := harness.NewUser(t).Serve()

	for name, tc := range map[string]struct {
		tool string
		args harness.Args
		want string
	}{
		"no arguments":     {"docker_inspect", nil, "container"},
		"empty name":       {"docker_inspect", harness.Args{"container": ""}, "container"},
		"list for a name":  {"docker_inspect", harness.Args{"container": []string{c.Name}}, "container"},
		"word for a bool":  {"docker_inspect", harness.Args{"container": c.Name, "full": "perhaps"}, "full"},
		"unknown host":     {"docker_inspect", harness.Args{"container": c.Name, "host": "locl"}, harness.Local},
		"unknown argument": {"docker_get_logs", harness.Args{"container": c.Name, "tial": 5}, "tial"},
		"word for a count": {"docker_get_logs", harness.Args{"container": c.Name, "tail": "many"}, "tail"},
		"bad time":         {"docker_get_logs", harness.Args{"container": c.Name, "since": "a while ago"}, "since"},
		"bad expression":   {"docker_get_logs", harness.Args{"container": c.Name, "grep": "a{2,1}"}, "grep"},
		"no target":        {"docker_get_logs", harness.Args{}, "project"},
		"two targets":      {"docker_stop", harness.Args{"host": harness.Local, "container": c.Name, "project": harness.Name(t, "shop")}, "project"},
		"unknown project":  {"docker_stop", harness.Args{"host": harness.Local, "project": harness.Name(t, "shpo")}, harness.Name(t, "shop")},
		"unknown status":   {"docker_list_containers", harness.Args{"status": "asleep"}, "running"},
	} {
		t.Run(name, func(t *testing.T) {
			res := s.For(t).Call(tc.tool, tc.args)
			assert.NilError(t, res.Err, "a model sees only tool errors")
			assert.Assert(t, res.IsError, res.Text)
			harness.Has(t, res.Text, tc.want)
			harness.Lacks(t, strings.TrimSpace(res.Text), "\n", "Go struct", "Go value")
		})
	}
	assert.Equal(t, c.Status(), "running")
}
