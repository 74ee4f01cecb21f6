package extension

// FailureCode is the kind of a [Failure].
type FailureCode string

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

// Topic is a part of the state that the page can read again.
type Topic string

const (
	topicHosts    Topic = "hosts"
	topicSessions Topic = "sessions"
	topicServers  Topic = "servers"
	topicAudit    Topic = "audit"
	topicConnect  Topic = "connect"
)

// HostState is whether a host answers.
type HostState string

const (
	hostOff      HostState = "off"
	hostChecking HostState = "checking"
	hostUp       HostState = "up"
	hostDown     HostState = "down"
)
