package sshd

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

func (s *Server) writeKeys() error {
	s.HostKeys = map[string]ssh.PublicKey{}
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		pub, err := writeKey(filepath.Join(s.Dir, "host_"+kind), kind)
		if err != nil {
			return err
		}
		s.HostKeys[kind] = pub
	}
	_, err := writeKey(s.IdentityFile, "ed25519")
	return err
}

// writeKey writes a new key pair to path and path.pub.
func writeKey(path, kind string) (ssh.PublicKey, error) {
	var key crypto.Signer
	var err error
	switch kind {
	case "ecdsa":
		key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	case "rsa":
		key, err = rsa.GenerateKey(rand.Reader, 2048)
	default:
		_, key, err = ed25519.GenerateKey(rand.Reader)
	}
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	pub, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
		return nil, err
	}
	return pub, os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(pub), 0o600)
}
