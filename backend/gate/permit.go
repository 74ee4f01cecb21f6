package gate

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// Permit returns the means to change the containers, once none is protected, the person has
// agreed where the host asks for that, and the attempt is in the audit log. The action is
// a verb phrase, such as "stop", for the question.
func (t *Target) Permit(action string, containers ...*engine.Container) (*engine.Engine, error) {
	return t.PermitWith(action, "", containers...)
}

// PermitWith is [Target.Permit] with lines that the person must see below the question, such as a command.
func (t *Target) PermitWith(action, detail string, containers ...*engine.Container) (*engine.Engine, error) {
	if detail != "" {
		detail = "\n\n" + detail
	}
	if t.request.Need <= policy.Read {
		return nil, policy.Refuse("%s is declared as a read, and may change nothing", t.request.Tool)
	}
	names := make([]string, len(containers))
	for i, c := range containers {
		if err := t.Unprotected(c); err != nil {
			return nil, err
		}
		// With the id in it, a yes does not carry over to a new container of the same name.
		names[i] = fmt.Sprintf("%s (%s)", c.Name, engine.ShortID(c.ID))
	}
	if err := t.confirm(strings.TrimSpace(action+" "+strings.Join(names, ", ")) + "?" + detail); err != nil {
		return nil, err
	}
	if err := t.Begin(); err != nil {
		return nil, err
	}
	return t.engine, nil
}

// Unprotected refuses a container that no tool may change or enter.
func (t *Target) Unprotected(c *engine.Container) error {
	if _, hosted := c.Labels[policy.HostedLabel]; hosted {
		return policy.Refuse("%s is a hosted MCP server, and those are always protected", c.Name)
	}
	if policy.ProtectedByLabel(c.Labels) {
		return policy.Refuse("%s is protected by its label %s. The user can lift that by recreating it without the label", c.Name, policy.ProtectLabel)
	}
	for _, pattern := range t.Host.Protect {
		if hosts.Protects(pattern, c.ID, c.Name, c.Labels) {
			return policy.Refuse("%s is protected by the pattern %q. The user can lift that with: %s",
				c.Name, pattern, t.set.Command(t.Host.ProtectedBy(pattern), "--protect-rm", string(pattern)))
		}
	}
	return nil
}

func (t *Target) confirm(question string) error {
	if !t.Host.Confirm {
		return nil
	}
	if t.request.Ask == nil {
		return policy.Refuse("this host has confirm set, and this client cannot ask the user (no MCP elicitation). The user can lift that with: %s",
			t.set.Command(t.Host.Name, "--confirm=false"))
	}
	question = visible(fmt.Sprintf("On %s: %s", t.Host.Name, question))
	if masked := t.Masker().Text(question); masked != question {
		// TOKEN="$(any command)" is masked too.
		question = masked + "\n\nWhat is masked as a secret could be anything. Decline if you do not expect one there."
	}
	return t.request.Ask(question)
}

// visible spells out what would not show. Dropping it would let a command hide a part of itself from the person.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
