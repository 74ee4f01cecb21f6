package extension

import (
	"encoding/json"
	"time"

	"mcpops/backend/assistant"
	"mcpops/backend/audit"
	"mcpops/backend/hosted"
	"mcpops/backend/policy"
	"mcpops/backend/servers"
	"mcpops/backend/shell"
)

// List is a slice that is never null in JSON.
type List[T any] []T

// MarshalJSON implements [json.Marshaler].
func (l List[T]) MarshalJSON() ([]byte, error) { return json.Marshal(append([]T{}, l...)) }

// Failure is the body of every error.
type Failure struct {
	Code    FailureCode `json:"code"`
	Message string      `json:"message"`
}

// Handoff is the single-use code of a link.
type Handoff struct {
	Code string `json:"code"`
}

// Grant is what a [Handoff] is exchanged for.
type Grant struct {
	Token string `json:"token"`
}

// Launch is the line that `ui --json` prints.
type Launch struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Changed is a line of the event stream.
type Changed struct {
	Topic Topic `json:"topic"`
}

// HostList is every host, those that are off too.
type HostList struct {
	Hosts      List[Host]   `json:"hosts"`
	Levels     List[Level]  `json:"levels"`
	ConfigFile string       `json:"configFile"`
	Warnings   List[string] `json:"warnings"`
}

// Level is an access level, and what it allows beyond the one before.
type Level struct {
	Access policy.Access `json:"access"`
	Adds   string        `json:"adds"`
}

// Host is a host with the rules in force on it.
type Host struct {
	Name      string        `json:"name"`
	Endpoint  string        `json:"endpoint"`
	Local     bool          `json:"local"`
	SSH       bool          `json:"ssh"`
	IsContext bool          `json:"isContext"`
	Default   bool          `json:"default"`
	Access    policy.Access `json:"access"`
	// The lists are the host's own. What is inherited belongs to another name of the endpoint.
	Protect          List[policy.Pattern] `json:"protect"`
	InheritedProtect List[policy.Pattern] `json:"inheritedProtect"`
	ShellIn          List[policy.Pattern] `json:"shellIn"`
	AllowBinds       List[policy.Folder]  `json:"allowBinds"`
	Confirm          bool                 `json:"confirm"`
	InheritedConfirm bool                 `json:"inheritedConfirm"`
	IdentityFile     string               `json:"identityFile"`
	DockerCommand    string               `json:"dockerCommand"`
	TimeoutSeconds   int                  `json:"timeoutSeconds"`
	Lapsed           string               `json:"lapsed,omitempty"`
	HeldBy           string               `json:"heldBy,omitempty"`
	Status           HostStatus           `json:"status"`
}

// HostStatus is what a host's engine last said.
type HostStatus struct {
	State      HostState `json:"state"`
	Version    string    `json:"version,omitempty"`
	Containers int       `json:"containers"`
	Running    int       `json:"running"`
	Problem    string    `json:"problem,omitempty"`
	Fix        string    `json:"fix,omitempty"`
}

// ProjectList is the running PHP containers of one host.
type ProjectList struct {
	Projects List[Project] `json:"projects"`
}

// Project is a running PHP container.
type Project struct {
	ID        string `json:"id"`
	Container string `json:"container"`
	Image     string `json:"image"`
	Status    string `json:"status"`
	Project   string `json:"project,omitempty"`
	Kind      string `json:"kind"`
	Evidence  string `json:"evidence"`
}

// PoolList is the load of PHP-FPM in a container.
type PoolList struct {
	Verdict string     `json:"verdict"`
	Pools   List[Pool] `json:"pools"`
}

// Pool is one pool of PHP-FPM. Counts that cannot be known are left out.
type Pool struct {
	Pool        string  `json:"pool"`
	PHP         string  `json:"php"`
	Workers     int     `json:"workers"`
	Busy        *int    `json:"busy,omitempty"`
	Queued      *int    `json:"queued,omitempty"`
	MaxChildren int     `json:"maxChildren,omitempty"`
	WorkerMB    float64 `json:"workerMB,omitempty"`
}

// Notice is an outcome in words. It is empty if there is nothing to say.
type Notice struct {
	Message string `json:"message"`
}

// SessionList is the open shells of every running server.
type SessionList struct {
	Sessions List[Session] `json:"sessions"`
	Warnings List[string]  `json:"warnings"`
}

// Session is an open shell. Only an Own one takes commands from this API.
type Session struct {
	shell.Info
	Own bool `json:"own"`
}

// SessionRequest opens a shell.
type SessionRequest struct {
	Host       string `json:"host"`
	Container  string `json:"container"`
	Shell      string `json:"shell,omitempty"`
	User       string `json:"user,omitempty"`
	WorkingDir string `json:"workingDir,omitempty"`
}

// RunRequest starts a command.
type RunRequest struct {
	Command   string `json:"command"`
	TTY       bool   `json:"tty,omitempty"`
	TimeoutMs *int   `json:"timeoutMs,omitempty"`
}

// ContinueRequest waits for a running command, types into it or interrupts it.
type ContinueRequest struct {
	Input     string `json:"input,omitempty"`
	Interrupt bool   `json:"interrupt,omitempty"`
	TimeoutMs *int   `json:"timeoutMs,omitempty"`
}

// RunResult is how a command went, or is going.
type RunResult struct {
	ExitCode *int   `json:"exitCode,omitempty"`
	Running  bool   `json:"running"`
	Output   string `json:"output"`
	Note     string `json:"note,omitempty"`
}

// Chunk is a line of a streamed transcript or log. The last has Ended or Error.
type Chunk struct {
	Text  string   `json:"text,omitempty"`
	Ended bool     `json:"ended,omitempty"`
	Error *Failure `json:"error,omitempty"`
}

// ServerList is every hosted server.
type ServerList struct {
	Servers List[Server] `json:"servers"`
}

// Server is a hosted server, without any stored value.
type Server struct {
	servers.View
	// Tools is the allow-list, and is empty with AllTools.
	Tools    List[string] `json:"tools"`
	AllTools bool         `json:"allTools"`
}

// ServerChange is an edit of a server. AllTools removes its allow-list.
type ServerChange struct {
	servers.Change
	AllTools bool `json:"allTools,omitempty"`
}

// NewServer is a server's first definition.
type NewServer struct {
	Name string `json:"name"`
	ServerChange
}

// ServerReport is what a server offered when it last ran. Known is false if it never has, as it is now defined.
type ServerReport struct {
	Known bool `json:"known"`
	hosted.Report
	Tools List[hosted.ToolReport] `json:"tools"`
}

// TestStep is a line of a server's test. The last has Report or Error.
type TestStep struct {
	Progress string        `json:"progress,omitempty"`
	Report   *ServerReport `json:"report,omitempty"`
	Error    *Failure      `json:"error,omitempty"`
}

// AuditPage is a part of the audit log, newest first. Next, if there is more, is the value for "before".
type AuditPage struct {
	Entries List[AuditEntry] `json:"entries"`
	Next    string           `json:"next,omitempty"`
}

// AuditEntry is one call. Key is unique and stable, and Arguments is JSON as text.
type AuditEntry struct {
	Key string `json:"key"`
	audit.Entry
	Arguments string `json:"arguments"`
}

// Connections is how assistants reach MCP Ops.
type Connections struct {
	Plugin     Plugin                 `json:"plugin"`
	Assistants List[assistant.Status] `json:"assistants"`
	Running    List[RunningAssistant] `json:"running"`
}

// Plugin is the copy in cli-plugins. Current says that it is this very build, whose version is Version.
type Plugin struct {
	Path      string `json:"path"`
	Installed bool   `json:"installed"`
	Current   bool   `json:"current"`
	Version   string `json:"version"`
}

// RunningAssistant is a running `serve`. OtherConfig is its config file, if the page's settings do not bind it.
type RunningAssistant struct {
	ID          string    `json:"id"`
	PID         int       `json:"pid"`
	Client      string    `json:"client"`
	StartedAt   time.Time `json:"startedAt"`
	Sessions    int       `json:"sessions"`
	OtherConfig string    `json:"otherConfig,omitempty"`
	Problem     string    `json:"problem,omitempty"`
}

// Connected is what connecting or disconnecting an assistant did.
type Connected struct {
	Path    string       `json:"path"`
	Changed bool         `json:"changed"`
	Notes   List[string] `json:"notes"`
}
