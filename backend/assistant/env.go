package assistant

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpops/backend/config"
)

const agentVariable = "SSH_AUTH_SOCK"

// environment returns what serve needs of this process's environment, since
// assistants start servers with little of theirs.
func (c Client) environment(dockerConfigDir string) (env map[string]string, notes []string) {
	env = map[string]string{}
	names := []string{"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS", "DOCKER_TLS_VERIFY", "DOCKER_API_VERSION"}
	if runtime.GOOS == "windows" {
		// Without it, ssh.exe exits in silence.
		names = append(names, "ProgramData")
	}
	for _, name := range names {
		env[name] = os.Getenv(name)
	}
	env["DOCKER_CERT_PATH"] = absolute(os.Getenv("DOCKER_CERT_PATH"))
	env[config.EnvFile] = configPath(os.Getenv(config.EnvFile))
	if home, _ := os.UserHomeDir(); absolute(dockerConfigDir) != filepath.Join(home, ".docker") {
		env["DOCKER_CONFIG"] = absolute(dockerConfigDir)
	}
	if c.passing == never && runtime.GOOS != "windows" {
		// A desktop program's PATH lacks credential helpers and SSH proxy commands.
		folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(f string) bool { return !filepath.IsAbs(f) })
		env["PATH"] = strings.Join(folders, string(os.PathListSeparator))
	}

	switch socket := os.Getenv(agentVariable); {
	case socket == "":
	case c.passing == byReference:
		env[agentVariable] = fmt.Sprintf(c.reference, agentVariable)
	case c.passing == never && lastsOneLogin(socket):
		notes = append(notes, c.Title+" cannot follow your SSH agent, whose socket moves at each login. "+
			"For SSH hosts, set IdentityAgent or IdentityFile in ~/.ssh/config.")
	case c.passing == never:
		env[agentVariable] = socket
	}

	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env, notes
}

// lastsOneLogin recognises the random socket names of OpenSSH's agent and of launchd.
func lastsOneLogin(socket string) bool {
	folder := filepath.Base(filepath.Dir(socket))
	return folder == "agent" || strings.HasPrefix(folder, "ssh-") || strings.HasPrefix(folder, "com.apple.launchd.")
}

// absolute matters because an assistant starts servers in a folder of its own choice.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); path != "" && err == nil {
		return abs
	}
	return path
}

// configPath returns the file that serve would take a path for. A shell leaves the ~ of --config=~/FILE as it is.
func configPath(path string) string {
	if resolved, err := config.Empty().Resolve(path); err == nil {
		return absolute(resolved)
	}
	return path
}
