package gate

import (
	"context"
	"fmt"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/jsonc"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

const (
	// minPrefix keeps a name such as "db" from meaning whichever container's id starts with it.
	minPrefix = 4
	maxRef    = 255
)

// Target is a host that allows the call. It can be read; [Target.Permit] gives the means to change it.
type Target struct {
	*Call
	Host   *hosts.Host
	Reader *engine.Reader
	engine *engine.Engine
}

// Container finds a container by name, id or id prefix, and has its secrets masked from now on.
func (t *Target) Container(ctx context.Context, ref string) (*engine.Container, error) {
	ref = strings.TrimPrefix(strings.TrimSpace(ref), "/")
	if len(ref) > maxRef || !engine.IsName(ref) {
		return nil, fmt.Errorf("%.100q is not a container's name or id; patterns are not accepted", ref)
	}
	c, err := t.Reader.Inspect(ctx, ref)
	if err == nil && (c.Name == ref || len(ref) >= minPrefix) {
		return c, t.admit(c)
	}
	// The engine's status for an ambiguous prefix varies with its version; the words do not.
	if err != nil && !engine.IsNotFound(err) && !strings.Contains(strings.ToLower(err.Error()), "multiple ids") {
		return nil, err
	}
	return nil, t.notFound(ctx, ref)
}

func (t *Target) admit(c *engine.Container) error {
	t.Conceal(c.Secrets()...)
	if _, hosted := c.Labels[policy.HostedLabel]; !hosted {
		return nil
	}
	// A hosted server's variables are the user's credentials, whatever they are called.
	for _, variable := range c.Env {
		_, value, _ := strings.Cut(variable, "=")
		t.Conceal(append(strings.Fields(value), value)...)
	}
	doc, err := jsonc.Parse(c.Raw)
	if err != nil {
		return err
	}
	doc.Delete([]string{"Config", "Env"})
	c.Env, c.Raw = nil, doc.Bytes()
	return nil
}

// NotFoundError is a container that does not exist, or has ceased to.
type NotFoundError struct{ ref, hint string }

func (e *NotFoundError) Error() string { return fmt.Sprintf("no container %q%s", e.ref, e.hint) }

func (t *Target) notFound(ctx context.Context, ref string) error {
	list, err := t.Reader.List(ctx, engine.Filter{})
	if err != nil {
		return err
	}
	var names, prefixed []string
	for _, c := range list {
		names = append(names, c.Name)
		if strings.HasPrefix(c.ID, ref) {
			prefixed = append(prefixed, fmt.Sprintf("%s (%s)", c.Name, engine.ShortID(c.ID)))
		}
	}
	hint := suggest.Hint(ref, names)
	const shown = 8
	switch {
	case len(prefixed) > 1:
		hint = fmt.Sprintf("; as an id prefix it is ambiguous, matching %d: %s", len(prefixed), strings.Join(prefixed[:min(len(prefixed), shown)], ", "))
	case len(prefixed) == 1 && len(suggest.Nearest(ref, names)) == 0:
		hint = fmt.Sprintf("; an id prefix needs %d characters, as for %s", minPrefix, prefixed[0])
	case len(suggest.Nearest(ref, names)) == 0:
		hint = "; docker_list_containers shows what there is"
	}
	return &NotFoundError{ref, hint}
}
