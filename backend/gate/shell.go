package gate

import (
	"context"
	"fmt"

	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/php"
	"mcpops/backend/policy"
)

// Pass is the record that a container was open to a shell. A session keeps it, and shows it at each command.
type Pass struct {
	Host      string
	Container *engine.Container
	endpoint  engine.Endpoint
	// These take requests to find out, and do not change.
	isPHP bool
	reach string
}

// Enter returns a pass, if the policy allows a shell in the container, and the means to look inside.
// That is not put to the person, so whatever changes anything there still needs [Target.Permit].
func (t *Target) Enter(ctx context.Context, c *engine.Container) (*Pass, *engine.Engine, error) {
	reach, err := t.shellReach(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	pass := &Pass{Host: t.Host.Name, Container: c, endpoint: t.Host.Endpoint, isPHP: php.IsProject(ctx, t.Reader, c), reach: reach}
	if err := t.honour(pass, c); err != nil {
		return nil, nil, err
	}
	return pass, t.engine, nil
}

// Resume returns a pass's host, if the policy still allows a shell in its container. What is
// to run there still needs [Target.Permit].
func (c *Call) Resume(ctx context.Context, pass *Pass) (*Target, error) {
	t, err := c.Open(pass.Host)
	if err != nil {
		return nil, err
	}
	t.Conceal(pass.Container.Secrets()...)
	container := pass.Container
	// Only a container's name can change, and it is worth a round trip only where a pattern could tell.
	if len(t.Host.Protect) > 0 || len(t.Host.ShellIn) > 0 && !pass.isPHP && t.Host.Access < policy.Full {
		if container, err = t.Container(ctx, container.ID); err != nil {
			return nil, err
		}
	}
	return t, t.honour(pass, container)
}

// Revoked returns why a pass no longer holds under a policy, or nil.
func Revoked(set *hosts.Set, pass *Pass) error {
	h, err := hosts.Find(set.Served(), pass.Host)
	if err != nil {
		return policy.Refuse("the host is no longer served")
	}
	return (&Target{Call: &Call{set: set, request: Request{Need: policy.Shell}}, Host: h}).honour(pass, pass.Container)
}

func (t *Target) honour(pass *Pass, c *engine.Container) error {
	if t.request.Need < policy.Shell {
		return policy.Refuse("%s is not declared as a shell tool", t.request.Tool)
	}
	if err := t.require(t.Host, policy.Shell, "a shell"); err != nil {
		return err
	}
	if t.Host.Endpoint.URL != pass.endpoint.URL {
		return policy.Refuse("the host now points at another endpoint")
	}
	if err := t.Unprotected(c); err != nil || t.Host.Access == policy.Full {
		return err
	}
	if pass.reach != "" {
		return t.require(t.Host, policy.Full, fmt.Sprintf("%s %s, so a shell in it", c.Name, pass.reach))
	}
	if _, listed := policy.Match(t.Host.ShellIn, c.Name); !listed && !pass.isPHP {
		return policy.Refuse("shell access covers PHP project containers and those that match shellIn, and %s is neither. The user can allow it with: %s",
			c.Name, t.set.Command(t.Host.Name, "--shell-in", c.Name))
	}
	return nil
}
