package tools

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/hosted"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// offer is all of the policy that shows in the tool list.
type offer struct {
	// hosted is nil if that toolset is not served.
	hosted   *hosted.Offer
	readOnly bool
	hosts    []string
	standard string
	// highest is the most that any host allows.
	highest     policy.Access
	localShells bool
}

func offerOf(set *hosts.Set) offer {
	o := offer{readOnly: set.ReadOnly, hosts: hosts.Names(set.Served()), standard: set.Default, localShells: set.ShellsAreLocal()}
	for _, h := range set.All {
		o.highest = max(o.highest, h.Access)
	}
	return o
}

// crowded reports whether the hosted tools are too many to list.
func (o offer) crowded() bool {
	return o.hosted != nil && len(o.hosted.Lists[hosted.Tools]) > maxHostedTools
}

func (o offer) listed(kind hosted.Kind) []hosted.Entry {
	if o.hosted == nil || kind == hosted.Tools && o.crowded() {
		return nil
	}
	return o.hosted.Lists[kind]
}

// listing returns the tools that some host allows.
func (r *Runner) listing(o offer) []*mcp.Tool {
	listed := []*mcp.Tool{}
	for _, t := range r.tools {
		if t.Access > o.highest || !r.serves(t.Toolset) || slices.Contains(r.standIns, t) && !o.crowded() {
			continue
		}
		effect := t.Effect
		if t.Name == callToolName && o.readOnly {
			effect = Reads
		}
		listed = append(listed, &mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.schema(o), Annotations: effect.annotations()})
	}
	return listed
}

func (t *Tool) hostParameter(o offer) Parameter {
	p := Parameter{Name: "host", Type: "string", Enum: o.hosts}
	if len(o.hosts) < 2 {
		return p
	}
	if t.Reach == AnyHosts {
		p.Enum = append([]string{gate.Everywhere}, p.Enum...)
	}
	optional := t.Access == policy.Read && o.standard != "" || t.Reach == SessionHost && o.localShells
	if p.Required = !optional; optional {
		p.Help = "Default: " + o.standard
	}
	return p
}

// annotations sets every hint, since those that are left out default to the worst.
func (e Effect) annotations() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{
		ReadOnlyHint:    e == Reads,
		IdempotentHint:  e <= Ends,
		DestructiveHint: new(e >= Ends),
		OpenWorldHint:   new(e == Runs),
	}
}
