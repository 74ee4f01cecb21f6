// Package extension serves the page, and the API through which it sees and changes the state that assistants use.
package extension

const (
	codeInvalid      FailureCode = "invalid"
	codeUnauthorized FailureCode = "unauthorized"
	codeRefused      FailureCode = "refused"
	codeNotFound     FailureCode = "not_found"
	codeExists       FailureCode = "exists"
	codeConfig       FailureCode = "config"
	codeFailed       FailureCode = "failed"
	codeInternal     FailureCode = "internal"
)

const (
	topicHosts    Topic = "hosts"
	topicSessions Topic = "sessions"
	topicServers  Topic = "servers"
	topicAudit    Topic = "audit"
	topicConnect  Topic = "connect"
)

const (
	hostOff      HostState = "off"
	hostChecking HostState = "checking"
	hostUp       HostState = "up"
	hostDown     HostState = "down"
)
