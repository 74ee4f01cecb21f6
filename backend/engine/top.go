package engine

import (
	"context"
	"strconv"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// Task is a process of a container, as the host sees it.
type Task struct {
	// UID is the host's, which is not the container's where users are remapped.
	UID     int
	Command string
}

// Top lists a running container's processes. It runs ps on the host, and nothing in the container.
func (r *Reader) Top(ctx context.Context, id string) ([]Task, error) {
	top, err := read(ctx, r, func(api *client.Client) (container.TopResponse, error) {
		// The engine needs the pid to tell which rows are the container's.
		return api.ContainerTop(ctx, id, []string{"-o", "pid,uid,args"})
	})
	var tasks []Task
	for _, row := range top.Processes {
		if len(row) != 3 {
			continue
		}
		if uid, err := strconv.Atoi(row[1]); err == nil {
			tasks = append(tasks, Task{UID: uid, Command: row[2]})
		}
	}
	return tasks, err
}
