// Package sshconn opens connections to a remote Docker engine over SSH.
package sshconn

import (
	"context"
	"errors"
	"net"
)

// Dialer opens connections to one target.
type Dialer struct{}

// New validates t. It does no I/O.
func New(t Target) (*Dialer, error) {
	if _, _, err := t.parse(); err != nil {
		return nil, err
	}
	return &Dialer{}, nil
}

// DialContext opens one connection to the engine.
func (*Dialer) DialContext(context.Context) (net.Conn, error) { return nil, errors.ErrUnsupported }

// Reset drops all SSH connections.
func (*Dialer) Reset() {}

// Close ends everything.
func (*Dialer) Close() error { return nil }
