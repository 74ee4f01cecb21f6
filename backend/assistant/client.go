// Package assistant adds MCP Ops to the configuration of AI assistants, and takes
// it out again. It changes only its own entry.
package assistant

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// EntryName is the name of our server in an assistant's configuration.
const EntryName = "mcpops"

// Client is an assistant that can start MCP servers.
type Client struct {
	// Name is what the user types, and Title what the maker calls it.
	Name, Title string

	// The user's file is `file` in `folder`, which is in the home folder, or with
	// inConfigDir in the system's folder for settings. The variable folderEnv
	// replaces that folder, and homeEnv the home folder.
	folder, file       string
	inConfigDir        bool
	folderEnv, homeEnv string
	projectFile        string

	serversKey string
	typed      bool // entries say "type": "stdio"
	passing    passing
	reference  string // the format of a variable's name, for byReference
}

// passing is how a client hands a variable of its own environment to a server.
type passing int

const (
	inherited   passing = iota // it hands over all of them
	byReference                // "env" may refer to them
	byName                     // "env_vars" lists them
	never                      // "env" takes only fixed text
)

// Clients returns the assistants that Connect knows.
func Clients() []Client {
	return []Client{
		{
			Name: "claude-code", Title: "Claude Code",
			file: ".claude.json", folderEnv: "CLAUDE_CONFIG_DIR", projectFile: ".mcp.json",
			serversKey: "mcpServers", typed: true, passing: inherited,
		},
		{
			Name: "claude-desktop", Title: "Claude Desktop",
			folder: "Claude", file: "claude_desktop_config.json", inConfigDir: true,
			serversKey: "mcpServers", passing: never,
		},
		{
			Name: "codex", Title: "Codex",
			folder: ".codex", file: "config.toml", folderEnv: "CODEX_HOME", projectFile: ".codex/config.toml",
			serversKey: "mcp_servers", passing: byName,
		},
		{
			Name: "cursor", Title: "Cursor",
			folder: ".cursor", file: "mcp.json", projectFile: ".cursor/mcp.json",
			serversKey: "mcpServers", typed: true, passing: byReference, reference: "${env:%s}",
		},
		{
			Name: "gemini", Title: "Gemini CLI",
			folder: ".gemini", file: "settings.json", homeEnv: "GEMINI_CLI_HOME", projectFile: ".gemini/settings.json",
			serversKey: "mcpServers", passing: byReference, reference: "${%s}",
		},
		{
			Name: "vscode", Title: "VS Code",
			folder: "Code/User", file: "mcp.json", inConfigDir: true, projectFile: ".vscode/mcp.json",
			serversKey: "servers", typed: true, passing: byReference, reference: "${env:%s}",
		},
	}
}

// Names returns the names of all clients.
func Names() []string {
	var names []string
	for _, c := range Clients() {
		names = append(names, c.Name)
	}
	return names
}

// Lookup returns the client of a name.
func Lookup(name string) (Client, error) {
	for _, c := range Clients() {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown assistant %q: choose one of %s", name, strings.Join(Names(), ", "))
}

// Path returns the client's configuration file: the user's, or that of the
// project in the working directory.
func (c Client) Path(project bool) (string, error) {
	if project {
		if c.projectFile == "" {
			return "", fmt.Errorf("%s has no configuration per project: leave out --project", c.Title)
		}
		return filepath.Abs(c.projectFile)
	}
	if folder := os.Getenv(c.folderEnv); folder != "" {
		return filepath.Abs(filepath.Join(folder, c.file))
	}
	locate := os.UserHomeDir
	if c.inConfigDir {
		locate = os.UserConfigDir
	}
	base, err := locate()
	if err != nil {
		return "", fmt.Errorf("cannot locate the configuration of %s: %w", c.Title, err)
	}
	return filepath.Abs(filepath.Join(cmp.Or(os.Getenv(c.homeEnv), base), c.folder, c.file))
}

// Found reports whether the client has been used by this user.
func (c Client) Found() bool {
	path, err := c.Path(false)
	if err != nil {
		return false
	}
	if c.folder != "" {
		path = filepath.Dir(path)
	}
	_, err = os.Stat(path)
	return err == nil
}
