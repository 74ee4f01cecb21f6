package hosted

import (
	"encoding/json"

	"mcpops/backend/gate"
	"mcpops/backend/hosts"
)

// confirmer returns a server's host if that has confirm set, and otherwise nil.
func confirmer(set *hosts.Set, server string) *hosts.Host {
	if host, _ := servedHost(set, set.Config.Servers[server]); host != nil && host.Confirm {
		return host
	}
	return nil
}

// permit audits a call that may change something, before it is relayed. If the server's host has confirm set, it asks first.
func (h *Hub) permit(call *gate.Call, server string, req Request, arguments json.RawMessage) error {
	host := confirmer(call.Policy(), server)
	if host == nil {
		return call.Begin()
	}
	if err := call.PermitHosted(host, "call "+req.Name, string(arguments)); err != nil {
		return err
	}
	return h.stillAllowed(req)
}

// stillAllowed follows a question to the person, who may have taken minutes and changed the policy meanwhile.
func (h *Hub) stillAllowed(req Request) error {
	if _, err := h.source.Load(); err != nil {
		return err
	}
	_, err := h.recheck(nil, req)
	return err
}
