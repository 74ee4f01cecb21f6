package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// TLSEndpoint is the engine behind TLS, for clients with a certificate.
type TLSEndpoint struct {
	*Link
	// CA, Cert and Key are the client's files.
	CA, Cert, Key string
}

// TLS starts an endpoint with a certificate authority of its own.
func TLS(t testing.TB) *TLSEndpoint {
	t.Helper()
	ca := issue(t, nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: "test CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	server := issue(t, ca, &x509.Certificate{
		Subject: pkix.Name{CommonName: "engine"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	})
	user := issue(t, ca, &x509.Certificate{
		Subject: pkix.Name{CommonName: "user"}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
	userKey, err := x509.MarshalPKCS8PrivateKey(user.PrivateKey)
	assert.NilError(t, err)

	trusted := x509.NewCertPool()
	trusted.AddCert(ca.Leaf)
	listener := tls.NewListener(listenTCP(t), &tls.Config{
		Certificates: []tls.Certificate{*server}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	})

	dir := TempDir(t)
	save := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		assert.NilError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return &TLSEndpoint{
		Link: newLink(t, listener, "unix", Engine(t).Socket),
		CA:   save("ca.pem", "CERTIFICATE", ca.Leaf.Raw),
		Cert: save("cert.pem", "CERTIFICATE", user.Leaf.Raw),
		Key:  save("key.pem", "PRIVATE KEY", userKey),
	}
}

// Endpoint is what [User.Context] takes.
func (e *TLSEndpoint) Endpoint() string {
	return fmt.Sprintf("%s,ca=%s,cert=%s,key=%s", e.URL, e.CA, e.Cert, e.Key)
}

// issue signs a certificate for a new key, with that key itself if there is no issuer.
func issue(t testing.TB, issuer *tls.Certificate, template *x509.Certificate) *tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	assert.NilError(t, err)
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	assert.NilError(t, err)
	leaf, err := x509.ParseCertificate(der)
	assert.NilError(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}
