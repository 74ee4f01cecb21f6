package e2e

import (
	_ "embed"
	"fmt"
	"os"
	"testing"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

//go:embed testdata/greeter.cjs
var greeterScript string

// php starts PHP-FPM under a name that [ownContainers] lists.
func (s scene) php(t *testing.T, name string) *h.Instance {
	t.Helper()
	c := h.Container(t, h.Spec{Image: h.PHPFPM, Cmd: []string{"php-fpm"}, Edit: func(c *container.Config, _ *container.HostConfig) { c.StopSignal = "KILL" }})
	c.WaitLog("ready to handle connections")
	c.Name = s.prefix + name
	assert.NilError(t, h.Engine(t).ContainerRename(t.Context(), c.ID, c.Name))
	return c
}

func lowerAccess(t *testing.T, s scene) {
	web := h.Container(t, h.Spec{Name: "web"})
	stop := h.Args{"host": h.Local, "container": web.Name}
	s.Do("see", "listitem", h.Local, "Reachable", "Engine")
	s.Do("see", "listitem", "dead")
	s.assistant.OK("docker_restart", stop)

	s.Do("setAccess", h.Local, "Read")
	h.Has(t, s.assistant.Fails("docker_stop", stop), "refused", "has read")
	assert.Equal(t, web.Status(), "running")

	s.Do("go", "Activity")
	s.Do("see", "row", "", "docker_restart", "OK", h.ClientName)
	s.Do("choose", "Outcome", "Refused")
	h.Eventually(t, "one refusal alone", func() bool { return s.Do("count", "tbody tr") == "1" })
	s.Do("see", "row", "", "docker_stop", "Refused", web.Name)

	s.Do("go", "Hosts")
	s.user.Run("host", "set", h.Local, "--access", "operate")
	s.Do("see", "combobox", "Access to local", "Operate")
	s.Do("click", "Settings for local")
	s.Do("submit", "Save", "Protected containers", web.Name)
	h.Has(t, s.assistant.Fails("docker_stop", stop), "protected")
	assert.Equal(t, web.Status(), "running")
}

func editSettings(t *testing.T, s scene) {
	first, second := "unix://"+s.user.Home+"/first.sock", "unix://"+s.user.Home+"/second.sock"
	s.user.Context("moved", first)
	s.Do("go", "Hosts")
	s.Do("click", "Settings for moved")
	s.Do("fill", "Mountable folders", "/srv/data")
	// Neither a stray key nor a second thought loses what was typed.
	s.Do("press", "Escape")
	s.Do("click", "Reset to defaults")
	s.Do("click", "Cancel")
	s.Do("submit", "Save")
	h.Has(t, s.user.Read(s.user.ConfigFile), "allowBinds", "/srv/data")

	// A lapsed grant is renewed by choosing the level that the host already has.
	assert.Equal(t, s.user.Exec("docker", "context", "update", "moved", "--docker", "host="+second).Code, 0)
	s.Do("see", "alert", "", "lapsed")
	s.Do("setAccess", "moved", "Shell")
	s.Do("gone", "alert", "")

	s.user.Context("twin", second)
	s.user.Run("host", "set", "twin", "--confirm")
	s.Do("see", "listitem", "moved", "Asks first")
	s.Do("click", "Settings for moved")
	s.Do("see", "dialog", "", "Set under another name")
	s.Do("click", "Reset to defaults")
	s.Do("submit", "Reset")
	h.Lacks(t, s.user.Read(s.user.ConfigFile), "/srv/data")
}

func markupInNames(t *testing.T, s scene) {
	s.user.Run("host", "set", h.Local, "--access", "read")
	s.Do("see", "combobox", "Access to local", "Read")
	s.php(t, "markup")
	s.Do("go", "Sessions")
	s.Do("see", "list", "PHP projects", markup)
	assert.Equal(t, s.Do("count", "#injected"), "0")

	s.Do("go", "Activity")
	s.assistant.Call("docker_inspect", h.Args{"host": h.Local, "container": markup})
	s.Do("see", "row", "", "docker_inspect", markup)
}

func watchShells(t *testing.T, s scene) {
	box := idleBox(t, h.Busybox)
	row, transcript := "Session in "+box.Name, "Transcript of "+box.Name
	s.user.Run("host", "set", h.Local, "--access", "shell", "--shell-in", box.Name)
	s.Do("go", "Sessions")
	term := openTerminal(t, s.assistant, h.Args{"host": h.Local, "containerId": box.Name})
	s.Do("see", "listitem", row, h.ClientName)
	term.run("echo $((6 * 7))'"+markup+"'", 0)
	s.Do("see", "log", transcript, "echo $((6 * 7))", "42"+markup)
	assert.Equal(t, s.Do("count", "#injected"), "0")

	term.start("echo go; sleep 3600")
	s.Do("click", "Interrupt session in "+box.Name)
	s.Do("see", "listitem", row, "Idle")
	s.Do("click", "Close session in "+box.Name)
	s.Do("gone", "listitem", row)
	h.Has(t, term.refusal(), "closed")
	waitUntilAlone(t, box)

	s.Do("click", "New session")
	s.Do("submit", "Open", "Container", box.Name)
	s.Do("type", "Command", "echo mine-$((2 + 3))")
	s.Do("see", "log", transcript, "mine-5")
	s.Do("click", "Close session in "+box.Name)
	s.Do("gone", "listitem", row)
	waitUntilAlone(t, box)
}

func reloadPHP(t *testing.T, s scene) {
	s.user.Run("host", "set", h.Local, "--access", "shell")
	shop := s.php(t, "shop")
	s.Do("go", "Sessions")
	s.Do("see", "progressbar", "Load of pool www")
	s.Do("click", "Reload PHP-FPM in "+shop.Name)
	shop.WaitLog("Reloading in progress")
	s.Do("see", "alert", "", "reloaded")
	// The page must stop asking about the container before it goes.
	s.Do("go", "Hosts")
}

func hostServer(t *testing.T, s scene) {
	s.Do("go", "MCP Servers")
	s.Do("click", "New server")
	s.Do("submit", "Save", "Name", "demo", "Command", h.Everything, "Image", h.Node.Ref(t))
	s.Do("click", "Test Connection")
	s.Do("see", "alert", "", "Connected to")
	waitForTool(t, s.assistant, "demo__echo")
	h.Has(t, s.assistant.OK("demo__echo", h.Args{"message": "from the form"}), "from the form")

	s.Do("click", "echo", "switch")
	h.Eventually(t, "the tool to be withdrawn", func() bool { return s.assistant.Tools()["demo__echo"] == nil })
	assert.Assert(t, s.assistant.Tools()["demo__get-sum"] != nil)

	s.Do("click", "Delete")
	s.Do("submit", "Delete server")
	s.Do("see", "tabpanel", "MCP Servers", "No servers yet")
	h.Has(t, s.assistant.Fails("demo__get-sum", nil), `no server "demo"`)
	waitNoneHosted(t, s.user)
	for _, problem := range s.Problems() {
		h.Has(t, problem, "404", "/api/servers/demo/") // The page may read it once more before it learns that it has gone.
	}
}

func keepSecrets(t *testing.T, s scene) {
	secret := hostedToken("page")
	command := fmt.Sprintf("node -e '%s' '%s'", greeterScript, markup)
	s.Do("go", "MCP Servers")
	s.Do("click", "New server")
	s.Do("fill", "Name", "greeter")
	s.Do("fill", "Environment", `API_TOKEN="`+secret+`"`)
	s.Do("click", "Save")
	s.Do("see", "alert", "", "quotes around it")
	s.Do("submit", "Save", "Command", command, "Image", h.Node.Ref(t), "Environment", "API_TOKEN="+secret)
	s.Do("click", "Edit")
	h.Lacks(t, s.Do("content"), secret)
	s.Do("submit", "Save", "Description", "Greets "+markup)

	s.Do("click", "Test Connection")
	s.Do("see", "list", "Tools", "greet", markup)
	waitForTool(t, s.assistant, "greeter__greet")
	assert.Equal(t, s.assistant.OK("greeter__greet", nil), fmt.Sprint("length ", len(secret)))
	s.Do("see", "log", "Logs of greeter", markup)

	answers := s.Do("answers")
	h.Has(t, answers, "API_TOKEN")
	h.Lacks(t, answers+s.Do("content")+s.user.Read(s.user.ConfigFile), secret)
	s.Do("click", "Stop")
	waitNoneHosted(t, s.user)
}

func installPlugin(t *testing.T, s scene) {
	assert.NilError(t, os.Remove(s.user.Plugin))
	s.Do("go", "Connect")
	s.Do("click", "Install plugin")
	s.Do("see", "list", "CLI plugin", "Installed")
	h.Has(t, s.user.Run("version"), h.Version)
}

func connectAssistant(t *testing.T, s scene) {
	s.Do("go", "Connect")
	s.Do("see", "list", "Running assistants", h.ClientName)
	s.Do("click", "Connect Cursor")
	s.Do("see", "button", "Disconnect Cursor")
	h.Has(t, s.user.Read(".cursor/mcp.json"), s.user.Plugin, "serve")
}
