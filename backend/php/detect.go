// Package php recognises the containers of PHP projects. It needs no exec.
//
// The answer decides where shell access allows a shell, so a sign counts only if
// the database or web server of the same project would not show it too.
package php

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/engine"
)

// App is what a container's signs say of the PHP in it.
type App struct {
	// Kind is the family of images, or "" if the container is not a PHP project's.
	Kind string
	// Evidence is the sign that gave it away.
	Evidence string
	// Dir is the app's folder and User its user other than root, as a name or a uid. Each is "" if unknown.
	Dir, User string
}

// IsProject reports whether a container is one of a PHP project.
func IsProject(ctx context.Context, r *engine.Reader, c *engine.Container) bool {
	app, _ := Recognise(ctx, r, c) // What cannot be seen is not PHP.
	return app.Kind != ""
}

// Recognise gives the kind and the evidence, and asks for the processes only if nothing else tells.
func Recognise(ctx context.Context, r *engine.Reader, c *engine.Container) (App, error) {
	if app := bySigns(c); app.Kind != "" || RuledOut(c.Image) {
		return app, nil
	}
	tasks, err := r.Top(ctx, c.ID)
	return byMaster(tasks), err
}

// Detect also works out the app's folder and user.
func Detect(ctx context.Context, r *engine.Reader, c *engine.Container) App {
	if RuledOut(c.Image) {
		return App{}
	}
	tasks, _ := r.Top(ctx, c.ID) // A stopped container has only its signs.
	return describe(c, tasks)
}

func describe(c *engine.Container, tasks []engine.Task) App {
	app := cmp.Or(bySigns(c), byMaster(tasks))
	if app.Kind == "" {
		return app
	}
	if c.WorkingDir != "" && c.WorkingDir != "/" {
		app.Dir = c.WorkingDir
	}
	if !isRoot(c.User) {
		app.User = c.User
	} else if uid, ok := workerUID(tasks); ok && !slices.Contains(usualUIDs(app.User), uid) {
		app.User = strconv.Itoa(uid)
		if uid == 0 {
			app.User = ""
		}
	}
	return app
}

func isRoot(user string) bool {
	name, _, _ := strings.Cut(user, ":")
	return name == "" || name == "root" || name == "0"
}

// usualUIDs are those that a family's user has on Debian and Alpine.
func usualUIDs(user string) []int {
	switch user {
	case "www-data":
		return []int{33, 82}
	case "nobody":
		return []int{65534}
	case "application":
		return []int{1000}
	}
	return nil
}

// workerUID returns the user of the FPM workers, one other than root if pools differ. The host's
// uids are the container's only if the master, which runs as root there, does so here too.
func workerUID(tasks []engine.Task) (uid int, ok bool) {
	for _, task := range tasks {
		if _, master := MasterConfig(task.Command); master && task.UID != 0 {
			return 0, false
		}
		if _, worker := WorkerPool(task.Command); worker && uid == 0 {
			uid, ok = task.UID, true
		}
	}
	return uid, ok
}

func byMaster(tasks []engine.Task) App {
	for _, task := range tasks {
		if _, ok := MasterConfig(task.Command); ok {
			return App{Kind: plainKind, Evidence: "running FPM master"}
		}
	}
	return App{}
}

// MasterConfig returns the configuration file in the title of an FPM master.
func MasterConfig(title string) (string, bool) {
	rest, ok := strings.CutPrefix(bare(title), "php-fpm: master process (")
	end := strings.LastIndexByte(rest, ')')
	if end < 0 {
		return "", ok // The title has only the room of the arguments and variables that it overwrote.
	}
	return rest[:end], ok
}

// WorkerPool returns the pool in the title of an FPM worker.
func WorkerPool(title string) (string, bool) {
	return strings.CutPrefix(bare(title), "php-fpm: pool ")
}

// bare drops padding, and the {program} that busybox's ps puts first.
func bare(title string) string {
	if _, rest, ok := strings.Cut(title, "} "); ok && strings.HasPrefix(title, "{") {
		title = rest
	}
	return strings.TrimSpace(title)
}
