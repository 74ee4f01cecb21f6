// Package stack runs the user's own Compose plugin, on a model that has passed the rules for new containers.
package stack

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// Request is a call of Compose. With both File and Project, the latter names the project.
type Request struct {
	Action, Project, File string
	Services              []string
	DryRun                bool
}

// job is a request on its way.
type job struct {
	Request
	target *gate.Target
	source source
	model  *model
	// existing is the project's containers before the call.
	existing []*engine.Container
}

// Do runs up, down, pull, build or config.
func Do(ctx context.Context, t *gate.Target, r Request) (output.Result, error) {
	j := &job{Request: r, target: t}
	if err := j.prepare(ctx); err != nil {
		return output.Result{}, err
	}
	switch r.Action {
	case "up":
		return j.up(ctx)
	case "down":
		return j.down(ctx)
	case "config":
		return j.config(ctx)
	default:
		return j.images(ctx)
	}
}

func (j *job) prepare(ctx context.Context) (err error) {
	switch {
	case j.Project == "" && j.File == "":
		return errors.New("give project or file")
	case strings.HasPrefix(j.Project, "-"), slices.ContainsFunc(j.Services, func(s string) bool { return s == "" || s[0] == '-' }):
		return errors.New("project and services take names, not options")
	case j.Action == "down" && len(j.Services) > 0:
		return errors.New("down takes a whole project; for one service, use docker_rm")
	}
	if j.File == "" {
		if j.existing, err = containers.Select(ctx, j.target, containers.Selector{Project: j.Project}); err != nil || j.Action == "down" {
			return err
		}
		j.source, err = recorded(j.existing)
	} else {
		j.source, err = named(j.File)
	}
	if err != nil {
		return err
	}
	if err := j.source.check(j.target); err != nil {
		return err
	}
	if j.model, err = j.resolve(ctx); err != nil || j.File == "" {
		return err
	}
	chosen := j.Project != ""
	j.Project = j.model.Name
	if j.existing, err = j.members(ctx); err != nil || chosen || j.Action != "up" && j.Action != "down" {
		return err
	}
	// Projects are named after their folders, and two folders may both be called app.
	for _, c := range j.existing {
		if from := c.Labels[folderLabel]; from != "" && from != j.source.folder {
			return fmt.Errorf("the host's project %s came from %s, not from this file's folder; give project too, to say which is meant", j.Project, from)
		}
	}
	return nil
}

func (j *job) members(ctx context.Context) ([]*engine.Container, error) {
	list, err := j.target.Reader.List(ctx, engine.Filter{Labels: []string{compose.ProjectLabel + "=" + j.Project}})
	if err != nil {
		return nil, err
	}
	return containers.Details(ctx, j.target, list)
}

// dry is the result of a dry run, which must refuse what the real one would.
func (j *job) dry(plan string, touched []*engine.Container, notes ...string) (output.Result, error) {
	for _, c := range touched {
		if err := j.target.Unprotected(c); err != nil {
			return output.Result{}, err
		}
	}
	result := output.Textf("%s: dry run, nothing changed. Would run compose %s for %s:\n%s", j.target.Host.Name, j.Action, j.Project, plan)
	result.Notes = notes
	return result, nil
}

// permit has the model's digest in its question, so that a yes does not carry over to an edited file.
func (j *job) permit(plan string, touched []*engine.Container) (*engine.Engine, error) {
	action := fmt.Sprintf("run compose %s for %s", j.Action, j.Project)
	if len(touched) > 0 {
		action += ", which has"
	}
	if j.model != nil {
		plan += fmt.Sprintf("\nFrom %s (model %.8x)", strings.Join(j.source.files, ", "), sha256.Sum256(j.model.text))
	}
	return j.target.PermitWith(action, plan, touched...)
}

// down goes by labels alone, so no hook in a file runs, and it works when the file is elsewhere.
func (j *job) down(ctx context.Context) (output.Result, error) {
	var names []string
	for _, c := range j.existing {
		names = append(names, c.Name)
	}
	notes := lostByDown(j.existing)
	plan := strings.Join(append([]string{"Removes its networks and containers (" + strings.Join(names, ", ") + "). Volumes stay."}, notes...), "\n")
	if j.DryRun {
		return j.dry(plan, j.existing)
	}
	e, err := j.permit(plan, j.existing)
	if err != nil {
		return output.Result{}, err
	}
	if err := j.execute(ctx, e, nil, "down"); err != nil {
		return output.Result{}, err
	}
	left, err := j.members(ctx)
	lines := []string{fmt.Sprintf("%s: %s is down: removed %d of %d containers. Its volumes stay.", j.target.Host.Name, j.Project, len(names)-len(left), len(names))}
	for _, c := range left {
		lines = append(lines, "Left by Compose: "+c.Name)
	}
	return output.Text(strings.Join(append(lines, notes...), "\n")), err
}

// lostByDown says what a later up does not bring back.
func lostByDown(members []*engine.Container) (notes []string) {
	open := false
	for _, c := range members {
		for _, m := range c.Mounts {
			if len(m.Name) == sha256.Size*2 && strings.Trim(m.Name, "0123456789abcdef") == "" {
				notes = append(notes, fmt.Sprintf("%s of %s is the anonymous volume %s: a later up gets an empty one.", m.Destination, c.Name, m.Name))
			}
		}
		open = open || slices.ContainsFunc(c.Ports, func(p engine.Port) bool { return p.Public != 0 && everywhere(p.Address) })
	}
	if open {
		notes = append(notes, "A later up by this tool binds its ports to "+loopback+", unless the file gives them an address.")
	}
	return notes
}

func (j *job) config(ctx context.Context) (output.Result, error) {
	record := struct {
		Host    string          `json:"host"`
		Refusal string          `json:"upWouldFail,omitempty"`
		Model   json.RawMessage `json:"model"`
	}{Host: j.target.Host.Name, Model: j.model.text}
	if _, _, err := j.admit(ctx); err != nil {
		record.Refusal = err.Error()
	}
	result, err := output.JSON(record)
	result.Rest = "give services"
	return result, err
}

// images pulls or builds, and says which images that changed.
func (j *job) images(ctx context.Context) (output.Result, error) {
	var refs []string
	for _, name := range j.model.names() {
		s := j.model.Services[name]
		// Compose runs a provider's program for more than up.
		if err := j.model.checkKeys(name); err != nil {
			return output.Result{}, err
		}
		if err := j.checkBuild(name); err != nil {
			return output.Result{}, fmt.Errorf("service %s: %w", name, err)
		}
		if (s.Build != nil) == (j.Action == "build") {
			refs = append(refs, j.model.image(name))
		}
	}
	if len(refs) == 0 {
		return output.Textf("%s: %s has nothing to %s", j.target.Host.Name, j.Project, j.Action), nil
	}
	before := j.imageIDs(ctx, refs)
	plan := strings.Join(slices.Sorted(maps.Keys(before)), "\n")
	if j.DryRun {
		return j.dry(plan, nil)
	}
	e, err := j.permit(plan, nil)
	if err != nil {
		return output.Result{}, err
	}
	args := []string{j.Action}
	if j.Action == "pull" {
		args = append(args, "--ignore-buildable")
	}
	if err := j.execute(ctx, e, j.model.text, args...); err != nil {
		return output.Result{}, err
	}
	after := j.imageIDs(ctx, refs)
	lines := []string{fmt.Sprintf("%s: compose %s for %s is done; containers keep their images until up", j.target.Host.Name, j.Action, j.Project)}
	for _, ref := range slices.Sorted(maps.Keys(after)) {
		if after[ref] == before[ref] {
			lines = append(lines, ref+" is unchanged")
		} else {
			lines = append(lines, ref+" is now "+engine.ShortID(after[ref]))
		}
	}
	return output.Text(strings.Join(lines, "\n")), nil
}

// imageIDs has "" for an image that the host lacks.
func (j *job) imageIDs(ctx context.Context, refs []string) map[string]string {
	ids := map[string]string{}
	for _, ref := range refs {
		image, _ := j.target.Reader.LocalImage(ctx, ref) // Compose says what is wrong with a name or the host.
		ids[ref] = image.ID
	}
	return ids
}
