package harness

import (
	"context"
	"os"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"gotest.tools/v3/assert"
)

// Node has Node 20, npm and a shell, and the user node. Give its Ref to a hosted server as --image.
var Node = &Image{Public: "node:20-slim", Script: "node.sh", Changes: []string{
	"ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
	`CMD ["node"]`,
}}

// The real servers that the tests' registry has.
const (
	Everything = "@modelcontextprotocol/server-everything"
	Memory     = "@modelcontextprotocol/server-memory"
	Filesystem = "@modelcontextprotocol/server-filesystem"
)

// UseNPM sets the tests' registry in the user's config file, and returns what [User.UseNode] does.
func (u *User) UseNPM() string {
	u.t.Helper()
	rest := "}\n"
	if old, err := os.ReadFile(u.ConfigFile); err == nil {
		_, rest, _ = strings.Cut(string(old), "{")
	}
	u.Write(u.ConfigFile, `{`+"\n"+`  "npm": {"registry": "`+NPM(u.t).URL+`"},`+"\n"+rest)
	return u.UseNode()
}

// UseNode returns the name of the [Node] image, and removes the user's hosted containers when the test ends.
func (u *User) UseNode() string {
	u.t.Helper()
	engine := Engine(u.t)
	u.t.Cleanup(func() {
		for _, c := range u.Hosted() {
			_ = engine.ContainerRemove(context.Background(), c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true}) // It may be going already.
		}
	})
	return Node.Ref(u.t)
}

// Hosted returns the containers of the hosted servers in the user's config file, in any state.
func (u *User) Hosted() []container.Summary {
	u.t.Helper()
	list, err := Engine(u.t).ContainerList(context.Background(), container.ListOptions{
		All: true, Filters: filters.NewArgs(filters.Arg("label", "mcpops.config="+u.ConfigFile)),
	})
	assert.NilError(u.t, err)
	return list
}
