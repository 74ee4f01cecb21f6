package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

// prompt is a task that the user can pick in their client.
type prompt struct {
	mcp.Prompt
	// steps are left out if they name a tool that is not on offer.
	steps []string
}

func prompts() []prompt {
	host := &mcp.PromptArgument{Name: "host", Description: "Default: every host"}
	return []prompt{
		{mcp.Prompt{
			Name: "triage", Title: "Triage", Description: "Find what is broken, and why.",
			Arguments: []*mcp.PromptArgument{
				{Name: "host", Description: "Default: every host, or for a container or project the default one"},
				{Name: "container", Description: "Look only at this container"},
				{Name: "project", Description: "Or at this Compose project"},
			},
		}, []string{
			"Call docker_diagnose, and again on each container whose cause is still unclear.",
			"If the order of things matters, call docker_events.",
			"For more evidence, call docker_get_logs with grep or group, not a larger tail.",
			"Report the root cause first, with its evidence, then what follows from it, and the smallest fix. Say what is only a guess.",
			"Change nothing until I agree. After a fix, confirm it with docker_wait.",
		}},
		{mcp.Prompt{
			Name: "health_report", Title: "Health report", Description: "Sum up the state of your hosts.", Arguments: []*mcp.PromptArgument{host},
		}, []string{
			"Call docker_diagnose.",
			"Call docker_events with since=24h, and note how far back the history reaches.",
			"Call docker_stats.",
			"Call docker_list_resources with kind=disk.",
			"Report what needs attention first, then hosts that did not answer, then one line for all that is healthy. Change nothing.",
		}},
		{mcp.Prompt{
			Name: "cleanup_review", Title: "Clean-up review", Description: "See what could be removed, and what that would free.", Arguments: []*mcp.PromptArgument{host},
		}, []string{
			"Call docker_list_resources with kind=disk, then with images, volumes, networks and projects where there is something to gain.",
			"Call docker_list_containers with status=exited, and with status=created.",
			"List what could go, largest first, with the space that it frees. Set apart what cannot be got back: a volume's data, and an image built here.",
			"Remove nothing until I have chosen.",
			"Then use docker_prune, and show me its plan first.",
		}},
	}
}

func (s *server) offersPrompts(o offer) bool {
	return s.serves(triageToolset) && o.highest >= policy.Read
}

func (s *server) promptListing(o offer) []*mcp.Prompt {
	listed := []*mcp.Prompt{}
	if s.offersPrompts(o) {
		for _, p := range prompts() {
			listed = append(listed, &p.Prompt)
		}
	}
	return listed
}

func (s *server) registerPrompts() {
	if !s.serves(triageToolset) {
		return
	}
	for _, p := range prompts() {
		s.mcp.AddPrompt(&p.Prompt, func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text, err := s.write(p, req.Params.Arguments)
			if err != nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
			}
			return &mcp.GetPromptResult{Description: p.Description, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
		})
	}
}

func (s *server) write(p prompt, given map[string]string) (string, error) {
	o := s.refresh()
	if !s.offersPrompts(o) {
		return "", policy.Refuse("no host is open to assistants; the user can see why with: docker mcpops host ls")
	}
	scope, err := p.scope(o, given)
	if err != nil {
		return "", err
	}
	offered := s.listing(o)
	missing := func(word string) bool {
		word = strings.TrimRight(word, ".,")
		return strings.HasPrefix(word, "docker_") && !slices.ContainsFunc(offered, func(t *mcp.Tool) bool { return t.Name == word })
	}
	lines := []string{p.Description + scope}
	for _, step := range p.steps {
		if !slices.ContainsFunc(strings.Fields(step), missing) {
			lines = append(lines, fmt.Sprintf("%d. %s", len(lines), step))
		}
	}
	return strings.Join(lines, "\n"), nil
}

// scope returns the sentence that passes the user's arguments on.
func (p prompt) scope(o offer, given map[string]string) (string, error) {
	var names, parts []string
	for _, argument := range p.Arguments {
		names = append(names, argument.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch value := strings.TrimSpace(given[name]); {
		case !slices.Contains(names, name):
			return "", fmt.Errorf("%s has no argument %.100q%s", p.Name, name, suggest.Hint(name, names))
		case value == "":
		case name == "host" && value != gate.Everywhere && !slices.Contains(o.hosts, value):
			return "", fmt.Errorf("no host %.100q%s", value, suggest.Hint(value, o.hosts))
		default:
			parts = append(parts, fmt.Sprintf("%s=%.255q", name, value))
		}
	}
	switch {
	case len(parts) > 0:
		return " Use " + strings.Join(parts, " ") + ".", nil
	case len(o.hosts) > 1:
		return ` Use host="*" to read every host at once.`, nil
	}
	return "", nil
}
