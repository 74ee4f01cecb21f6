package extension

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/labstack/echo/v4"

	"mcpops/backend/assistant"
	"mcpops/backend/audit"
	"mcpops/backend/install"
	"mcpops/backend/monitor"
)

// events watches each topic on its own, so that a slow one delays no other.
func (s *Site) events(c echo.Context) error {
	out, ctx := openStream[Changed](c), c.Request().Context()
	var group sync.WaitGroup
	for topic, look := range map[Topic]func() string{
		topicHosts:    func() string { return snapshot(s.listHosts(c)) },
		topicSessions: func() string { return snapshot(s.listSessions(c)) },
		topicServers:  s.lookAtServers,
		topicAudit:    func() string { return monitor.Stamp(audit.In(s.source.State).Path()) },
		topicConnect:  s.lookAtConnections,
	} {
		group.Go(func() {
			monitor.Watch(ctx, look, func() { _ = out.send(Changed{topic}) }) // A failed write ends ctx.
		})
	}
	group.Wait()
	return nil
}

func snapshot[T any](value T, err error) string {
	data, _ := json.Marshal(value) // The types of the API always encode.
	return fmt.Sprint(string(data), err)
}

func (s *Site) lookAtServers() string {
	list, err := s.listServers(nil)
	look := []string{snapshot(list, err)}
	for _, server := range list.Servers {
		look = append(look, snapshot(s.cachedReport(server.Name)))
	}
	return fmt.Sprint(look)
}

// lookAtConnections does not read the assistants' files, which can be megabytes.
func (s *Site) lookAtConnections() string {
	look := []string{snapshot(s.running(), nil), monitor.Stamp(install.Path(s.source.DockerDir))}
	for _, client := range assistant.Clients() {
		path, _ := client.Path(false) // A file that has no path has no stamp.
		look = append(look, fmt.Sprint(client.Found(), monitor.Stamp(path)))
	}
	return fmt.Sprint(look)
}
