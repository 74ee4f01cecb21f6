package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcpops/backend/gate"
	"mcpops/backend/hosted"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

// Runner runs tools through the gate, for the MCP server and for the call command alike.
type Runner struct {
	services
	gate *gate.Gate
	// tools end with the standIns.
	tools, standIns []*Tool
	// toolsets is empty for all of them.
	toolsets []string
}

// NewRunner returns a runner of those toolsets, or of all if none is named.
func NewRunner(g *gate.Gate, toolsets []string) (*Runner, error) {
	for _, name := range toolsets {
		if !slices.Contains(Toolsets(), name) {
			return nil, fmt.Errorf("--toolsets: no toolset %q%s", name, suggest.Hint(name, Toolsets()))
		}
	}
	r := &Runner{gate: g, toolsets: toolsets}
	r.hub, r.standIns = hosted.New(g.Source()), standIns(&r.services)
	r.tools = append(inventory(&r.services), r.standIns...)
	return r, nil
}

// Call runs the tool that a request names. The request's Need is filled in here.
func (r *Runner) Call(ctx context.Context, req gate.Request) gate.Reply {
	if isHosted(req.Tool) {
		return r.callHosted(ctx, req)
	}
	tool, err := r.find(req.Tool)
	if tool != nil {
		req.Need, req.Arrive = tool.Access, r.resumeUpdates(ctx, req)
	}
	return r.gate.Do(ctx, req, func(ctx context.Context, call *gate.Call) (output.Result, error) {
		if err != nil {
			return output.Result{}, err
		}
		run, host, err := prepare(call, tool, req)
		if err != nil {
			return output.Result{}, err
		}
		return run(ctx, call, host)
	})
}

func prepare(call *gate.Call, tool *Tool, req gate.Request) (run operation, host string, err error) {
	given, err := parseArguments(req.Arguments)
	if err != nil {
		return nil, "", err
	}
	if host, err = given.takeHost(); err != nil {
		return nil, "", err
	}
	if err := call.Offered(host); err != nil {
		return nil, "", err
	}
	run, err = tool.bind(given)
	return run, host, err
}

func (r *Runner) find(name string) (*Tool, error) {
	i := slices.IndexFunc(r.tools, func(t *Tool) bool { return t.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("no tool %.100q%s", name, toolHint(name, r.tools))
	}
	if t := r.tools[i]; !r.serves(t.Toolset) {
		return t, leftOut(name, t.Toolset)
	}
	return r.tools[i], nil
}

// toolHint compares names without the prefix that most share, by which docker_ps would be near docker_rm.
func toolHint(name string, tools []*Tool) string {
	short := func(name string) string { return strings.TrimPrefix(name, "docker_") }
	// Docker's own verbs are likely guesses, and by their spelling resemble the wrong tools.
	verbs := map[string]string{"ps": "list_containers", "images": "list_resources", "df": "list_resources", "kill": "stop", "top": "stats", "cp": "read_file"}
	if meant := verbs[short(name)]; meant != "" {
		return "; did you mean docker_" + meant + "?"
	}
	var all, near []string
	for _, t := range tools {
		all = append(all, t.Name)
		if len(suggest.Nearest(short(name), []string{short(t.Name)})) > 0 {
			near = append(near, t.Name)
		}
	}
	if len(near) == 0 {
		return "; there are " + strings.Join(all, ", ")
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}

func leftOut(name, toolset string) error {
	return policy.Refuse("%.100s is in the %s toolset, which this server's --toolsets leaves out; the user can add it there", name, toolset)
}

func (r *Runner) serves(toolset string) bool {
	return len(r.toolsets) == 0 || slices.Contains(r.toolsets, toolset)
}

// Close ends all that the tools have opened.
func (r *Runner) Close() {
	var group sync.WaitGroup
	group.Go(r.hub.Close)
	r.shells.CloseAll()
	group.Wait()
	r.gate.Close()
}
