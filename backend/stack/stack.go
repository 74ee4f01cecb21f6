// Package stack runs the user's own Compose plugin, on a model that has passed the rules for new containers.
package stack

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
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

// prepare finds the project's files, its model and its containers.
func (j *job) prepare(ctx context.Context) error {
	switch {
	case j.Project == "" && j.File == "":
		return errors.New("give project or file")
	case strings.HasPrefix(j.Project, "-"), slices.ContainsFunc(j.Services, func(s string) bool { return s == "" || s[0] == '-' }):
		return errors.New("project and services take names, not options")
	case j.Action == "down" && len(j.Services) > 0:
		return errors.New("down takes a whole project; for one service, use docker_rm")
	case j.File == "":
		return j.fromProject(ctx)
	default:
		return j.fromFile(ctx)
	}
}

func (j *job) fromProject(ctx context.Context) (err error) {
	j.existing, err = containers.Select(ctx, j.target, containers.Selector{Project: j.Project})
	if err != nil || j.Action == "down" {
		return err
	}
	if err := j.useRecordedFiles(); err != nil {
		return err
	}
	return j.resolve(ctx)
}

func (j *job) fromFile(ctx context.Context) (err error) {
	if err := j.useNamedFiles(ctx); err != nil {
		return err
	}
	if err := j.resolve(ctx); err != nil {
		return err
	}
	chosen := j.Project != ""
	j.Project = j.model.Name
	if j.existing, err = j.members(ctx); err != nil || chosen || j.Action != "up" && j.Action != "down" {
		return err
	}
	// Projects are named after their folders, and two folders may both be called app.
	for _, c := range j.existing {
		if from := c.Labels[compose.FolderLabel]; from != "" && from != j.source.folder {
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

// dryResult is the result of a dry run, which must refuse what the real one would.
func (j *job) dryResult(plan string, touched []*engine.Container, notes ...string) (output.Result, error) {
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
