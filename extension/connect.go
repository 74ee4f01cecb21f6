package extension

import (
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"mcpops/backend/assistant"
	"mcpops/backend/install"
)

func (s *Site) connections(echo.Context) (Connections, error) {
	plugin, err := s.plugin()
	// The page has no project: its working directory is wherever it was started.
	assistants := slices.DeleteFunc(assistant.Statuses(), func(a assistant.Status) bool { return a.Project })
	return Connections{Plugin: plugin, Assistants: assistants, Running: s.running()}, err
}

func (s *Site) running() (list List[RunningAssistant]) {
	for _, peer := range s.peers() {
		a := RunningAssistant{ID: peer.ID, PID: peer.PID, Client: peer.Client, StartedAt: peer.StartedAt, Sessions: len(peer.Sessions)}
		if peer.Err != nil {
			a.Problem = "It does not answer, and may be suspended."
		} else if peer.ConfigFile != s.source.Path {
			a.OtherConfig = peer.ConfigFile
		}
		if !peer.Personal {
			list = append(list, a)
		}
	}
	return list
}

func (s *Site) plugin() (Plugin, error) {
	dir := s.source.DockerDir
	_, installed, err := install.Command(dir)
	return Plugin{Path: install.Path(dir), Installed: installed, Current: installed && install.Current(dir), Version: s.version}, err
}

func (s *Site) installPlugin(echo.Context) (Plugin, error) {
	if err := install.Install(s.source.DockerDir); err != nil {
		return Plugin{}, fmt.Errorf("cannot install %s: %w", install.Path(s.source.DockerDir), err)
	}
	return s.plugin()
}

// connect never names the running binary, which Desktop deletes with the extension.
func (s *Site) connect(c echo.Context) (Connected, error) {
	client, err := assistant.Lookup(param(c, "client"))
	if err != nil {
		return Connected{}, notFound(err)
	}
	options := assistant.Options{DockerConfigDir: s.source.DockerDir}
	path, installed, err := install.Command(options.DockerConfigDir)
	if err == nil && !installed {
		if _, err = s.installPlugin(c); err == nil {
			path, _, err = install.Command(options.DockerConfigDir)
		}
	}
	if err != nil {
		return Connected{}, err
	}
	options.Command = path
	// The assistant is to be bound by the file that the page shows.
	if s.source.ConfigFile != "" {
		options.Flags = map[string]string{"config": s.source.Path}
	}
	return connected(client.Connect(options))
}

func disconnect(c echo.Context) (Connected, error) {
	client, err := assistant.Lookup(param(c, "client"))
	if err != nil {
		return Connected{}, notFound(err)
	}
	return connected(client.Disconnect(false))
}

func connected(r assistant.Result, err error) (Connected, error) {
	return Connected{Path: r.Path, Changed: r.Changed, Notes: r.Notes}, err
}
