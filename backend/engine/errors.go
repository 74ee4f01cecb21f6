package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"
	"syscall"

	cerrdefs "github.com/containerd/errdefs"

	"mcpops/backend/sshconn"
)

// LinkError is a failure to reach the engine, as opposed to an answer from it.
type LinkError struct {
	text string
	// cut is set when the request may have arrived.
	cut bool
}

func (e *LinkError) Error() string { return e.text }

// hiddenError carries a LinkError through the Engine client, which replaces errors whose
// text it recognises with advice of its own that knows nothing of SSH or contexts.
type hiddenError struct{ link *LinkError }

func (hiddenError) Error() string   { return "the link failed" }
func (e hiddenError) Unwrap() error { return e.link }

// answerError is the engine's own answer, without the client's prefix.
type answerError struct{ error }

func (e answerError) Error() string {
	return strings.Replace(e.error.Error(), "Error response from daemon: ", "", 1)
}
func (e answerError) Unwrap() error { return e.error }

// translate turns an error of the Engine client into one of ours.
func translate(err error) error {
	if err == nil {
		return nil
	}
	if link, ok := errors.AsType[*LinkError](err); ok {
		return link
	}
	return answerError{err}
}

// IsNotFound reports whether the engine has no such object.
func IsNotFound(err error) bool { return cerrdefs.IsNotFound(err) }

// explain says why a connection could not be made, or did not last, and what to do.
func (e Endpoint) explain(err error) string {
	text := err.Error()
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	remote, failed := errors.AsType[*sshconn.CommandError](err)
	_, noName := errors.AsType[*net.DNSError](err)
	switch {
	case failed:
		return remote.Error()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, net.ErrClosed):
		return "the connection to " + e.Address() + " was cut"
	case strings.HasPrefix(e.URL, "ssh://"):
		return text
	case errors.Is(err, fs.ErrPermission):
		return "permission denied on " + e.Address() + "; add your user to the docker group and log in again"
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return "nothing is listening at " + e.Address() + "; start Docker there"
	case noName:
		return "the name in " + e.Address() + " does not resolve; check the address and the VPN"
	case untrusted:
		return text + "; check the host's ca file and address"
	case notTLS:
		return e.Address() + " does not speak TLS; check the port"
	case strings.Contains(text, "remote error: tls:"):
		return fmt.Sprintf("%s refused the TLS client certificate (%s); check the host's cert and key", e.Address(), text[strings.LastIndex(text, "tls: ")+5:])
	case strings.Contains(text, "malformed HTTP response"):
		return e.Address() + " did not answer in HTTP; check the port, and give ca, cert and key if it needs TLS"
	default:
		return "cannot reach " + e.Address() + ": " + text
	}
}
