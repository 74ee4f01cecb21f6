package tools

import (
	"context"
	"fmt"
	"strings"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func listHosts() *Tool {
	return define(Tool{
		Name: "docker_list_hosts", Toolset: containersToolset, Access: policy.Read, Reach: NoHost,
		Description: "List the Docker hosts and the access allowed on each (read < operate < shell < full).",
	}, func(_ context.Context, call *gate.Call, _ string, _ struct{}) (output.Result, error) {
		served, standard := call.Hosts()
		var rows [][]string
		for _, h := range served {
			var notes []string
			if h.Name == standard {
				notes = append(notes, "default")
			}
			if h.Confirm {
				notes = append(notes, "asks the user before changes")
			}
			if len(h.Protect) > 0 {
				notes = append(notes, fmt.Sprint("protects ", h.Protect))
			}
			rows = append(rows, []string{h.Name, h.Endpoint.Address(), h.Access.String(), strings.Join(notes, "; ")})
		}
		return output.Table([]string{"HOST", "URL", "ACCESS", "NOTES"}, rows), nil
	})
}
