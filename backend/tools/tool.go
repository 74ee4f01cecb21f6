// Package tools defines what an assistant can call, and serves it over MCP. A tool is a
// value in the inventory: its arguments, the access that it needs, and a call into the backend.
package tools

import (
	"context"
	"reflect"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// Reach is which hosts a tool works on, and so what its host argument takes.
type Reach int

// The kinds of reach.
const (
	OneHost Reach = iota
	// AnyHosts also takes "*".
	AnyHosts
	// SessionHost is OneHost, but may be left out where only the default host, a local one, allows shells.
	SessionHost
	// NoHost has no host argument.
	NoHost
)

// Effect is what a call can do, which clients use to decide when to ask the user.
type Effect int

// The effects.
const (
	// Reads changes nothing.
	Reads Effect = iota
	// Adds loses nothing, and doing it twice is as doing it once.
	Adds
	// Ends stops or removes something, and doing it twice is as doing it once.
	Ends
	// Disrupts interrupts or replaces something, each time.
	Disrupts
	// Runs does whatever its arguments say.
	Runs
)

// Tool is one entry of the inventory.
type Tool struct {
	Name, Toolset, Description string
	Access                     policy.Access
	Reach                      Reach
	Effect                     Effect
	Parameters                 []Parameter

	// bind checks the arguments, and returns the work to do with them.
	bind func(arguments) (operation, error)
}

type operation func(ctx context.Context, call *gate.Call, host string) (output.Result, error)

// define gives a tool the parameters of In, and its work.
func define[In any](t Tool, run func(ctx context.Context, call *gate.Call, host string, in In) (output.Result, error)) *Tool {
	t.Parameters = parametersOf(reflect.TypeFor[In]())
	t.bind = func(given arguments) (operation, error) {
		var in In
		err := given.decode(t.Parameters, reflect.ValueOf(&in).Elem())
		return func(ctx context.Context, call *gate.Call, host string) (output.Result, error) {
			return run(ctx, call, host, in)
		}, err
	}
	return &t
}

// onHost is [define] for a tool that works on one host.
func onHost[In any](t Tool, run func(ctx context.Context, target *gate.Target, in In) (output.Result, error)) *Tool {
	return define(t, func(ctx context.Context, call *gate.Call, host string, in In) (output.Result, error) {
		target, err := call.Open(host)
		if err != nil {
			return output.Result{}, err
		}
		return run(ctx, target, in)
	})
}
