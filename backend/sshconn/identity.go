package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// identities are the keys to offer a host, in order.
type identities struct {
	signers []ssh.Signer
	locked  []string // key files that need a passphrase and are not in the agent
	foreign []string // key files that the library cannot use, such as FIDO handles
}

// agentSocket returns where the agent listens, or "".
func (c *config) agentSocket() string {
	switch value := c.get("identityagent"); {
	case value == "" && len(c.options["identityagent"]) > 0:
		return ""
	case value == "" || value == "SSH_AUTH_SOCK":
		return cmp.Or(os.Getenv("SSH_AUTH_SOCK"), sessionAgent())
	case value[0] == '$' && !strings.HasPrefix(value, "${"):
		return os.Getenv(value[1:])
	default:
		return c.path(value)
	}
}

// agentSigners returns the agent's keys, which work until ctx ends. Like ssh,
// it carries on without an agent that is gone.
func (c *config) agentSigners(ctx context.Context) []ssh.Signer {
	socket := c.agentSocket()
	if socket == "" {
		return nil
	}
	conn, err := dialAgent(ctx, socket)
	if err != nil {
		return nil
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	signers, _ := agent.NewClient(conn).Signers()
	return signers
}

func (c *config) keyFiles() []string {
	files := c.files("identityfile")
	if first := c.endpoint.identityFile; first != "" {
		files = slices.Insert(slices.DeleteFunc(files, func(f string) bool { return f == first }), 0, first)
	}
	return files
}

// loadIdentities puts the configured keys before the agent's others, since a
// server allows only a few tries.
func loadIdentities(ctx context.Context, c *config) *identities {
	ids := &identities{}
	held := c.agentSigners(ctx)
	var keys []ssh.Signer
	certFiles := c.files("certificatefile")
	for _, file := range c.keyFiles() {
		if signer := ids.load(file, held); signer != nil {
			keys = append(keys, signer)
		}
		certFiles = append(certFiles, strings.TrimSuffix(file, ".pub")+"-cert.pub")
	}
	for _, file := range certFiles {
		cert, ok := readPublicKey(file).(*ssh.Certificate)
		if !ok {
			continue
		}
		if signer := signerFor(held, cert); signer != nil {
			ids.add(signer)
		} else if key := signerFor(slices.Concat(keys, held), cert.Key); key != nil {
			if signer, err := ssh.NewCertSigner(cert, key); err == nil {
				ids.add(signer)
			}
		}
	}
	ids.add(keys...)
	if !c.enabled("identitiesonly") {
		ids.add(held...)
	}
	return ids
}

func (ids *identities) add(signers ...ssh.Signer) {
	for _, s := range signers {
		if signerFor(ids.signers, s.PublicKey()) == nil {
			ids.signers = append(ids.signers, s)
		}
	}
}

// load returns the signer for a key file, which may be only the public half of
// a key in the agent. It notes a file that it cannot use.
func (ids *identities) load(file string, held []ssh.Signer) ssh.Signer {
	data, readErr := os.ReadFile(file)
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return signer
	}
	public := []ssh.PublicKey{readPublicKey(file), readPublicKey(file + ".pub")}
	missing, locked := errors.AsType[*ssh.PassphraseMissingError](err)
	if locked {
		public = append(public, missing.PublicKey)
	}
	for _, key := range public {
		if signer := signerFor(held, key); signer != nil {
			return signer
		}
	}
	if locked {
		ids.locked = append(ids.locked, file)
	} else if readErr == nil && public[0] == nil {
		ids.foreign = append(ids.foreign, file)
	}
	return nil
}

// systemMayWork reports whether ssh has a key that we do not. On macOS it can
// take a passphrase from the keychain.
func (ids *identities) systemMayWork() bool {
	return len(ids.foreign) > 0 || len(ids.locked) > 0 && runtime.GOOS == "darwin"
}

// refusal explains a failed login.
func (ids *identities) refusal(c *config) error {
	var why string
	switch {
	case len(ids.locked) > 0:
		why = "a key needs its passphrase; load it into ssh-agent with: " + commandLine([]string{"ssh-add", ids.locked[0]})
		if c.agentSocket() == "" {
			why += "\nNo agent was found: pass SSH_AUTH_SOCK to this program, or set IdentityAgent in ~/.ssh/config"
		}
	case len(ids.foreign) > 0:
		why = ids.foreign[0] + " is not a usable private key; load it with ssh-add, or set identityFile for this host"
	case len(ids.signers) == 0:
		why = "no key was found; load one with ssh-add, or set identityFile for this host"
	default:
		why = "no key was accepted (permission denied); authorize yours with ssh-copy-id, or set identityFile for this host"
	}
	return fmt.Errorf("SSH authentication failed for %s: %s", c.get("user"), why)
}

func readPublicKey(file string) ssh.PublicKey {
	data, _ := os.ReadFile(file)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return key
}

func signerFor(signers []ssh.Signer, key ssh.PublicKey) ssh.Signer {
	for _, s := range signers {
		if key != nil && sameKey(s.PublicKey(), key) {
			return s
		}
	}
	return nil
}
