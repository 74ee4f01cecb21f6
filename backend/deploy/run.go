package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/redact"
)

// Run creates and starts a container, and says what became of it.
func Run(ctx context.Context, t *gate.Target, r Request) (output.Result, error) {
	o, err := r.parse()
	t.Conceal(redact.Secrets(o.Env, slices.Concat(o.Entrypoint, o.Command), o.Labels)...)
	if err != nil {
		// The parser has stopped short of some items.
		for _, item := range r.Options {
			if _, value, ok := cutAtSpace(item); ok {
				t.Conceal(redact.Secrets([]string{value}, nil, nil)...)
			}
		}
		return output.Result{}, err
	}
	rules := &Rules{Target: t}
	image, err := o.check(ctx, rules)
	if err != nil {
		return output.Result{}, err
	}
	plan := r.line(t.Masker())
	if len(o.Ports) > 0 {
		plan += "\nA port that names no address binds to 127.0.0.1."
	}
	if r.DryRun {
		result := output.Textf("%s: dry run, nothing changed. Would run:\n%s", t.Host.Name, plan)
		if result.Notes = rules.Unchecked(); image.ID == "" {
			result.Notes = append(result.Notes, "The image would be pulled first.")
		}
		return result, nil
	}
	e, err := t.PermitWith("run a new container", plan)
	if err != nil {
		return output.Result{}, err
	}
	var notes []string
	if image.ID == "" {
		if image, err = t.Puller(e).Ensure(ctx, o.Image); err != nil {
			return output.Result{}, err
		}
		notes = append(notes, "Pulled "+o.Image+".")
		// A pull can take minutes, in which the host may have changed.
		rules = &Rules{Target: t}
		if _, err := o.check(ctx, rules); err != nil {
			return output.Result{}, err
		}
	}
	if err := rules.CheckOnHost(ctx, e); err != nil {
		return output.Result{}, err
	}
	Disown(o.Labels, image)
	o.Env = withDefaults(o.Env, t.Proxies())
	id, warnings, err := o.start(ctx, t, e)
	if err != nil {
		return output.Result{}, err
	}
	return o.report(ctx, t, e, id, append(notes, warnings...))
}

// check applies every rule, and returns the image if the host has it.
func (o *options) check(ctx context.Context, rules *Rules) (engine.Image, error) {
	t := rules.Target
	if o.Name != "" {
		if err := t.Unprotected(&engine.Container{Name: o.Name}); err != nil {
			return engine.Image{}, err
		}
		if c, err := t.Reader.Inspect(ctx, o.Name); err == nil && c.Name == o.Name {
			return engine.Image{}, fmt.Errorf("a container named %s exists (%s); give another name, or use docker_update", o.Name, c.State.Status)
		}
	}
	if err := rules.Check(ctx, &o.Spec); err != nil {
		return engine.Image{}, err
	}
	image, err := t.Reader.LocalImage(ctx, o.Image)
	return image, cmp.Or(err, CheckImage(o.Image, image))
}

func withDefaults(env, defaults []string) []string {
	for _, variable := range defaults {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.ContainsFunc(env, func(given string) bool { return strings.HasPrefix(given, name+"=") }) {
			env = append(env, variable)
		}
	}
	return env
}

// start leaves either a started container or none, even if the call is cancelled meanwhile.
func (o *options) start(ctx context.Context, t *gate.Target, e *engine.Engine) (id string, warnings []string, err error) {
	t.Progress("starting %s", cmp.Or(o.Name, o.Image))
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	ctx = context.WithoutCancel(ctx)
	if id, warnings, err = e.CreateAs(ctx, &o.Spec); err != nil {
		return "", nil, err
	}
	if err = e.Start(ctx, id); err == nil {
		return id, warnings, nil
	}
	cause := engine.RuntimeCause(err.Error())
	if len(o.Command) > 0 && strings.Contains(o.Command[0], " ") && strings.Contains(cause, "exec: "+strconv.Quote(o.Command[0])) {
		cause += `; command is a list with one item to each argument, such as ["sleep","100"]`
	}
	if left := e.Discard(ctx, id); left != nil {
		return "", nil, fmt.Errorf("could not start: %s. The container %s is left: %w", cause, engine.ShortID(id), left)
	}
	return "", nil, fmt.Errorf("could not start, and no container is left: %s", cause)
}

func (o *options) report(ctx context.Context, t *gate.Target, e *engine.Engine, id string, notes []string) (output.Result, error) {
	patience := UsualPatience()
	if o.remove {
		patience.Settle, patience.ForExit = patience.Health, true
	}
	outcome, err := Watch(ctx, t, id, patience)
	if err != nil {
		return output.Result{}, fmt.Errorf("%s was started, but could not be watched: %w", engine.ShortID(id), err)
	}
	c := outcome.Container
	head := fmt.Sprintf("%s (%s) %s%s", c.Name, engine.ShortID(id), outcome.Summary, Published(c))
	switch {
	case o.remove && !c.State.Live():
		// The engine's own --rm would take the log with it.
		if err := e.Discard(context.WithoutCancel(ctx), id); err != nil {
			head += "; it could not be removed: " + err.Error()
		} else {
			head += "; removed"
		}
	case o.remove:
		head += "; as it has not ended, it stays until docker_rm"
	case !c.State.Live():
		head += "; it stays until docker_rm"
	}
	text := strings.TrimSpace(strings.Join(slices.Concat([]string{head}, notes, []string{outcome.Evidence}), "\n"))
	if outcome.Failed() {
		return output.Result{}, errors.New(text)
	}
	return output.Textf("%s: %s", t.Host.Name, text), nil
}

// line is the request as a command, for a person to read. It is masked first, as quoting could disguise a secret.
func (r Request) line(masker *redact.Masker) string {
	words := []string{"docker", "run"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("--name", r.Name)
	add("--network", r.Network)
	add("--restart", r.Restart)
	add("-e", masker.Env(r.Env)...)
	add("-p", r.Ports...)
	add("-v", r.Volumes...)
	words = slices.Concat(words, masker.Args(r.Options), []string{r.Image}, masker.Args(r.Command))
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}
