package e2e

import (
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestListHostsDialsNothing(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	dead := harness.Silent(t)
	u.Context("attic", dead.URL)

	hosts := u.Serve().OK("docker_list_hosts", nil)
	harness.Has(t, harness.Line(t, hosts, "attic"), dead.Addr, "read")
	harness.Has(t, harness.Line(t, hosts, harness.Engine(t).Socket), harness.Local, "shell")
	assert.Equal(t, dead.Accepted(), 0)
}

func TestListFilters(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "web", Project: "shop", Labels: map[string]string{harness.Name(t, "tier"): "front"}})
	job := harness.Container(t, harness.Spec{Name: "job", Project: "shop", Script: "exit 3", Exits: true})
	spare := harness.Container(t, harness.Spec{Name: "spare", Created: true})
	mine, tier := harness.Prefix(t), harness.Name(t, "tier")
	s := harness.NewUser(t).Serve()

	all := s.OK("docker_list_containers", harness.Args{"name": mine})
	harness.Has(t, harness.Line(t, all, web.Name), "busybox")
	harness.Has(t, strings.ToLower(harness.Line(t, all, job.Name)), "exited", "3")

	for name, tc := range map[string]struct {
		args harness.Args
		want []*harness.Instance
	}{
		"stopped ones too": {harness.Args{"name": mine}, []*harness.Instance{web, job, spare}},
		"running":          {harness.Args{"name": mine, "status": "running"}, []*harness.Instance{web}},
		"exited":           {harness.Args{"name": mine, "status": "exited"}, []*harness.Instance{job}},
		"name":             {harness.Args{"name": mine + "sp"}, []*harness.Instance{spare}},
		"label key":        {harness.Args{"label": tier}, []*harness.Instance{web}},
		"label value":      {harness.Args{"label": tier + "=front"}, []*harness.Instance{web}},
		"other value":      {harness.Args{"label": tier + "=back"}, nil},
		"project":          {harness.Args{"project": harness.Name(t, "shop")}, []*harness.Instance{web, job}},
	} {
		t.Run(name, func(t *testing.T) {
			list := s.For(t).OK("docker_list_containers", tc.args)
			assert.Assert(t, strings.TrimSpace(list) != "", "an empty list must say so")
			for _, c := range tc.want {
				harness.Has(t, list, c.Name)
				list = strings.ReplaceAll(list, c.Name, "")
			}
			harness.Lacks(t, list, web.Name, job.Name, spare.Name)
		})
	}
}

func TestListEveryHost(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "web"})
	u := harness.NewUser(t)
	u.Context("second", harness.Socket(t).URL)
	u.Context("gone", "unix://"+u.Home+"/missing.sock")
	s := u.Serve("--hosts", "local,second,gone")

	list := s.OK("docker_list_containers", harness.Args{"host": "*", "name": web.Name})
	harness.Has(t, list, harness.Local, "second", "gone", "missing.sock")
	assert.Equal(t, strings.Count(list, web.Name), 2, list)

	before := web.StartedAt()
	s.Fails("docker_restart", harness.Args{"host": "*", "container": web.Name})
	harness.Has(t, s.Fails("docker_restart", harness.Args{"container": web.Name}), "host")
	assert.Equal(t, web.StartedAt(), before)
}

func TestListNamesAnImageWhoseTagHasMoved(t *testing.T) {
	t.Parallel()
	engine, tag := harness.Engine(t), harness.Name(t, "app")+":v1"
	assert.NilError(t, engine.ImageTag(t.Context(), harness.Busybox.Ref(t), tag))
	app := harness.Container(t, harness.Spec{Created: true, Edit: func(c *container.Config, _ *container.HostConfig) { c.Image = tag }})
	_, err := engine.ImageRemove(t.Context(), tag, image.RemoveOptions{})
	assert.NilError(t, err)

	list := harness.NewUser(t).Serve().OK("docker_list_containers", harness.Args{"name": app.Name})
	harness.Has(t, harness.Line(t, list, app.Name), tag)
}
